"""Whatever breaks, each accepted job ends once, with the right result or a clear error."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pyarrow.parquet as pq
import pytest

from likemine.jobs.store import Nudge
from tests.extraction.databases import execute, write_postgresql
from tests.gateway.requests import ASYNC, search
from tests.support.servers import wait_until

RECOVERY_SECONDS = 30


@pytest.fixture(scope="module")
def expected(fragile):
    return hits(search(fragile.full).json())


def hits(result):
    assert len(result["similar_patients"]) == 25
    return result["similar_patients"]


def compute(platform, source="demo"):
    return platform.full.post("/patient-similarity/compute", json={"source_id": source})


def current(platform, source="demo"):
    return platform.full.get(f"/patient-similarity/status/{source}").json()["snapshot"]


def succeeded(platform, accepted, seconds=RECOVERY_SECONDS):
    job = platform.finish(accepted, seconds)
    assert job["status"] == "succeeded", job["error"]
    return job["result"]


def test_a_scoring_worker_is_killed_under_a_waiting_request(fragile, gates, expected):
    with ThreadPoolExecutor() as threads, gates.at("search", "after") as held:
        waiting = threads.submit(search, fragile.full)
        held().kill()
    assert hits(waiting.result().json()) == expected
    assert gates.runs(waiting.result().json()["job_id"]) == 2


@pytest.mark.parametrize(("kind", "moment"), [("scan-table", "after"), ("compute", "after")])
def test_an_extraction_worker_is_killed(fragile, gates, expected, kind, moment):
    with gates.at(kind, moment) as held:
        accepted = compute(fragile)
        held().kill()
        assert hits(search(fragile.full).json()) == expected
    assert succeeded(fragile, accepted)["snapshot"] == current(fragile)
    assert hits(search(fragile.full).json()) == expected


def test_a_cohort_worker_is_killed_after_it_has_stored_the_cohort(fragile, gates, expected):
    body = {"job_id": search(fragile.full).json()["job_id"], "cohort_name": "Once", "min_score": 0.3}
    with gates.at("export-cohort", "after") as held:
        accepted = fragile.full.post("/patient-similarity/export-cohort", json=body, headers=ASYNC)
        held().kill()
    cohort = succeeded(fragile, accepted)
    assert cohort["size"] >= sum(hit["match_score"] >= 0.3 for hit in expected) > 0
    assert [listed["name"] for listed in fragile.full.get("/cohorts").json()["cohorts"]] == ["Once"]


def test_an_embedding_worker_is_killed(fragile, gates):
    with gates.at("embed", "before") as held:
        accepted = fragile.full.post("/patient-similarity/embed", json={"source_id": "demo"})
        held().kill()
    assert succeeded(fragile, accepted, seconds=240)["concepts"] > 0  # The model may have to be fetched.
    assert search(fragile.full, mode="embedding").json()["mode"] == "embedding"


def test_the_gateway_is_killed_and_the_caller_repeats_its_request(fragile, gates, expected):
    headers = {"Idempotency-Key": "survives"}
    with ThreadPoolExecutor() as threads, gates.at("search", "before") as held:
        waiting = threads.submit(search, fragile.full, headers)
        held()
        fragile.kill("gateway")
    assert isinstance(waiting.exception(), httpx2.TransportError)
    fragile.start("gateway")
    repeated = search(fragile.full, headers).json()
    assert (hits(repeated), gates.runs(repeated["job_id"])) == (expected, 1)


def test_redis_is_killed_and_comes_back_empty(fragile, gates, expected):
    with gates.at("read-persons", "before") as held:
        running = compute(fragile)
        held()
        queued = compute(fragile)
        fragile.redis.kill()
        assert search(fragile.full).status_code == fragile.get("/readyz").status_code == 503
        unsent = search(fragile.full, ASYNC)
    fragile.redis.start()
    assert hits(succeeded(fragile, unsent)) == expected
    assert succeeded(fragile, running)["persons"] == succeeded(fragile, queued)["persons"] == 60


def test_postgresql_is_restarted_under_a_running_job(fragile, gates, own_postgres, expected):
    with gates.at("search", "after") as held:
        accepted = search(fragile.full, ASYNC)
        held()
        own_postgres.stop()
    try:
        refused = search(fragile.full)
        assert (refused.status_code, refused.json()["code"]) == (503, "unavailable")
        assert 'likemine_service_up{service="database"} 0' in fragile.get("/metrics").text
    finally:
        own_postgres.start()
    assert hits(succeeded(fragile, accepted)) == expected
    assert own_postgres.password not in fragile.logs()


def test_the_source_database_is_lost_during_extraction(fragile, gates, own_postgres, clinic_cdm, expected):
    url = own_postgres.new_database()
    write_postgresql(url, {path.stem: pq.read_table(path) for path in clinic_cdm.iterdir()})
    fragile.add_source("remote", url)
    with gates.at("scan-table", "after") as held:
        accepted = compute(fragile, "remote")
        held()
        execute(own_postgres.url("postgres"), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")
    error = fragile.finish(accepted, RECOVERY_SECONDS)["error"]
    assert error["code"] == "unreadable-source"
    assert own_postgres.password not in error["message"]
    assert hits(search(fragile.full, source_id="remote").json()) == expected


@pytest.mark.parametrize("kind", ["scan-table", "compute"])
def test_the_disk_takes_no_more(fragile, gates, expected, kind):
    before = current(fragile)
    with gates.at(kind, "no-space"):
        job = fragile.finish(compute(fragile), RECOVERY_SECONDS)
    assert (job["error"]["code"], "disk" in job["error"]["message"]) == ("unavailable", True)
    assert (current(fragile), hits(search(fragile.full).json())) == (before, expected)
    assert not [*fragile.workspace.snapshots_folder.glob(".draft-*")]
    fragile.full.post(f"/ops/jobs/{job['id']}/retry")
    assert fragile.full.get(f"/jobs/{job['id']}", headers={"Prefer": "wait=60"}).json()["status"] == "succeeded"


@pytest.mark.parametrize("damage", ["truncated", "altered"])
def test_a_damaged_snapshot_is_never_searched_even_if_it_was_open(fragile, expected, damage):
    for _ in range(4):
        search(fragile.full)
    path = fragile.workspace.snapshot_folder(current(fragile)) / "person_ids.bin"
    if damage == "truncated":
        os.truncate(path, 8)
    else:
        with path.open("r+b") as file:
            file.write(b"\x07")
    for _ in range(4):
        refused = search(fragile.full).json()
        assert (refused["code"], "Compute the source again" in refused["detail"]) == ("damaged-snapshot", True)
    succeeded(fragile, compute(fragile))
    assert hits(search(fragile.full).json()) == expected


def test_a_message_is_delivered_twice(fragile, gates, expected):
    with gates.at("search", "before") as held:
        accepted = search(fragile.full, ASYNC)
        held()
        fragile.broker.send([Nudge(accepted.json()["id"], "scoring")] * 2)
        wait_until(lambda: fragile.broker.depth("scoring") == 0)
    assert (hits(succeeded(fragile, accepted)), gates.runs(accepted.json()["id"])) == (expected, 1)


def test_a_worker_wakes_after_its_lease_has_passed_to_another(fragile, gates, expected):
    with gates.at("search", "after") as held:
        accepted = search(fragile.full, ASYNC)
        sleeper = held()
        sleeper.suspend()
        try:
            job = fragile.finish(accepted, RECOVERY_SECONDS)
        finally:
            sleeper.resume()
    wait_until(lambda: f'"job_id": "{job["id"]}", "kind": "search", "outcome": "lease-lost"' in fragile.logs("scoring"))
    assert (hits(job["result"]), job["attempts"]) == (expected, 2)
    assert fragile.finish(accepted) == job


def test_a_job_that_kills_every_worker_fails_after_its_attempts(fragile, gates, expected):
    with gates.at("search", "poison"):
        job = fragile.finish(search(fragile.full, ASYNC), RECOVERY_SECONDS)
    assert (job["status"], "died" in job["error"]["message"], gates.runs(job["id"])) == ("failed", True, 2)
    assert hits(succeeded(fragile, search(fragile.full, ASYNC))) == expected
    fragile.start("scoring")


def test_a_compute_is_cancelled_during_extraction(fragile, gates):
    before = current(fragile)
    with gates.at("scan-table", "after") as held:
        job_id = compute(fragile).json()["id"]
        held()
        assert fragile.full.get("/patient-similarity/status/demo").json()["computing_job_id"] == job_id
        assert fragile.workspace.job_folder(job_id).exists()
        assert fragile.full.delete(f"/jobs/{job_id}").json()["status"] == "cancelled"
    wait_until(lambda: not fragile.workspace.job_folder(job_id).exists(), RECOVERY_SECONDS)
    assert (current(fragile), fragile.full.get(f"/jobs/{job_id}").json()["status"]) == (before, "cancelled")


def test_two_computes_at_once_under_a_load_of_searches(fragile, expected):
    done, before = threading.Event(), current(fragile)

    def keep_searching():
        seen = []
        while not done.is_set() or seen[-1:] != [current(fragile)]:
            result = search(fragile.full).json()
            assert hits(result) == expected
            seen.append(result["metadata"]["snapshot"])
        return seen

    with ThreadPoolExecutor() as threads:
        load = [threads.submit(keep_searching) for _ in range(2)]
        try:
            first, second = (
                succeeded(fragile, accepted)["snapshot"] for accepted in [compute(fragile), compute(fragile)]
            )
        finally:
            done.set()
    assert current(fragile) == second
    assert all({before, second} <= set(searches.result()) <= {before, first, second} for searches in load)


def test_a_long_job_does_not_hold_searches_up(fragile, gates, expected):
    with gates.at("batch", "before") as held:
        batches = [
            fragile.full.post("/patient-similarity/batch", json={"source_id": "demo", "person_ids": [1]})
            for _ in range(3)
        ]
        held()
        assert hits(search(fragile.full).json()) == expected
    assert all(succeeded(fragile, accepted)["file"] for accepted in batches)
