import numpy as np
import pytest

from likemine.vectors.layer import open_layer
from likemine_embedding.patients import PatientSpace
from likemine_scoring.semantic.nearest import nearest_rows
from tests.embedding.clinic import COHORT, ID, MALE, MEMBERS, NAMELESS, SEED, SEED_PROFILE, TWIN

DIMENSIONS = ["demographics", "conditions", "measurements", "drugs", "procedures", "genomics"]


def search(home, **fields):
    response = home.search("clinic", mode="embedding", **fields)
    assert response.mode == "embedding", response.metadata.warnings
    return response


def ids(response):
    return [int(hit.person_id) for hit in response.similar_patients]


def only(*dimensions):
    return {dimension: int(dimension in dimensions) for dimension in DIMENSIONS}


@pytest.fixture(scope="module")
def layer(clinic):
    return open_layer(clinic.snapshot("clinic"), clinic.cli("status", "clinic", "--json").json()["vectors"]["layer"])


def test_a_twin_comes_first_with_a_cosine_of_one_and_the_seed_never(clinic):
    response = search(clinic, person_id=SEED)
    assert ids(response)[0] == TWIN
    assert response.similar_patients[0].cosine == pytest.approx(1, abs=1e-3)
    assert SEED not in ids(response)


def test_a_pair_has_the_same_scores_in_both_modes(clinic):
    options = {"weights": {"conditions": 3}, "measures": {"conditions": "ic_jaccard"}}
    hits = search(clinic, person_id=SEED, limit=8, **options).similar_patients
    assert [hit.match_score for hit in hits] == sorted((hit.match_score for hit in hits), reverse=True)
    for hit in hits:
        pair = clinic.compare("clinic", SEED, hit.person_id, **options)
        assert (hit.match_score, hit.dimension_scores) == (pair.match_score, pair.dimension_scores)


def test_interpretable_hits_have_no_cosine(clinic):
    assert {hit.cosine for hit in clinic.search("clinic", person_id=SEED).similar_patients} == {None}


def test_empty_records_do_not_crowd_out_the_best_matches(clinic):
    """Thousands share the seed's age and gender and have nothing else, which a plain cosine would put first."""
    fields = {"profile": SEED_PROFILE | {"drugs": [ID["Morphine"]]}, "weights": {"demographics": 2}}
    found = search(clinic, **fields)
    assert all(hit.counts["conditions"] for hit in found.similar_patients)
    assert len(set(ids(found)) & set(ids(clinic.search("clinic", **fields)))) >= 20


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_weights_choose_the_candidates(clinic, dimension):
    nearest, exact = (
        clinic.search("clinic", person_id=SEED, weights=only(dimension), mode=mode, limit=2).similar_patients
        for mode in ("embedding", "interpretable")
    )
    assert nearest[0].cosine == pytest.approx(1, abs=1e-2)
    assert [hit.match_score for hit in nearest] == pytest.approx([hit.match_score for hit in exact], abs=1e-2)


def test_a_filter_that_few_pass_loses_none_of_them(clinic):
    filters = {"age_range": [30, 31], "gender_concept_id": MALE, "has_concepts": [ID["Cataract"]]}
    exact = clinic.search("clinic", person_id=SEED, filters=filters, limit=100)
    assert 0 < exact.metadata.candidates < 50
    assert ids(search(clinic, person_id=SEED, filters=filters, limit=100)) == ids(exact)


def test_a_filter_that_many_pass_holds_inside_the_index(clinic, patients):
    found = ids(search(clinic, person_id=SEED, filters={"gender_concept_id": MALE}))
    assert len(found) == 25
    assert {patients[person].get("gender_concept_id", MALE) for person in found} == {MALE}


def test_a_filter_that_nobody_passes_gives_no_hits(clinic):
    assert ids(search(clinic, person_id=SEED, filters={"age_range": [110, 120]})) == []


def test_a_limit_above_200_is_filled(clinic):
    assert len(set(ids(search(clinic, person_id=SEED, limit=1000)))) == 1000


def test_a_cohorts_vector_is_the_mean_of_its_members(clinic, layer):
    response = search(clinic, cohort_definition_id=COHORT)
    assert not set(ids(response)) & set(MEMBERS)

    vectors = PatientSpace(layer.snapshot, layer.of_concepts).vectors(np.array([*MEMBERS, ids(response)[0]]) - 1)
    mean = vectors[:-1].mean(axis=0)
    slices = sum(mean[part].any() for part in layer.slices.values())
    expected = mean @ vectors[-1] / np.linalg.norm(mean) / slices**0.5
    assert response.similar_patients[0].cosine == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("seed", [{"profile": SEED_PROFILE}, {"person_id": 3, "seed_source_id": "other"}])
def test_a_seed_from_outside_gets_the_vector_of_a_person_with_the_same_record(clinic, seed):
    response = search(clinic, **seed)
    assert ids(response)[:2] == [SEED, TWIN]
    assert response.similar_patients[0].cosine == pytest.approx(1, abs=1e-3)


def test_another_sources_concepts_are_matched_by_their_names(clinic):
    options = {
        "weights": only("conditions", "procedures"),
        "measures": dict.fromkeys(["conditions", "procedures"], "cosine_bma"),
    }
    best = search(clinic, person_id=1, seed_source_id="other", **options).similar_patients[0]
    assert best.best_matches["conditions"][0].match.name.startswith("Fracture of")
    assert best.best_matches["procedures"][0].match.name == "Colonoscopy"
    assert best.cosine > 0.7


def test_an_inline_concept_without_a_vector_is_left_out_and_counted(clinic):
    response = search(clinic, profile={"conditions": [ID["Gout"], 123456]})
    assert response.similar_patients[0].cosine == pytest.approx(1, abs=1e-3)
    assert any("The seed's conditions include 1." in warning for warning in response.metadata.warnings)


@pytest.mark.parametrize(
    "profile", [{"conditions": [123456], "age": 60}, {"conditions": [NAMELESS]}, {"variants": [{"gene_symbol": "ALK"}]}]
)
def test_an_inline_seed_without_vectors_is_searched_interpretably(clinic, profile):
    response = clinic.search("clinic", profile=profile, mode="embedding")
    assert (response.mode, response.metadata.requested_mode) == ("interpretable", "embedding")
    assert any("ran in interpretable mode" in warning for warning in response.metadata.warnings)
    assert ids(response) == ids(clinic.search("clinic", profile=profile))


def test_warnings_do_not_tell_who_has_a_nameless_concept(clinic):
    warnings = [search(clinic, person_id=person).metadata.warnings for person in (SEED, 4)]
    assert warnings[0] == warnings[1] == ["Nameless concepts have no vector. This source's conditions include 1."]


def test_the_index_finds_what_exact_cosine_finds(layer):
    assert layer.index is not None
    vectors = PatientSpace(layer.snapshot, layer.of_concepts).vectors(np.arange(layer.snapshot.size))
    recalls = []
    for row in range(10, 30):
        query = layer.weighted(vectors[row], dict.fromkeys(DIMENSIONS, 1))
        exact = vectors @ query
        rows, cosines = nearest_rows(layer, query, np.ones(len(exact), bool), 50)
        assert cosines == pytest.approx(exact[rows], abs=5e-3)
        recalls.append(np.mean(exact[rows] >= np.sort(exact)[-50]))
    assert np.mean(recalls) >= 0.95
