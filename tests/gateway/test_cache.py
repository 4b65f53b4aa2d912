"""A result is reused only when every resolved input is the same."""

import pytest

from likemine.access import Permission
from tests.gateway.requests import search


def is_cached(response):
    assert response.status_code == 200, response.text
    return response.json()["metadata"]["cached"]


def test_each_caller_gets_a_job_and_an_audit_row_of_its_own(platform, audit_of):
    full = platform.client(platform.key(*Permission, name="cache-full"))
    restricted = platform.client(platform.key(Permission.VIEW, name="cache-restricted"))
    first, second = search(full, person_id=31), search(restricted, person_id=31, source_id=1)
    assert (is_cached(first), is_cached(second)) == (False, True)
    assert "person_id" not in second.text
    assert first.json()["job_id"] != second.json()["job_id"]
    for name, response, is_restricted in (("cache-full", first, False), ("cache-restricted", second, True)):
        (entry,) = audit_of(name)
        assert (entry.action, entry.subject["person_id"], entry.restricted) == ("search", "31", is_restricted)
        assert (entry.job_id, entry.request_id) == (response.json()["job_id"], response.headers["X-Request-Id"])
    assert search(full, person_id=31).json()["similar_patients"] == first.json()["similar_patients"]


def test_reading_a_result_again_is_audited(platform, audit_of):
    client = platform.client(platform.key(*Permission, name="rereader"))
    client.get(f"/jobs/{search(client).json()['job_id']}")
    assert [entry.action for entry in audit_of("rereader")] == ["search", "read-search"]


@pytest.mark.parametrize(
    "change",
    [
        {"person_id": 33},
        {"limit": 24},
        {"min_score": 0.01},
        {"rank_by": "overall_score"},
        {"weights": {"drugs": 2}},
        {"measures": {"conditions": "ic_jaccard"}},
        {"filters": {"gender_concept_id": 8532}},
        {"filters": {"age_range": [20, 60]}},
    ],
)
def test_any_change_to_the_request_misses(platform, change):
    search(platform.full, person_id=32)
    assert not is_cached(search(platform.full, **{"person_id": 32} | change))


def test_an_admins_defaults_apply_at_once(platform):
    def change(**fields):
        assert platform.full.patch("/patient-similarity/dimensions/drugs", json=fields).status_code == 200
        return search(platform.full, person_id=34)

    search(platform.full, person_id=34)
    try:
        heavier, off = change(default_weight=3), change(enabled=False)
    finally:
        restored = change(default_weight=1, enabled=True)
    assert [response.json()["metadata"]["weights"]["drugs"] for response in (heavier, off, restored)] == [3, 0, 1]
    assert [*map(is_cached, (heavier, off, restored))] == [False, False, True]


def test_a_recompute_misses(platform, synthetic_cdm):
    platform.add_source("recomputed", synthetic_cdm)
    before = search(platform.full, source_id="recomputed")
    platform.finish(platform.full.post("/patient-similarity/compute", json={"source_id": "recomputed"}))
    after = search(platform.full, source_id="recomputed")
    assert not is_cached(after)
    assert after.json()["metadata"]["snapshot"] != before.json()["metadata"]["snapshot"]


def test_new_members_of_a_seed_cohort_miss(platform):
    made = platform.full.post("/cohorts", json={"source_id": "demo", "name": "Growing", "person_ids": [41, 42]})
    seed = {"person_id": None, "cohort_definition_id": made.json()["cohort_definition_id"]}
    before = search(platform.full, limit=3, **seed)
    assert is_cached(search(platform.full, limit=3, **seed))
    platform.full.post(f"/cohorts/{seed['cohort_definition_id']}/expand", json={"job_id": before.json()["job_id"]})
    after = search(platform.full, limit=3, **seed)
    assert (is_cached(after), after.json()["seed"]["members"]) == (False, 5)


def test_an_old_result_misses(platform, second_gateway):
    search(platform.full, person_id=35)
    assert not is_cached(search(second_gateway(cache_seconds=1e-6), person_id=35))
