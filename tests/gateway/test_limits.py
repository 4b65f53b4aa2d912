"""Load and input past a limit are refused, and service comes back."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from likemine.access import Permission
from likemine.api.search import MAX_PROFILE_TERMS
from tests.gateway.requests import ASYNC, SEARCH, search
from tests.support.servers import wait_until


@contextmanager
def scoring_frozen(platform):
    (worker,) = platform.workers("scoring")
    worker.suspend()
    try:
        yield
    finally:
        worker.resume()
        wait_until(lambda: platform.broker.live_workers("scoring"))


def test_a_caller_over_its_rate_waits_and_others_do_not(platform, second_gateway):
    gateway = second_gateway(requests_per_second=1)
    responses = [gateway.get("/me") for _ in range(12)]
    assert [response.status_code for response in responses[:5]] == [200] * 5
    refused = next(response for response in responses if response.status_code == 429)
    assert gateway.get("/me", headers={"Authorization": f"Bearer {platform.key(Permission.VIEW)}"}).status_code == 200
    time.sleep(int(refused.headers["Retry-After"]))
    assert gateway.get("/me").status_code == 200


def test_a_full_queue_refuses_more_until_it_drains(platform, second_gateway):
    gateway = second_gateway(max_queue_depth=3, cache_seconds=0)
    with scoring_frozen(platform):
        responses = [search(gateway, ASYNC) for _ in range(5)]
    assert [response.status_code for response in responses] == [202, 202, 202, 503, 503]
    assert responses[-1].headers["Retry-After"]
    assert [platform.finish(accepted)["status"] for accepted in responses[:3]] == ["succeeded"] * 3
    assert search(gateway).status_code == 200


def test_a_search_overtakes_the_rankings_of_waiting_exports(platform, second_gateway):
    gateway = second_gateway(cache_seconds=0)
    body = {"job_id": search(gateway).json()["job_id"], "min_score": 0.2}
    with scoring_frozen(platform):
        previews = [gateway.post("/patient-similarity/export-preview", json=body, headers=ASYNC) for _ in range(4)]
        wait_until(lambda: platform.broker.depth("scoring") >= 3)
        accepted = search(gateway, ASYNC)
    assert [platform.finish(job)["status"] for job in (accepted, *previews)] == ["succeeded"] * 5
    kinds = re.findall(r'"kind": "(\w+)"', platform.logs("scoring"))
    assert kinds[-2:] == ["rank", "rank"]


def test_open_requests_are_bounded(platform, second_gateway):
    gateway = second_gateway(max_open_requests=2, cache_seconds=0)
    with ThreadPoolExecutor(2) as threads, scoring_frozen(platform):
        accepted = search(gateway, ASYNC).json()
        waiting = [threads.submit(gateway.get, f"/jobs/{accepted['id']}", headers={"Prefer": "wait=60"}) for _ in "ab"]
        time.sleep(0.3)
        wait_until(lambda: gateway.get("/me").status_code == 503, 10)
    assert [future.result().json()["status"] for future in waiting] == ["succeeded"] * 2
    assert gateway.get("/me").status_code == 200


def test_a_body_over_the_limit_is_refused_with_or_without_a_stated_length(second_gateway):
    gateway, headers = second_gateway(max_body_bytes=1000), {"Content-Type": "application/json"}
    for content in (b" " * 1001, iter([b" " * 600] * 2)):
        response = gateway.post(SEARCH, content=content, headers=headers)
        assert (response.status_code, response.json()["code"]) == (413, "too-large")
    assert search(gateway).status_code == 200


def test_a_profile_over_the_limit_is_refused_by_name(platform):
    response = search(platform.full, person_id=None, profile={"conditions": [*range(MAX_PROFILE_TERMS + 1)]})
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, "profile.conditions")
