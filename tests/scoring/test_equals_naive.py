"""The tuned search gives what a naive scorer gives, whatever the data and the request."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likemine.scoring_defaults import Scoring
from likemine.snapshot.sets import SEGMENT
from likemine_scoring.ranking import LEEWAY, rank, rank_rows
from likemine_scoring.scorer import Scorer
from likemine_scoring.seeds.members import seed_of_rows
from tests.scoring.naive import KEYS, SETS
from tests.scoring.random_source import CONCEPTS, GENDERS, GENES, LABELS, random_record, random_source, write_cdm
from tests.support.home import Home

SHAPES = {
    "tiny": {"persons": 12},
    "sparse": {"persons": 300, "presence": 0.25},
    "no-labs-or-genes": {"persons": 150, "lacking": ("measurements", "genomics")},
    "only-conditions": {"persons": 150, "lacking": tuple(set(KEYS) - {"conditions"})},
    "with-bitmaps": {"persons": 2600, "presence": 0.95},
}
concepts = st.lists(st.sampled_from([c for ids in CONCEPTS.values() for c in (*ids[:4], *ids[-3:])]), max_size=2)
weights = st.dictionaries(st.sampled_from(KEYS), st.sampled_from([0, 0, 0, 0.001, 0.25, 3, 10])).filter(
    lambda chosen: len(chosen) < len(KEYS) or any(chosen.values())
)
measures = st.dictionaries(st.sampled_from(SETS), st.sampled_from(["jaccard", "ic_jaccard"]))
rank_by = st.sampled_from(["match_score", "overall_score"])
filters = st.just({}) | st.fixed_dictionaries(
    {},
    optional={
        "age_range": st.tuples(st.integers(0, 50), st.integers(50, 100)),
        "gender_concept_id": st.sampled_from(GENDERS),
        "has_concepts": concepts,
        "lacks_concepts": concepts,
        "has_variants": st.lists(st.fixed_dictionaries({"gene_symbol": st.sampled_from(GENES)}), max_size=1),
    },
)
options = st.fixed_dictionaries(
    {
        "weights": weights,
        "measures": measures,
        "filters": filters,
        "rank_by": rank_by,
        "min_score": st.sampled_from([0, 0, 0, 0.2, 0.5, 1]),
        "limit": st.sampled_from([1, 5, 25, 200]),
    }
)


@pytest.fixture(scope="module", params=SHAPES)
def world(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    source = random_source(request.param, **SHAPES[request.param])
    ids = list(source.records)
    cohorts = {1: ids[:1], 2: ids[1:5], 3: ids[: len(ids) // 2]}
    write_cdm(source, folder / "cdm", cohorts)
    home = Home(folder / "home", cache_seconds=0)
    home.add("random", folder / "cdm")
    return home, source, cohorts


def assert_same(world, seed_fields, seed, excluded, options):
    home, source, _ = world
    if not any(record.age is not None for record in source.records.values()):
        options["filters"] = {k: v for k, v in options["filters"].items() if k.startswith(("has", "lacks"))}
    response = home.search("random", **seed_fields, **options)
    expected, candidates = source.search(seed, excluded, **options)
    assert response.metadata.candidates == candidates
    assert [hit.person_id for hit in response.similar_patients] == [str(hit["person_id"]) for hit in expected]
    for hit, wanted in zip(response.similar_patients, expected, strict=True):
        assert hit.dimension_scores == pytest.approx(wanted["dimension_scores"], abs=1e-8)
        for field in ("match_score", "overall_score", "coverage"):
            assert getattr(hit, field) == pytest.approx(wanted[field], abs=1e-8)


@settings(max_examples=30)
@given(st.integers(0, 10_000), options)
def test_a_person_as_the_seed(world, position, options):
    source = world[1]
    person_id = list(source.records)[position % len(source.records)]
    assert_same(world, {"person_id": person_id}, source.features[person_id], {person_id}, options)


@settings(max_examples=15)
@given(st.sampled_from([1, 2, 3]), st.sampled_from(["mean", "union"]), options)
def test_a_cohort_as_the_seed(world, cohort_id, centroid, options):
    _, source, cohorts = world
    members = cohorts[cohort_id]
    fields = {"cohort_definition_id": cohort_id, "centroid": centroid}
    assert_same(world, fields, source.centroid(members, centroid), set(members), options)


@settings(max_examples=15)
@given(st.integers(0, 10_000), options)
def test_a_profile_as_the_seed(world, seed, options):
    record = random_record(random.Random(seed), 0, presence=0.9)
    record.concepts["conditions"].add(777)
    record.genes["NOBODYS"] = 2
    profile = {
        "age": record.age,
        "gender_concept_id": record.gender,
        "race_concept_id": record.race,
        **{key: list(record.concepts[key]) for key in SETS},
        "measurements": [{"concept_id": test, "value": value} for test, value in record.labs.items()],
        "variants": [{"gene_symbol": g.lower(), "clinvar_significance": LABELS[t]} for g, t in record.genes.items()],
    }
    assert_same(world, {"profile": profile}, world[1].features_of(record), set(), options)


@pytest.fixture(scope="module")
def two_segments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two-segments")
    rng = random.Random(0)
    source = random_source(0, 10)
    source.records = {person_id: random_record(rng, person_id) for person_id in range(SEGMENT + 5000)}
    write_cdm(source, folder / "cdm", {})
    home = Home(folder / "home")
    home.add("random", folder / "cdm")
    return home.snapshot("random")


@settings(max_examples=30)
@given(
    st.integers(0, SEGMENT),
    st.sampled_from([1, 1, 3, 400]),
    st.sampled_from(["mean", "union"]),
    weights,
    st.dictionaries(st.sampled_from(SETS), st.sampled_from(["jaccard", "ic_jaccard", "resnik_bma"])),
    rank_by,
)
def test_no_score_is_above_its_ceiling_in_any_segment(
    two_segments, first, members, centroid, weights, measures, rank_by
):
    scoring = Scoring(weights=dict.fromkeys(KEYS, 1) | weights, measures=dict.fromkeys(SETS, "jaccard") | measures)
    scorer = Scorer(two_segments, seed_of_rows(two_segments, np.arange(first, first + members), centroid), scoring)
    everybody = np.arange(two_segments.size)

    assert not (scorer.score(everybody).by(rank_by) > scorer.ceilings(rank_by) * LEEWAY + 1e-9).any()
    pruned = rank(scorer, np.ones(two_segments.size, bool), 40, 0, rank_by)
    assert pruned.rows.tolist() == rank_rows(scorer, everybody, 40, 0, rank_by).rows.tolist()
