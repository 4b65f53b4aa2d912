import pytest

from tests.extraction import cdms
from tests.support.home import Home


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    """A home to which each test adds sources of its own."""
    return Home(tmp_path_factory.mktemp("extraction-home"))


@pytest.fixture(scope="session")
def clean(sources, tmp_path_factory):
    """What the clean files give."""
    return cdms.read(sources, cdms.write_csv(tmp_path_factory.mktemp("clean"), cdms.CLEAN))


@pytest.fixture
def snapshot_of(sources, tmp_path_factory):
    """Makes a snapshot from tables given as rows, under the given rules."""

    def make(rules=None, **tables):
        name = cdms.extract(sources, cdms.write_csv(tmp_path_factory.mktemp("cdm"), tables))
        if rules:
            sources.compute(name, feature_set="ruled", **rules)
        return sources.snapshot(name, "ruled" if rules else "default")

    return make
