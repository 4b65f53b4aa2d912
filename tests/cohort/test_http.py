"""Through the gateway, Redis and real workers."""

import pytest
from sqlalchemy import select

from likemine.access import Permission
from likemine.db.tables import audit
from tests.support.platform import RESTRICTED

FULL = [permission for permission in Permission if permission != Permission.ADMIN]
NAMES_AND_SIZES = {"cohort_definition_id", "source_id", "name", "size", "origin"}


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def search(client, **body):
    return ok(client.post("/patient-similarity/search", json={"source_id": "demo", "person_id": 1} | body))


def export(client, found, rank, name="Like this one"):
    body = {"job_id": found["job_id"], "min_score": found["similar_patients"][rank - 1]["match_score"]}
    return client.post("/patient-similarity/export-cohort", json=body | {"cohort_name": name})


@pytest.fixture
def researcher(platform):
    return platform.client(platform.key(*FULL))


@pytest.fixture
def restricted(platform):
    return platform.client(platform.key(*set(RESTRICTED) - {Permission.ADMIN}))


def test_from_a_search_to_a_cohort_and_back(platform, researcher):
    found = search(researcher)
    cohort_id = ok(export(researcher, found, 20))["cohort_definition_id"]
    path = f"/cohorts/{cohort_id}"
    ids = [hit["person_id"] for hit in found["similar_patients"][:20]]
    assert [member["person_id"] for member in ok(researcher.get(f"{path}/members"))["members"]] == ids
    assert ok(researcher.get(path)) == platform.cli("cohort", "show", cohort_id, "--json").json()
    assert ok(researcher.post("/patient-similarity/export-preview", json={"job_id": found["job_id"]}))["size"] == 1999
    assert ok(researcher.post("/cohorts/profile", json={"cohort_definition_id": cohort_id}))["persons"] == 20

    refused = researcher.post("/outcomes", json={"cohort_definition_id": cohort_id})
    assert (refused.status_code, "anchored feature set" in refused.json()["detail"]) == (422, True)

    body = {"source_id": "demo", "cohort_definition_id": cohort_id, "limit": 3}
    onward = ok(researcher.post("/patient-similarity/search-from-cohort", json=body))
    assert ok(researcher.post(f"{path}/expand", json={"job_id": onward["job_id"]}))["size"] == 23

    download = researcher.get(f"{path}/members.csv")
    assert download.headers["content-type"].startswith("text/csv")
    again = ok(
        researcher.post("/cohorts/upload", params={"source_id": "demo", "name": "Again"}, content=download.content)
    )
    assert (again["size"], again["has_time_zero"]) == (23, False)

    ok(researcher.delete(path))
    assert researcher.get(path).status_code == 404
    with platform.workspace.database.connect() as connection:
        rows = connection.execute(select(audit.c.action, audit.c.subject)).all()
    actions = {action for action, subject in rows if subject.get("cohort_definition_id") == cohort_id}
    assert actions >= {"list-members", "download-cohort", "show-cohort", "profile", "expand-cohort", "delete-cohort"}


def test_outcomes_of_a_cohort_of_the_sources_own(platform, researcher):
    body = {"source_id": "demo", "cohort_definition_id": 1000, "split_by": "treatment"}
    job = platform.finish(researcher.post("/outcomes", json=body, headers={"Prefer": "respond-async"}))
    printed = platform.cli("cohort", "outcomes", 1000, "--source", "demo", "--split-by", "treatment", "--json").json()
    assert job["result"] | {"job_id": ""} == printed | {"job_id": ""}
    assert printed["log_rank"]["p_value"] < 0.05


def test_given_ids_become_a_cohort_and_unknown_ones_are_reported(researcher):
    body = {"source_id": "demo", "name": "Chosen", "person_ids": [3, "4", "x", "9" * 30]}
    made = ok(researcher.post("/cohorts", json=body))
    assert (made["size"], made["unknown_ids"]) == (2, ["x", "9" * 30])
    bad = researcher.post("/cohorts/upload", params={"source_id": "demo", "name": "Bad"}, content=b"1\n\xff\n")
    assert bad.status_code == 422


