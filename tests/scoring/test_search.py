"""What a search says beside its scores, and how it refuses."""

import pytest

from likemine.api.search import ConceptQuery
from likemine.errors import ConflictError, InvalidRequestError, NotFoundError
from likemine.work.search import plan_concepts
from tests.scoring.naive import SETS
from tests.scoring.random_source import random_source, write_cdm
from tests.support.home import Home


@pytest.fixture(scope="module")
def source():
    return random_source("explained", 200, presence=0.9)


@pytest.fixture(scope="module")
def full_id(source):
    """Somebody who has every dimension."""
    return next(
        i for i, f in source.features.items() if f.z and f.genes and all(f.concepts.values()) and f.demographics
    )


@pytest.fixture(scope="module")
def computed(source, full_id, tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    write_cdm(source, folder / "cdm", {1: [full_id]})
    write_cdm(random_source("other", 60, lacking=("genomics",)), folder / "other", {})
    home = Home(folder / "home")
    home.add("random", folder / "cdm")
    home.add("other", folder / "other")
    return home


def scores(response):
    return [(hit.person_id, hit.match_score, hit.dimension_scores) for hit in response.similar_patients]


def test_hits_name_their_rarest_shared_features(computed, source, full_id):
    for hit in computed.search("random", person_id=full_id).similar_patients:
        for key in SETS:
            mine, theirs = (source.features[i].concepts[key].keys() for i in (full_id, int(hit.person_id)))
            holders = {c: sum(c in f.concepts[key] for f in source.features.values()) for c in mine & theirs}
            rarest = sorted(holders, key=lambda concept: (holders[concept], concept))[:10]
            shown = [(f.concept_id, f.name, f.prevalence) for f in hit.shared_features[key]]
            assert shown == [(c, f"Concept {c}", pytest.approx(holders[c] / 200)) for c in rarest]
            assert hit.counts[key] == len(theirs)
        genes = source.records[full_id].genes.keys() & source.records[int(hit.person_id)].genes
        assert {feature.name for feature in hit.shared_features["genomics"]} == genes


def test_compare_scores_a_pair_as_the_search_does(computed, source, full_id):
    options = {"weights": {"drugs": 4, "demographics": 0}, "measures": {"conditions": "ic_jaccard"}}
    for hit in computed.search("random", person_id=full_id, limit=5, **options).similar_patients:
        compared = computed.compare("random", full_id, hit.person_id, **options)
        fields = {"match_score", "overall_score", "coverage", "dimension_scores"}
        assert compared.model_dump(include=fields) == hit.model_dump(include=fields)

        a, b = source.features[full_id], source.features[int(hit.person_id)]
        conditions = compared.concepts["conditions"]
        assert {f.concept_id for f in conditions.shared} == a.concepts["conditions"].keys() & b.concepts["conditions"]
        assert {f.concept_id for f in conditions.only_b} == b.concepts["conditions"].keys() - a.concepts["conditions"]
        assert {lab.concept_id: lab.z_b for lab in compared.labs if lab.value_b is not None} == pytest.approx(b.z)
        assert {gene.gene_symbol: gene.tier_a for gene in compared.genes if gene.tier_a} == a.genes


def test_a_cohort_of_one_gives_that_persons_search(computed, full_id):
    by_cohort = computed.search("random", cohort_definition_id=1)
    assert scores(by_cohort) == scores(computed.search("random", person_id=full_id))
    assert (by_cohort.seed.kind, by_cohort.seed.members) == ("cohort", 1)


def test_a_hit_is_kept_by_a_min_score_equal_to_its_own(computed, full_id):
    hits = computed.search("random", person_id=full_id).similar_patients
    assert computed.search("random", person_id=full_id, min_score=hits[9].match_score).similar_patients == hits[:10]


def test_a_person_of_another_source_is_read_by_the_searched_sources_rules(computed, source, full_id):
    record = source.records[full_id]
    profile = {
        "age": record.age,
        "gender_concept_id": record.gender,
        "race_concept_id": record.race,
        **{key: list(record.concepts[key]) for key in SETS},
        "measurements": [{"concept_id": t, "value": v} for t, v in record.labs.items() if t in source.scale],
    }
    response = computed.search("other", person_id=full_id, seed_source_id="random")
    assert scores(response) == scores(computed.search("other", profile=profile))
    assert "Nobody in this source has genomics, so the seed's were left out." in response.metadata.warnings


def test_what_a_profile_cannot_use_is_named(computed):
    labs = [{"concept_id": 9008, "value": 50, "unit_concept_id": 8840}, {"concept_id": 5, "value": 1}]
    warnings = computed.search("random", profile={"conditions": [1399, 42], "measurements": labs}).metadata.warnings
    assert warnings == [
        "These conditions are not in the source's vocabulary, so nobody shares them: 42.",
        "The lab test 9008 is compared only with unit_concept_id 0, and was left out.",
        "The lab test 5 is not in the source's panel, and was left out.",
    ]


def test_a_seed_with_nothing_to_compare_finds_nobody_and_says_why(computed):
    response = computed.search("random", profile={"age": 40}, weights={"demographics": 0})
    assert response.similar_patients == []
    assert "none of the weighted dimensions" in response.metadata.warnings[0]


def test_a_filter_on_a_concept_that_nobody_has_warns(computed, full_id):
    response = computed.search("random", person_id=full_id, filters={"lacks_concepts": [42]})
    assert response.metadata.candidates == 199
    assert "concept 42" in response.metadata.warnings[0]


def test_a_lab_test_filters_like_any_concept(computed, source, full_id):
    response = computed.search("random", person_id=full_id, filters={"has_concepts": [9007]})
    assert response.metadata.candidates == sum(9007 in r.labs for r in source.records.values() if r.id != full_id)


@pytest.mark.parametrize("spelling", ["p.G12C", "g12c", "p.Gly12Cys", "NP_004976.2:p.(Gly12Cys)"])
def test_a_protein_change_filters_in_any_spelling(demo_home, spelling):
    def candidates(change):
        variants = [{"gene_symbol": "kras", "hgvs_p": change}]
        return demo_home.search("demo", person_id=1, filters={"has_variants": variants}, limit=1000)

    found = candidates(spelling)
    assert (
        0 < found.metadata.candidates == candidates("p.G12C").metadata.candidates < candidates(None).metadata.candidates
    )
    genes = demo_home.compare("demo", 1, found.similar_patients[-1].person_id).genes
    assert "p.G12C" in next(gene.changes_b for gene in genes if gene.gene_symbol == "KRAS")


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"person_id": 424242}, NotFoundError, "person_id: there is no such person"),
        ({"person_id": "9" * 30}, NotFoundError, "person_id: there is no such person"),
        ({"cohort_definition_id": 9}, NotFoundError, "cohort 9"),
        ({"profile": {}, "filters": {"has_concepts": ["fever"]}}, InvalidRequestError, "fever is not an OMOP"),
        ({"profile": {}, "filters": {"databases": ["OMIM"]}}, InvalidRequestError, "no ids from OMIM"),
        ({"profile": {}, "feature_set": "later"}, ConflictError, "has not been computed"),
        (
            {"profile": {"measurements": [{"concept_id": 9008, "value": v} for v in (1, 2)]}},
            InvalidRequestError,
            "only the latest value of test 9008",
        ),
    ],
)
def test_a_search_that_cannot_be_answered_names_the_cause(computed, fields, error, message):
    with pytest.raises(error, match=message) as raised:
        computed.search("random", **fields)
    assert "424242" not in str(raised.value)


