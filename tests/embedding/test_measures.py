import numpy as np
import pytest

from likemine.errors import ConflictError
from likemine_embedding.names import vectors_of
from tests.embedding.clinic import COHORT, ID, MEMBERS, NAMELESS, NAMES, RARE_CASE, SEED

CONDITIONS_ALONE = dict.fromkeys(["demographics", "measurements", "drugs", "procedures", "genomics"], 0)


@pytest.fixture
def vector(clinic):
    vectors = dict(zip(ID.values(), vectors_of(NAMES, clinic.folder).astype(float), strict=True))
    return vectors | {NAMELESS: 0 * vectors[101]}


def mean_vector(vector, seed, candidate):
    a, b = (np.mean([vector[concept] for concept in concepts], axis=0) for concepts in (seed, candidate))
    return max(0, a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def cosine_bma(vector, seed, candidate):
    table = np.array([[1 if a == b else max(0, vector[a] @ vector[b]) for b in candidate] for a in seed])
    return (table.max(axis=1).mean() + table.max(axis=0).mean()) / 2


def hits_by(clinic, measure, **fields):
    return clinic.search(
        "clinic", measures={"conditions": measure}, weights=CONDITIONS_ALONE, **fields
    ).similar_patients


@pytest.mark.parametrize("naive", [mean_vector, cosine_bma])
@pytest.mark.parametrize("seed", [SEED, RARE_CASE])
def test_a_search_equals_the_naive_formula_over_everybody(clinic, patients, vector, naive, seed):
    records = {person: tuple(sorted(p["conditions"])) for person, p in patients.items() if "conditions" in p}
    expected = {record: naive(vector, records[seed], record) for record in set(records.values())}
    best = sorted((expected[record] for person, record in records.items() if person != seed), reverse=True)

    hits = hits_by(clinic, naive.__name__, person_id=seed, limit=40)
    assert [hit.match_score for hit in hits] == pytest.approx(best[:40], abs=1e-5)
    assert [expected[records[int(hit.person_id)]] for hit in hits] == pytest.approx(best[:40], abs=1e-5)
    pair = clinic.compare("clinic", seed, hits[-1].person_id, measures={"conditions": naive.__name__})
    assert pair.dimension_scores["conditions"] == pytest.approx(hits[-1].match_score, abs=1e-6)


def test_a_cohorts_mean_vector_weighs_each_concept_by_its_share(clinic, patients, vector):
    pooled = [concept for member in MEMBERS for concept in patients[member]["conditions"]]
    best = hits_by(clinic, "mean_vector", cohort_definition_id=COHORT)[0]
    expected = mean_vector(vector, pooled, patients[int(best.person_id)]["conditions"])
    assert best.match_score == pytest.approx(expected, abs=1e-5)


def test_concepts_with_no_common_ancestor_are_related_by_meaning(clinic):
    fields = {"profile": {"conditions": [ID["Hyperglycemia"]]}, "filters": {"lacks_concepts": [ID["Hyperglycemia"]]}}
    assert hits_by(clinic, "resnik_bma", **fields)[0].match_score == 0

    best = hits_by(clinic, "cosine_bma", **fields)[0]
    assert best.match_score > 0.4
    assert best.best_matches["conditions"][0].match.name == "Type 2 diabetes mellitus"


@pytest.mark.parametrize("measure", ["cosine_bma", "mean_vector"])
def test_no_other_measure_stands_in_when_there_are_no_vectors(clinic, measure):
    with pytest.raises(ConflictError, match="likemine embed"):
        clinic.search("other", person_id=1, measures={"conditions": measure})


def test_a_phrase_finds_the_nearest_concepts(clinic):
    def nearest(*arguments):
        return clinic.cli("nearest-concepts", "clinic", *arguments, "--json").json()["concepts"]

    found = nearest("high blood sugar", "--limit", 5)
    assert found[0]["name"] == "Hyperglycemia"
    assert [near["cosine"] for near in found] == sorted((near["cosine"] for near in found), reverse=True)
    assert len(found) == 5
    assert nearest("high", "blood", "sugar", "--dimension", "measurements")[0]["name"] == "Glucose in serum"
    assert "Fracture of" in clinic.cli("nearest-concepts", "clinic", "broken leg", "--limit", 1).stdout


def test_a_phrase_needs_vectors(clinic):
    refused = clinic.cli("nearest-concepts", "other", "fever")
    assert refused.status == 1
    assert "likemine embed" in refused.stderr