def test_a_restricted_caller_gets_names_and_sizes_only(platform, restricted):
    found = search(restricted)
    large, small = (ok(export(restricted, found, rank, f"Top {rank}")) for rank in (5, 4))
    assert (large["size"], small["size"]) == (5, None)
    assert large.keys() == NAMES_AND_SIZES | {"job_id", "warnings"}
    assert ok(restricted.get(f"/jobs/{small['job_id']}"))["result"] == small
    assert ok(restricted.get(f"/cohorts/{small['cohort_definition_id']}")) == {
        key: small[key] for key in NAMES_AND_SIZES
    }
    listed = ok(restricted.get("/cohorts", params={"source_id": "demo"}))["cohorts"]
    assert {frozenset(cohort) for cohort in listed} == {frozenset(NAMES_AND_SIZES)}
    body = {"job_id": found["job_id"], "min_score": found["similar_patients"][0]["match_score"]}
    assert ok(restricted.post("/patient-similarity/export-preview", json=body))["size"] is None

    def search_from(cohort):
        body = {"source_id": "demo", "cohort_definition_id": cohort["cohort_definition_id"]}
        return restricted.post("/patient-similarity/search-from-cohort", json=body).status_code

    assert (search_from(large), search_from(small)) == (200, 403)


def test_a_restricted_caller_cannot_name_or_see_members_even_of_its_own_cohort(restricted):
    found = search(restricted)
    cohort_id = ok(export(restricted, found, 10))["cohort_definition_id"]
    refused = [
        restricted.get(f"/cohorts/{cohort_id}/members"),
        restricted.get(f"/cohorts/{cohort_id}/members.csv"),
        restricted.post(f"/cohorts/{cohort_id}/expand", json={"job_id": found["job_id"]}),
        restricted.post("/cohorts", json={"source_id": "demo", "name": "X", "person_ids": [1]}),
        restricted.post("/cohorts/upload", params={"source_id": "demo", "name": "X"}, content=b"1"),
        restricted.post("/cohorts/profile", json={"job_id": found["job_id"]}),
        restricted.post("/outcomes", json={"source_id": "demo", "cohort_definition_id": 1}),
    ]
    assert [response.status_code for response in refused] == [403] * 7


def test_a_key_that_lost_profiles_cannot_count_through_its_callers_earlier_search(platform):
    earlier, now = (platform.client(platform.key(*allowed, name="demoted")) for allowed in (FULL, RESTRICTED))
    found = search(earlier, filters={"has_variants": [{"gene_symbol": "KRAS"}]})
    assert export(now, found, 5).status_code == 403
    assert now.post("/patient-similarity/export-preview", json={"job_id": found["job_id"]}).status_code == 403


def test_searches_and_cohorts_belong_to_their_callers(platform, researcher):
    other = platform.client(platform.key(*FULL))
    found = search(researcher)
    assert export(other, found, 5).status_code == 404
    path = f"/cohorts/{ok(export(researcher, found, 5))['cohort_definition_id']}"
    assert other.post(f"{path}/expand", json={"job_id": search(other)["job_id"]}).status_code == 403
    assert other.delete(path).status_code == 403
    ok(other.get(path))
    ok(platform.full.delete(path))


def test_a_key_for_another_source_sees_no_cohort_of_this_one(platform, researcher, synthetic_cdm):
    path = f"/cohorts/{ok(export(researcher, search(researcher), 5))['cohort_definition_id']}"
    platform.add_source("elsewhere-for-cohorts", synthetic_cdm, compute=False)
    outsider = platform.client(platform.key(*Permission, sources=["elsewhere-for-cohorts"]))
    assert ok(outsider.get("/cohorts"))["cohorts"] == []
    for suffix in ("", "/members", "/members.csv"):
        assert outsider.get(path + suffix).status_code == 404
        assert outsider.get(path + suffix, params={"source_id": "demo"}).status_code == 403
        assert outsider.get(path + suffix, params={"source_id": "elsewhere-for-cohorts"}).status_code == 404
    assert outsider.delete(path).status_code == 404
    assert platform.cli("source", "remove", "elsewhere-for-cohorts").status == 0