def test_concepts_are_found_by_words_in_any_order_commonest_first(demo_home):
    def look_up(text, **fields):
        return demo_home.run(plan_concepts, ConceptQuery(source_id="demo", q=text, **fields)).concepts

    found = look_up("LUNG canc", limit=5)
    assert len(found) == 5
    assert all("lung" in concept.name.lower() and "canc" in concept.name.lower() for concept in found)
    assert [c.persons for c in found] == sorted((c.persons for c in found), reverse=True)
    assert look_up(str(found[-1].concept_id))[0] == found[-1]
    assert [(c.name, c.dimension) for c in look_up("kras")] == [("KRAS", "genomics")]
    assert look_up("sodium", dimension="measurements")[0].unit == "mmol/L"


def test_the_typical_score_describes_all_candidates_of_a_small_source(computed, full_id):
    response = computed.search("random", person_id=full_id, limit=1000, filters={"age_range": [0, 70]})
    everybody = [hit.match_score for hit in response.similar_patients]
    typical = response.metadata.typical
    assert (typical.sample, typical.mean) == (len(everybody), pytest.approx(sum(everybody) / len(everybody), abs=1e-4))
    assert response.similar_patients[0].z_score == pytest.approx((everybody[0] - typical.mean) / typical.sd, abs=0.01)


def test_a_twin_stands_out_and_the_best_of_many_alike_does_not(computed, source, full_id):
    twin = computed.search("random", profile={key: list(source.records[full_id].concepts[key]) for key in SETS})
    assert (twin.similar_patients[0].person_id, twin.metadata.typical.stands_out) == (str(full_id), True)
    assert not computed.search("random", profile={"gender_concept_id": 8532}).metadata.typical.stands_out
