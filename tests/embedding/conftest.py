import pytest

from tests.embedding.clinic import clinic_patients, write_clinic, write_other_clinic
from tests.support.home import Home
from tests.support.models import SMALL_MODEL


@pytest.fixture(autouse=True)
def _small_model_by_default(monkeypatch):
    monkeypatch.setenv("LIKEMINE_EMBEDDING_MODEL", SMALL_MODEL)


@pytest.fixture(scope="session")
def small_cdm(tmp_path_factory):
    return write_clinic(tmp_path_factory.mktemp("small") / "cdm", clinic_patients(60))


@pytest.fixture(scope="session")
def other_cdm(tmp_path_factory):
    return write_other_clinic(tmp_path_factory.mktemp("other") / "cdm")


@pytest.fixture(scope="session")
def patients():
    """Enough for an index."""
    return clinic_patients(12_000)


@pytest.fixture(scope="session")
def clinic(tmp_path_factory, shared_encodings, patients, other_cdm):
    """A home with the source "clinic", which has vectors, and "other", which has none. Tests change nothing."""
    home = Home(tmp_path_factory.mktemp("clinic-home"))
    shared_encodings(home.folder)
    home.add("other", other_cdm)
    home.add("clinic", write_clinic(home.folder / "cdm", patients), compute=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIKEMINE_EMBEDDING_MODEL", SMALL_MODEL)
        home.compute("clinic", embed=True)
    return home
