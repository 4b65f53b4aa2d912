import pytest

from likemine_extraction.synthetic import TUMOUR_MARKER_ID, write_cdm
from tests.cohort.clinic import add_clinic, write_csv
from tests.support.home import Home


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    return add_clinic(Home(folder / "home"), write_csv(folder / "cdm"))


@pytest.fixture(scope="session")
def planted_cdm(tmp_path_factory):
    """What `likemine demo` makes."""
    folder = tmp_path_factory.mktemp("planted") / "cdm"
    write_cdm(folder, 10_000)
    return folder


@pytest.fixture(scope="session")
def planted(tmp_path_factory, planted_cdm):
    home = Home(tmp_path_factory.mktemp("planted-home"))
    home.add("demo", planted_cdm)
    home.compute("demo", feature_set="at-sequencing", anchor={"first_variant": True}, pinned_labs=[TUMOUR_MARKER_ID])
    return home
