import math

import pytest

from tests.ontology.small import EYE, MICROCEPHALY, MYOCLONIC, SEIZURE, TONIC, phenopacket, written

SETS = {"subjects": [TONIC, "Small head"], "objects": [MYOCLONIC, EYE]}


@pytest.fixture(scope="module")
def served(platform, obo, catalogue_file, tmp_path_factory):
    packets = written(
        tmp_path_factory.mktemp("cases"), "a.jsonl", f"{phenopacket('a', [EYE])}\n{phenopacket('b', [TONIC])}"
    )
    platform.add_source("term-diseases", catalogue_file, "--kind", "hpoa", "--ontology", obo)
    platform.add_source("term-cases", packets, "--kind", "phenopackets", "--ontology", obo)
    return platform


@pytest.mark.parametrize(
    ("tool", "body", "words"),
    [
        ("similarity", SETS, [*SETS["subjects"], "@", *SETS["objects"]]),
        ("termset-similarity", SETS, [*SETS["subjects"], "@", *SETS["objects"]]),
        ("information-content", {}, []),
    ],
)
def test_an_endpoint_gives_either_tier_what_the_command_prints(served, obo, tool, body, words):
    printed = served.cli(tool, "-i", obo, *words, "--json").json()
    for source in ("term-diseases", "term-cases"):
        assert served.restricted.post(f"/terms/{tool}", json={"source_id": source, **body}).json() == printed


def test_inline_information_content_replaces_the_computed(served):
    body = {"source_id": "term-diseases", **SETS, "information_content": {SEIZURE: 7}}
    answer = served.full.post("/terms/similarity", json=body | {"min_ancestor_information_content": 1}).json()
    assert [(pair["subject_id"], pair["ancestor_information_content"]) for pair in answer["pairs"]] == [(TONIC, 7)]


def test_counts_of_patients_need_the_full_tier_and_counts_of_diseases_do_not(served):
    def bits(client, source):
        body = {"source_id": source, "terms": [SEIZURE], "use_associations": True}
        answer = client.post("/terms/information-content", json=body)
        return answer.json()["terms"][0]["information_content"] if answer.is_success else answer.status_code

    assert bits(served.restricted, "term-diseases") == 1
    assert bits(served.full, "term-cases") == 1
    assert bits(served.restricted, "term-cases") == 403


def test_an_omop_sources_concepts_are_compared_for_the_full_tier_only(served):
    snapshot = served.home.snapshot("demo")
    sets = snapshot.concept_sets["conditions"]
    term = sets.recorded.values[0]
    concept = int(sets.concept_ids[term])
    body = {"source_id": "demo", "subjects": [concept], "objects": [".anc", concept], "use_associations": True}
    assert served.restricted.post("/terms/similarity", json=body).status_code == 403
    pairs = served.full.post("/terms/similarity", json=body).json()["pairs"]
    assert len(pairs) == len(sets.ancestors.row(term))
    assert all(pair["ancestor_id"] == pair["object_id"] for pair in pairs)
    assert pairs[0]["subject_information_content"] == pytest.approx(math.log2(snapshot.size / sets.reach[term]))


@pytest.mark.parametrize(
    ("tool", "fields", "status", "cause"),
    [
        ("similarity", {}, 413, "may compare 25,000,000 pairs"),
        ("termset-similarity", {}, 413, "may compare 25,000,000 pairs"),
        ("similarity", {"subjects": [".anc", "Progression of cancer"]}, 413, "may hold 25,000 rows"),
        ("similarity", {"predicates": ["part_of"]}, 422, "one hierarchy"),
        ("similarity", {"source_id": "term-diseases", "cosine": "text"}, 409, "no vectors"),
    ],
)
def test_what_cannot_be_answered_is_refused_with_the_cause(served, tool, fields, status, cause):
    body = {"source_id": "demo", "subjects": [".all"], "objects": [".all"]}
    answer = served.full.post(f"/terms/{tool}", json=body | fields)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_diseases_show_their_ids_labels_and_matches_to_the_restricted_tier(served):
    body = {"profile": {"phenotypes": [TONIC, MICROCEPHALY]}, "measures": {"phenotypes": "jaccard_bma"}}
    search = "/patient-similarity/search"
    hit = served.restricted.post(search, json={"source_id": "term-diseases", **body}).json()["similar_patients"][0]
    assert (hit["person_id"], hit["label"], hit["match_score"]) == ("OMIM:1", "Disease 1", 1)
    assert len(hit["best_matches"]["phenotypes"]) == 4
    assert served.restricted.post(search, json={"source_id": "term-cases", **body}).status_code == 403
