import itertools

import pytest

from likemine.snapshot import Snapshot
from likemine_extraction.phenotypes.build import build_phenotype_snapshot
from tests.ontology.small import CATALOGUE, OBO, hpoa, written
from tests.support.home import Home


@pytest.fixture(scope="session")
def obo(tmp_path_factory):
    return written(tmp_path_factory.mktemp("ontology"), "small.obo", OBO)


@pytest.fixture
def build(tmp_path, obo):
    """Makes the snapshot of a file or folder."""
    numbers = itertools.count()

    def snapshot_of(kind, location, ontology=obo):
        folder = tmp_path / f"snapshot-{next(numbers)}"
        build_phenotype_snapshot(kind, location, ontology, folder)
        return Snapshot(folder)

    return snapshot_of


@pytest.fixture(scope="session")
def catalogue_file(tmp_path_factory):
    return written(tmp_path_factory.mktemp("catalogue"), "phenotype.hpoa", hpoa(CATALOGUE))


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory, obo, catalogue_file):
    """A home in which the small catalogue is computed as "diseases"."""
    home = Home(tmp_path_factory.mktemp("catalogue-home"))
    home.add("diseases", catalogue_file, kind="hpoa", ontology=obo)
    return home
