import csv
import random

import pytest

from tests.ontology.small import hpoa, hpoa_row, written
from tests.support.home import Home

WORDS = ["heart", "kidney", "liver", "skin", "bone", "eye", "lung", "brain", "blood", "muscle"]


class Catalogue:
    """A random ontology with several parents, and diseases with every kind of frequency, computed as "diseases"."""

    def __init__(self, folder):
        draw = random.Random(4)
        terms = [f"HP:{number:07}" for number in range(1, 151)]
        self.parents = {
            term: set(draw.sample(terms[at // 5 : at // 3 + 1], min(at // 3 + 1 - at // 5, draw.choice([1, 1, 2]))))
            for at, term in enumerate(terms)
        } | {terms[0]: set()}
        frequencies = ["", "", "1/1", "3/4", "1/20", "19/20", "0/6", "30%", "100%"]
        self.diseases = {
            f"{'OMIM' if number <= 30 else 'ORPHA'}:{number}": {
                term: draw.choice(frequencies) for term in draw.sample(terms[10:], draw.randint(6, 14))
            }
            for number in range(1, 41)
        }
        stanzas = (
            f"[Term]\nid: {term}\nname: {draw.choice(WORDS)} sign {term[-3:]}\n"
            + "".join(f"is_a: {parent}\n" for parent in sorted(parents))
            for term, parents in self.parents.items()
        )
        rows = [hpoa_row(key, term, frequency=f) for key, own in self.diseases.items() for term, f in own.items()]
        self.obo = written(folder, "random.obo", "\n".join(["format-version: 1.2\n", *stanzas]))
        self.file = written(folder, "phenotype.hpoa", hpoa(rows))
        self.home = Home(folder / "home")
        self.home.add("diseases", self.file, kind="hpoa", ontology=self.obo)

    def present(self, disease):
        return [term for term, frequency in self.diseases[disease].items() if frequency != "0/6"]

    def hits(self, observed, excluded=(), **fields):
        profile = {"phenotypes": [*observed], "excluded_phenotypes": [*excluded]}
        found = self.home.search("diseases", profile=profile, limit=100, **fields)
        return {hit.person_id: hit for hit in found.similar_patients}


@pytest.fixture(scope="session")
def random_catalogue(tmp_path_factory):
    return Catalogue(tmp_path_factory.mktemp("random-catalogue"))


@pytest.fixture(scope="session")
def own_demo(tmp_path_factory, synthetic_cdm):
    """The source "demo", with the anchored set "sequenced", in a home whose presets these tests may change."""
    home = Home(tmp_path_factory.mktemp("evaluation-home"))
    home.add("demo", synthetic_cdm)
    assert home.cli("compute", "demo", "--feature-set", "sequenced", "--anchor-variant").status == 0
    return home


@pytest.fixture(scope="session")
def subtypes(synthetic_cdm):
    with (synthetic_cdm / "subtypes.csv").open() as file:
        return {row["person_id"]: row["subtype"] for row in csv.DictReader(file)}
