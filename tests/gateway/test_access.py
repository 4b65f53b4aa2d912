"""Walks every route in the OpenAPI document, so that a new one cannot be forgotten."""

import json
import re

import pytest

from likemine.access import Permission
from tests.gateway.requests import keyed_routes, search

OPEN_PATHS = {"/healthz", "/readyz", "/metrics"}
FOR_ANY_KEY = {"GET /me", "GET /jobs", "GET /jobs/{job_id}", "DELETE /jobs/{job_id}", "GET /jobs/{job_id}/file"}


@pytest.fixture(scope="module")
def owned(platform):
    """A job and a cohort of `platform.full`, as values for the routes' parameters."""
    cohort = platform.full.post("/cohorts", json={"source_id": "demo", "name": "Walked", "person_ids": [1, 2, 3]})
    return {"job_id": search(platform.full).json()["job_id"], "cohort_id": cohort.json()["cohort_definition_id"]}


@pytest.fixture(scope="module")
def walk(openapi, owned):
    return [(route, request) for route in keyed_routes(openapi) for request in route.requests(**owned)]


def mentions(request, *values):
    return any(re.search(rf"\b{value}\b", json.dumps(request)) for value in values)


def test_only_the_probes_are_open_and_only_a_callers_own_things_need_no_permission(openapi):
    assert {path for path in openapi["paths"] if not path.startswith("/api/v1/")} == OPEN_PATHS
    assert {str(route) for route in keyed_routes(openapi) if not route.permissions} == FOR_ANY_KEY


def test_no_route_answers_without_a_valid_key(platform, walk):
    revoked = platform.key(*Permission, name="dismissed")
    assert platform.client(revoked).get("/me").status_code == 200
    assert platform.cli("key", "revoke", "dismissed").status == 0
    for client in map(platform.client, (None, "lm_unknown", revoked)):
        for route, request in walk:
            response = client.request(**request)
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer"), route


@pytest.mark.parametrize("missing", Permission)
def test_each_permission_is_needed_where_it_is_stated(platform, walk, missing):
    client = platform.client(platform.key(*(permission for permission in Permission if permission != missing)))
    guarded = [(route, request) for route, request in walk if missing in route.permissions]
    assert guarded
    for route, request in guarded:
        response = client.request(**request)
        assert response.status_code == 403, route
        assert missing in response.json()["detail"]


def test_a_key_for_another_source_reaches_nothing_of_this_one(platform, walk, owned, uncomputed):
    name = platform.full.get("/me").json()["name"]  # The very caller who owns the job and the cohort.
    client = platform.client(platform.key(*Permission, name=name, sources=[uncomputed]))
    for route, request in walk:
        if mentions(request, "demo", *owned.values()):
            assert client.request(**request).status_code in (403, 404), route
        elif route.method == "GET":
            assert not mentions(client.request(**request).json(), "demo", *owned.values()), route


def test_another_callers_job_is_no_job_at_all(platform, walk, owned):
    client = platform.client(platform.key(*Permission))
    with_job = [(r, request) for r, request in walk if mentions(request, owned["job_id"]) and "/ops/" not in r.path]
    assert len(with_job) >= 8
    for route, request in with_job:
        assert client.request(**request).status_code == 404, route
    assert client.get("/jobs").json()["jobs"] == []


def test_a_caller_keeps_its_jobs_when_its_key_is_rotated(platform):
    old = platform.cli("key", "create", "rotating", "--source", "demo").stdout
    assert re.fullmatch(r"lm_[\w-]{43}\n", old)
    job_id = search(platform.client(old.strip())).json()["job_id"]
    new = platform.client(platform.cli("key", "rotate", "rotating").stdout.strip())
    assert platform.client(old.strip()).get("/me").status_code == 401
    assert new.get(f"/jobs/{job_id}").status_code == 200
    assert new.get("/me").json() == {
        "name": "rotating",
        "permissions": ["patient-similarity.view"],
        "source_ids": [1],
        "restricted": True,
    }
    stored = b"".join(path.read_bytes() for path in platform.home.folder.glob("likemine.db*"))
    assert b"rotating" in stored
    assert new.key.encode() not in stored
    assert new.key not in platform.cli("key", "list").stdout
