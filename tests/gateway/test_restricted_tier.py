"""Scans everything that a key without profiles.view can get."""

import re

import pytest

from likemine.access import Permission
from tests.gateway.requests import ASYNC, keyed_routes, search
from tests.support.platform import RESTRICTED

SECRET_FIELDS = {
    *("person_id", "person_ids", "person_a", "person_b", "unknown_ids", "label", "age"),
    *("shared_features", "best_matches", "gene_symbol", "hgvs_p", "examples", "mean_value", "q1", "q3"),
}
# These would change what other tests see, and give nothing about patients.
CHANGING = re.compile(r"PATCH|PUT|POST /patient-similarity/(compute|embed)")


def leaves(value, key=None):
    if isinstance(value, dict):
        return [leaf for name, part in value.items() for leaf in [(name, None), *leaves(part, name)]]
    if isinstance(value, list):
        return [leaf for part in value for leaf in leaves(part, key)]
    return [(key, value)]


@pytest.fixture(scope="module")
def assert_anonymous(platform):
    hits = search(platform.full, limit=100).json()["similar_patients"]
    shared = [(key, found) for hit in hits for key, features in hit["shared_features"].items() for found in features]
    names = {feature["name"] for key, feature in shared if key != "measurements"}
    assert "KRAS" in names
    secrets = re.compile(rf"\b({'|'.join(map(re.escape, names))}|\d{{4}}-\d\d-\d\d(?!T))\b")

    def check(body, where):
        for key, value in leaves(body):
            assert key not in SECRET_FIELDS, (where, key)
            if isinstance(value, str):
                assert not secrets.search(value), (where, key, value)
                assert not re.fullmatch(r"-?\d+", value), (where, key, value)

    return check


def test_the_scan_notices_a_full_answer(platform, assert_anonymous):
    with pytest.raises(AssertionError):
        assert_anonymous(search(platform.full).json(), "search")


def test_no_route_and_no_job_gives_ids_names_genes_or_dates(platform, openapi, assert_anonymous):
    full, restricted = (platform.client(platform.key(*keys, name="demoted")) for keys in (Permission, RESTRICTED))
    job_id = search(full).json()["job_id"]
    cohort = full.post(
        "/patient-similarity/export-cohort", json={"job_id": job_id, "cohort_name": "A", "min_score": 0.3}
    )
    values = {"job_id": job_id, "cohort_id": cohort.json()["cohort_definition_id"], "q": "no such concept"}
    routes = [route for route in keyed_routes(openapi) if not CHANGING.match(str(route))]
    for route in routes:  # Jobs made with the full key, to be read with the restricted one.
        if route.method == "POST" and "/ops/" not in route.path:
            full.request(**route.requests(**values)[0] | {"headers": ASYNC})
    job_ids = [job["id"] for job in full.get("/jobs").json()["jobs"]]

    answered = set()
    for route in sorted(routes, key=lambda route: route.method == "DELETE"):
        for request in route.requests(**values):
            response = restricted.request(**request)
            assert_anonymous(response.json(), route)
            answered |= {str(route)} if response.is_success else set()
    assert {"POST /patient-similarity/search", "POST /patient-similarity/export-cohort", "GET /cohorts"} <= answered
    for job_id in job_ids:
        assert full.get(f"/jobs/{job_id}", headers={"Prefer": "wait=60"}).json()["finished_at"]
        for path in (f"/jobs/{job_id}", f"/jobs/{job_id}/file"):
            assert_anonymous(restricted.get(path).json(), path)


def test_an_error_does_not_repeat_the_id_that_a_full_key_asked_for(platform):
    full, restricted = (platform.client(platform.key(*keys, name="mistaken")) for keys in (Permission, RESTRICTED))
    job = platform.finish(search(full, ASYNC, person_id=987654321))
    for path in ("/jobs", f"/jobs/{job['id']}", "/ops/jobs"):
        assert "987654321" not in restricted.get(path).text


@pytest.mark.parametrize(
    "probe",
    [
        {"person_id": None, "profile": {"variants": [{"gene_symbol": "KRAS"}]}},
        {"filters": {"has_variants": [{"gene_symbol": "KRAS"}]}},
        {"filters": {"has_concepts": [2000026224]}},
        {"filters": {"in_cohort": 1}},
        {"feature_set": "at-sequencing"},
        {"seed_source_id": "uncomputed"},
    ],
)
def test_ways_to_test_what_a_known_person_has_are_forbidden(platform, uncomputed, probe):
    assert search(platform.restricted, **probe).status_code == 403


def test_a_search_shows_scores_and_an_outline(platform):
    full, restricted = (search(client).json()["similar_patients"] for client in (platform.full, platform.restricted))
    for field in ("match_score", "dimension_scores", "gender_concept_id", "counts"):
        assert [hit[field] for hit in restricted] == [hit[field] for hit in full]
    oldest = search(platform.restricted, filters={"age_range": [95, 96]}).json()["similar_patients"]
    assert {hit["age_bucket"] for hit in oldest} == {18}
