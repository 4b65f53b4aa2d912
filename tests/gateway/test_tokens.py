"""JWTs from an identity provider, whose keys a real server gives out."""

import json
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from tests.gateway.requests import search
from tests.support.servers import free_port

ISSUER, AUDIENCE = "https://login.example.org", "likemine"
KEY = ec.generate_private_key(ec.SECP256R1())


@pytest.fixture(scope="module")
def jwks_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("provider")
    public = jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
    (folder / "jwks.json").write_text(json.dumps({"keys": [public | {"kid": "first", "use": "sig"}]}))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/jwks.json"
        server.shutdown()


@pytest.fixture
def gateway(second_gateway, jwks_url):
    return second_gateway(jwt_issuer=ISSUER, jwt_audience=AUDIENCE, jwt_jwks_url=jwks_url)


def bearer(key=KEY, algorithm="ES256", kid="first", **changes):
    claims = {"iss": ISSUER, "aud": AUDIENCE, "exp": time.time() + 600, "sub": "user-7", "client_id": "portal"}
    claims |= {"scope": "openid patient-similarity.view"} | changes
    token = jwt.encode({k: v for k, v in claims.items() if v is not None}, key, algorithm, {"kid": kid})
    return {"Authorization": f"Bearer {token}"}


def test_scopes_are_permissions_and_the_end_user_is_audited(gateway, audit_of):
    restricted = search(gateway, bearer(sub="user-8"))
    full = search(gateway, bearer(sub="user-8", scope=None, scp=["patient-similarity.view", "profiles.view"]))
    assert ("person_id" in restricted.json()["seed"], "person_id" in full.json()["seed"]) == (False, True)
    assert search(gateway, bearer(scope="openid")).status_code == 403
    assert [(entry.caller, entry.end_user) for entry in audit_of("user-8")] == [("portal:user-8", "user-8")] * 2
    assert search(gateway).status_code == 200  # Keys go on working.


def test_users_of_one_platform_do_not_see_each_others_jobs(gateway):
    path = f"/jobs/{search(gateway, bearer()).json()['job_id']}"
    assert [gateway.get(path, headers=bearer(sub=user)).status_code for user in ("user-7", "user-9")] == [200, 404]


def test_a_claim_limits_the_sources(gateway):
    statuses = [search(gateway, bearer(likemine_sources=names)).status_code for names in (["demo"], ["other"], [])]
    assert statuses == [200, 403, 403]


def test_a_token_that_is_wrong_in_any_way_is_refused(platform, gateway):
    for changes in [
        {"iss": "https://other.example.org"},
        {"aud": "another-application"},
        {"aud": None},
        {"exp": time.time() - 600},
        {"exp": None},
        {"sub": None},
        {"kid": "unknown"},
        {"key": ec.generate_private_key(ec.SECP256R1())},
        {"key": "a shared secret that is long enough", "algorithm": "HS256"},
        {"key": None, "algorithm": "none"},
    ]:
        assert search(gateway, bearer(**changes)).status_code == 401, changes
    assert search(gateway, {"Authorization": "Bearer not.a.token"}).status_code == 401
    assert search(platform.client(), bearer()).status_code == 401  # This gateway has no provider.


def test_a_provider_that_is_down_is_not_the_callers_fault(second_gateway):
    url = f"http://127.0.0.1:{free_port()}/jwks.json"
    gateway = second_gateway(jwt_issuer=ISSUER, jwt_audience=AUDIENCE, jwt_jwks_url=url)
    assert search(gateway, bearer()).status_code == 503


def test_a_provider_without_an_audience_is_refused_at_the_start(home, monkeypatch, jwks_url):
    monkeypatch.setenv("LIKEMINE_JWT_JWKS_URL", jwks_url)
    assert "LIKEMINE_JWT_AUDIENCE" in home.cli("migrate").stderr
