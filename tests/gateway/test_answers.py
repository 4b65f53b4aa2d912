"""How a request becomes a job and an answer."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from likemine.access import Permission
from tests.gateway.requests import ASYNC, SEARCH, search


def test_a_search_gives_what_the_command_line_gives(platform):
    over_http = search(platform.full, person_id=7, limit=5).json()
    printed = platform.cli("search", "demo", "--person", 7, "--limit", 5, "--json").json()
    assert len(over_http["similar_patients"]) == 5
    assert over_http["similar_patients"] == printed["similar_patients"]


def test_compare_gives_the_scores_of_a_search_with_the_same_weights(platform):
    for weights in ({}, {"drugs": 4, "demographics": 0.5}):
        hit = search(platform.full, weights=weights).json()["similar_patients"][0]
        pair = {"source_id": "demo", "person_a": 1, "person_b": hit["person_id"]}
        if weights:
            compared = platform.full.post("/patient-similarity/compare", json=pair | {"weights": weights})
        else:
            compared = platform.full.get("/patient-similarity/compare", params=pair)
        assert compared.json()["match_score"] == hit["match_score"]


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"person_id": 10**12}, 404, "person"),
        ({"source_id": "nowhere"}, 404, "nowhere"),
        ({"source_id": "uncomputed"}, 409, "likemine compute uncomputed"),
        ({"limit": 0}, 422, "limit: "),
        ({"limt": 5}, 422, "limt: "),
        ({"weights": {"genes": 1}}, 422, "weights.genes: unknown dimension"),
        ({"filters": {"age_range": [70, 50]}}, 422, "filters.age_range: "),
        ({"cohort_definition_id": 1}, 422, "exactly one"),
    ],
)
def test_a_refusal_is_a_problem_document_that_names_its_cause(platform, uncomputed, fields, status, words):
    response = search(platform.full, **fields)
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert words in response.json()["detail"]


@pytest.mark.parametrize(
    ("body", "media_type", "words"),
    [
        (b'{"source_id": ', "application/json", "not JSON"),
        (b'{"source_id": "demo", "person_id": 1, "min_score": NaN}', "application/json", "min_score"),
        (b'{"source_id": "demo", "person_id": 1, "\\ud800": 1}', "application/json", "body"),
        (b'{"source_id": "demo", "person_id": 1}', "application/x-www-form-urlencoded", "Content-Type"),
        (b'{"source_id": "\xff"}', "application/json", "not JSON"),
    ],
)
def test_an_unreadable_body_is_refused(platform, body, media_type, words):
    response = platform.full.post(SEARCH, content=body, headers={"Content-Type": media_type})
    assert response.status_code == 422
    assert words in response.json()["detail"]


def test_respond_async_gives_a_job_whose_result_is_the_answer(platform):
    accepted = search(platform.full, ASYNC, person_id=11)
    job = platform.finish(accepted)
    assert accepted.headers["Retry-After"] == "1"
    assert (job["status"], job["progress"], job["result"]["job_id"]) == ("succeeded", 1, job["id"])
    assert job["result"]["similar_patients"] == search(platform.full, person_id=11).json()["similar_patients"]
    assert datetime.fromisoformat(job["expires_at"]) - datetime.fromisoformat(job["finished_at"]) == timedelta(days=1)


def test_a_job_that_has_succeeded_by_its_202_comes_with_its_result_in_the_callers_tier(platform):
    for caller in (platform.full, platform.restricted):
        found = search(caller, person_id=12).json()
        accepted = search(caller, ASYNC, person_id=12)
        assert (accepted.status_code, accepted.json()["status"]) == (202, "succeeded")
        assert accepted.json()["result"]["similar_patients"] == found["similar_patients"]


def test_a_failed_job_states_its_error(platform):
    job = platform.finish(search(platform.full, ASYNC, person_id=-5))
    assert (job["status"], job["error"]["code"], job["result"]) == ("failed", "not-found", None)


def test_a_search_that_outlasts_the_wait_answers_202(platform, second_gateway):
    (worker,) = platform.workers("scoring")
    impatient = second_gateway(wait_seconds=0.05)
    worker.suspend()
    try:
        accepted = search(impatient, person_id=12, limit=3)
    finally:
        worker.resume()
    assert platform.finish(accepted)["status"] == "succeeded"


def test_without_a_worker_only_requests_that_need_none_are_taken(platform):
    client = platform.client(platform.key(*Permission))
    search(client, person_id=13)
    platform.stop("scoring")
    try:
        started = time.monotonic()
        refused = search(client, person_id=14, limit=7)
        assert time.monotonic() - started < 5
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        assert len(client.get("/jobs").json()["jobs"]) == 1
        assert platform.get("/readyz").status_code == 503
        assert search(client, person_id=13).json()["metadata"]["cached"]

        waiting, unwanted = (search(client, ASYNC, person_id=person, limit=7) for person in (14, 15))
        assert client.delete(f"/jobs/{unwanted.json()['id']}").json()["status"] == "cancelled"
        queue = next(q for q in client.get("/ops/overview").json()["queues"] if q["name"] == "scoring")
        assert (queue["workers"], queue["queued"]) == (0, 1)
        assert queue["oldest_wait_seconds"] > 0
    finally:
        platform.start("scoring")
    assert platform.finish(waiting)["status"] == "succeeded"
    assert platform.finish(unwanted)["status"] == "cancelled"

    assert client.post(f"/ops/jobs/{waiting.json()['id']}/retry").status_code == 409
    assert client.post(f"/ops/jobs/{unwanted.json()['id']}/retry").status_code == 200
    assert len(platform.finish(unwanted)["result"]["similar_patients"]) == 7


def test_an_idempotency_key_gives_the_first_job_even_to_requests_that_race(platform):
    client, headers = platform.client(platform.key(Permission.VIEW)), {"Idempotency-Key": "once"}
    with ThreadPoolExecutor(6) as threads:
        job_ids = set(threads.map(lambda _: search(client, headers, person_id=21).json()["job_id"], range(6)))
    assert [job["id"] for job in client.get("/jobs").json()["jobs"]] == [*job_ids]
    assert search(client, headers, person_id=22).status_code == 422
    assert search(platform.full, headers, person_id=21).json()["job_id"] not in job_ids


def test_jobs_page_by_cursor_and_filter_by_status(platform):
    client = platform.client(platform.key(Permission.VIEW))
    made = [search(client).json()["job_id"] for _ in range(5)]
    search(client, person_id=-1)
    listed, cursor = [], {}
    for _ in range(3):
        page = client.get("/jobs", params={"limit": 2, "status": "succeeded", **cursor}).json()
        listed += [job["id"] for job in page["jobs"]]
        cursor = {"cursor": page["next_cursor"]}
    assert (listed, page["next_cursor"]) == (made[::-1], None)


def test_status_reports_counts_and_goes_stale(platform, second_gateway, uncomputed):
    status = platform.full.get("/patient-similarity/status/demo").json()
    assert (status["persons"], status["coverage"]["demographics"], status["stale"]) == (2000, 2000, False)
    assert all(test["q1"] <= test["median"] <= test["q3"] for test in status["lab_statistics"])
    assert second_gateway(stale_after_days=1e-9).get("/patient-similarity/status/demo").json()["stale"]
    assert not platform.full.get("/patient-similarity/status/uncomputed").json()["computed"]
    assert platform.full.get("/patient-similarity/status/demo?feature_set=none").status_code == 404


def test_a_jobs_file_is_downloaded_by_its_caller(platform):
    body = {"source_id": "demo", "person_ids": [1, 2], "limit": 3, "format": "csv"}
    job = platform.finish(platform.full.post("/patient-similarity/batch", json=body))
    assert len(platform.full.get(f"/jobs/{job['id']}/file").text.splitlines()) == 1 + 2 * 3
    assert platform.full.get(f"/jobs/{search(platform.full).json()['job_id']}/file").status_code == 404
