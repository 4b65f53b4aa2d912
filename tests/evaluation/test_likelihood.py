import math
import random
from collections import Counter

import pytest

from tests.ontology.small import EYE, MICROCEPHALY, OBO, SEIZURE, TONIC, hpoa, hpoa_row, phenopacket, written


class Formulas:
    """The model as docs/evaluation.md states it."""

    def __init__(self, catalogue):
        self.parents = catalogue.parents
        self.stated = {d: {t: self.frequency(f) for t, f in own.items()} for d, own in catalogue.diseases.items()}
        self.reports, background = {}, Counter(dict.fromkeys(self.parents, 15))
        for disease, frequencies in self.stated.items():
            weights = {term: frequencies[term] ** 0.75 for term in catalogue.present(disease)}
            told = Counter()
            for term, weight in weights.items():
                nearness = {ancestor: 0.5**distance for ancestor, distance in self.distances(term).items()}
                told.update({ancestor: weight * near / sum(nearness.values()) for ancestor, near in nearness.items()})
            background.update(told)
            self.reports[disease] = Counter({term: told[term] / (sum(weights.values()) + 3) for term in told})
        self.background = {term: weight / background.total() for term, weight in background.items()}
        self.covered = Counter()
        for term, share in self.background.items():
            self.covered.update(dict.fromkeys(self.distances(term), share))

    @staticmethod
    def frequency(text):
        if "/" in text:
            affected, examined = map(int, text.split("/"))
            return (affected + 0.5) / (examined + 1)
        return float(text.rstrip("%")) / 100 if text else 0.7

    def distances(self, term):
        found, level, distance = {}, {term}, 0
        while level:
            found |= dict.fromkeys(level, distance)
            level, distance = {parent for own in level for parent in self.parents[own]} - found.keys(), distance + 1
        return found

    def observed(self, disease, term):
        reports = self.reports[disease]
        stray = sum(reports[a] / self.covered[a] for a in self.distances(term) if self.covered[a] <= 0.5)
        return math.log(0.05 + 0.95 * (0.97 * reports[term] / self.background[term] + 0.03 * stray))

    def excluded(self, disease, term):
        shares = [f for t, f in self.stated[disease].items() if t == term or (f > 0.6 and term in self.distances(t))]
        return 2.5 * (1 - max(shares) / 0.6) if shares else 0


@pytest.mark.parametrize("seed", range(12))
def test_scores_and_contributions_follow_the_documented_formulas(random_catalogue, seed):
    draw, formulas = random.Random(seed), Formulas(random_catalogue)
    observed = draw.sample([*random_catalogue.parents], draw.randint(1, 12))
    implied = {ancestor for term in observed for ancestor in formulas.distances(term)}
    excluded = draw.sample(sorted(random_catalogue.parents.keys() - implied), draw.choice([0, 3, 20]))

    hits = random_catalogue.hits(observed, excluded)

    assert hits.keys() == random_catalogue.diseases.keys()
    for disease, hit in hits.items():
        expected = {(term, False): formulas.observed(disease, term) for term in observed}
        expected |= {(term, True): formulas.excluded(disease, term) for term in excluded}
        mean = sum(expected.values()) / len(expected)
        assert hit.match_score == pytest.approx(0.5 + 0.5 * mean / (2 + abs(mean)), abs=1e-6)
        shown = {(line.term.concept_id, line.excluded): line.score for line in hit.best_matches["phenotypes"]}
        assert shown == pytest.approx(expected, abs=1e-5)


def test_a_score_does_not_depend_on_the_filters(random_catalogue):
    terms = random_catalogue.present("OMIM:1")[:4]
    everything = random_catalogue.hits(terms)
    filtered = random_catalogue.hits(terms, filters={"databases": ["ORPHA"]})
    assert len(filtered) == 10
    assert all(hit.match_score == everything[disease].match_score for disease, hit in filtered.items())


def test_a_long_profile_keeps_every_disease_apart(random_catalogue):
    scores = [hit.match_score for hit in random_catalogue.hits(random_catalogue.parents).values()]
    assert len(set(scores)) == 40
    assert 0 < min(scores) < max(scores) < 1


@pytest.fixture
def small(home, tmp_path):
    rows = [hpoa_row(f"OMIM:{number}", EYE) for number in range(1, 5)]
    rows += [hpoa_row("OMIM:1", TONIC, frequency="20/20"), hpoa_row("OMIM:2", MICROCEPHALY)]
    rows += [hpoa_row("OMIM:3", SEIZURE, qualifier="NOT")]
    home.add("diseases", written(tmp_path, "a.hpoa", hpoa(rows)), kind="hpoa", ontology=written(tmp_path, "a.obo", OBO))
    return home


def test_an_excluded_term_counts_against_a_disease_that_nearly_always_has_a_kind_of_it(small):
    found = small.search("diseases", profile={"phenotypes": [EYE], "excluded_phenotypes": [SEIZURE]})

    lines = {
        h.person_id: line for h in found.similar_patients for line in h.best_matches["phenotypes"] if line.excluded
    }
    assert [hit.person_id for hit in found.similar_patients] == ["OMIM:3", "OMIM:4", "OMIM:2", "OMIM:1"]
    assert lines["OMIM:1"].score < 0 == lines["OMIM:2"].score < lines["OMIM:3"].score
    assert (lines["OMIM:1"].match.concept_id, lines["OMIM:2"].match) == (TONIC, None)


def test_a_vague_term_is_explained_by_the_disease_term_below_it(small):
    best = small.search("diseases", profile={"phenotypes": [SEIZURE]}).similar_patients[0]
    (line,) = best.best_matches["phenotypes"]
    assert (best.person_id, line.match.concept_id, line.ancestor.concept_id) == ("OMIM:1", TONIC, SEIZURE)


def test_excluding_an_ancestor_of_an_observed_term_is_ignored_with_a_warning(small):
    plain = small.search("diseases", profile={"phenotypes": [TONIC]})
    found = small.search("diseases", profile={"phenotypes": [TONIC], "excluded_phenotypes": [SEIZURE]})
    assert found.similar_patients == plain.similar_patients
    assert SEIZURE in found.metadata.warnings[0]


def test_a_patient_without_phenotypes_has_no_likelihood(home, tmp_path):
    packets = {"a": phenopacket("a", [TONIC]), "b": phenopacket("b", [TONIC, EYE]), "c": phenopacket("c", [])}
    for name, text in packets.items():
        written(tmp_path / "patients", f"{name}.json", text)
    home.add("patients", tmp_path / "patients", kind="phenopackets", ontology=written(tmp_path, "a.obo", OBO))
    found = home.search("patients", person_id="a", measures={"phenotypes": "likelihood"})
    assert [hit.person_id for hit in found.similar_patients] == ["b"]
