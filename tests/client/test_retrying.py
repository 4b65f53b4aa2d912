"""Faults that a healthy platform does not show, played by a scripted server to both clients."""

import asyncio
import json
import pickle
import time
import traceback

import httpx2
import pytest

from likemine import AsyncClient, Client, errors
from likemine.api.embedding import EmbedRequest
from likemine.api.search import SearchRequest
from likemine.client import JobTimeoutError, exchange

REQUEST = EmbedRequest(source_id="demo")
RESULT = {"snapshot": "s", "model": "m", "layer": "l", "pooling": "cls", "concepts": 3, "nameless_concepts": 0}
NOW = "2026-01-01T00:00:00Z"


def job(status, http_status=200, **fields):
    ended = None if status in ("queued", "running") else NOW
    times = {"created_at": NOW, "started_at": None, "finished_at": ended, "expires_at": None}
    body = {"id": "j1", "kind": "embed", "status": status, "progress": 0, "stage": None, "source_id": 1, "attempts": 1}
    return httpx2.Response(http_status, json=body | times | {"error": None} | fields)


def problem(status, code, **headers):
    body = {"type": "t", "title": "t", "status": status, "detail": f"Because of {code}.", "code": code}
    return httpx2.Response(status, json=body, headers=headers)


def done():
    return httpx2.Response(200, json=RESULT)


class Scripted:
    """Gives its replies in turn, and the last one for ever."""

    def __init__(self, kind):
        self.kind, self.requests = kind, []

    def call(self, replies, use=lambda client: client.embed(REQUEST), url="http://likemine.test", **settings):
        def answer(request):
            self.requests.append(request)
            reply = replies[min(len(self.requests), len(replies)) - 1]
            if isinstance(reply, Exception):
                raise reply
            return httpx2.Response(reply.status_code, headers=reply.headers, content=reply.content)

        outcome = use(self.kind(url, "key", transport=httpx2.MockTransport(answer), **settings))
        return asyncio.run(outcome) if self.kind is AsyncClient else outcome


@pytest.fixture(params=[Client, AsyncClient])
def server(request, monkeypatch):
    monkeypatch.setattr(exchange, "FIRST_DELAY_SECONDS", 0.002)
    return Scripted(request.param)


def test_a_post_is_retried_with_the_same_idempotency_key(server):
    faults = [httpx2.ReadError("reset"), problem(503, "unavailable"), httpx2.Response(502, text="Bad Gateway")]

    assert server.call([*faults, done()]).concepts == 3
    assert len(server.requests) == 4
    assert len({request.headers["Idempotency-Key"] for request in server.requests}) == 1


def test_each_call_has_its_own_idempotency_key(server):
    server.call([done()])
    server.call([done()])

    assert len({request.headers["Idempotency-Key"] for request in server.requests}) == 2


def test_retries_end_with_the_last_error(server):
    with pytest.raises(errors.UnavailableError, match=r"cannot be reached.*refused"):
        server.call([httpx2.ConnectError("refused")], retries=2)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (problem(403, "forbidden"), errors.ForbiddenError),
        (problem(503, "unusable-model"), errors.ModelError),
        (problem(500, "internal-error"), errors.LikemineError),
        (problem(429, "rate-limited", **{"Retry-After": "900"}), errors.RateLimitedError),
    ],
)
def test_what_cannot_pass_in_time_is_not_retried(server, reply, kind):
    with pytest.raises(errors.LikemineError, match="Because of") as raised:
        server.call([reply])
    assert type(raised.value) is kind
    assert len(server.requests) == 1


def test_retry_after_is_respected(server):
    started = time.monotonic()
    server.call([problem(429, "rate-limited", **{"Retry-After": "1"}), done()])

    assert time.monotonic() - started >= 1


@pytest.mark.parametrize("status", [200, 302, 404])
def test_another_servers_answer_says_to_check_the_url(server, status):
    with pytest.raises(errors.LikemineError, match="Check the URL"):
        server.call([httpx2.Response(status, html="<h1>Welcome</h1>")])


def test_polling_reports_progress_and_outlasts_a_restart(server):
    seen = []
    down = [httpx2.ConnectError("refused")] * 2
    replies = [job("queued", 202), job("running", progress=0.5), *down, job("succeeded", result=RESULT)]

    result = server.call(replies, lambda client: client.embed(REQUEST, on_progress=seen.append), retries=0)

    assert result.model == "m"
    assert [(job.status, job.progress) for job in seen[:2]] == [("queued", 0), ("running", 0.5)]


def test_polls_back_off_until_the_timeout_which_names_the_job(server):
    with pytest.raises(JobTimeoutError, match="j1 was still running") as raised:
        server.call([job("queued", 202), job("running")], timeout=0.3)

    assert pickle.loads(pickle.dumps(raised.value)).job.id == "j1"
    assert len(server.requests) <= 10  # Without back-off, 150.


@pytest.mark.parametrize(
    ("ended", "kind"),
    [
        (job("failed", error={"code": "unreadable-source", "message": "No person table."}), errors.SourceError),
        (job("cancelled"), errors.JobCancelledError),
    ],
)
def test_a_job_that_does_not_succeed_raises_its_own_error(server, ended, kind):
    with pytest.raises(kind):
        server.call([job("queued", 202), ended])


def test_a_request_is_sent_as_given_and_as_changed_since(server):
    request = SearchRequest(source_id="demo", person_id=-(2**63), limit=25)
    request.weights["drugs"] = 2
    request.filters.has_concepts.append(7)

    server.call([job("queued", 202)], lambda client: client.search.submit(request))

    assert json.loads(server.requests[0].content) == {
        "source_id": "demo",
        "person_id": "-9223372036854775808",
        "limit": 25,
        "weights": {"drugs": 2},
        "filters": {"has_concepts": [7]},
    }


@pytest.mark.parametrize(
    "url", ["http://likemine.test/at", "http://likemine.test/at/", "http://likemine.test/at/api/v1"]
)
def test_the_url_may_have_a_path_and_an_id_stays_inside_its_own(server, url):
    server.call([job("queued")], lambda client: client.job("a/b?c"), url)

    assert server.requests[0].url.raw_path == b"/at/api/v1/jobs/a%2Fb%3Fc"


def test_a_malformed_key_is_refused_without_being_quoted():
    key = "first\nsecond"
    with pytest.raises(errors.UnauthenticatedError) as raised:
        Client("http://likemine.test", key)
    assert "second" not in "".join(traceback.format_exception(raised.value))


def test_only_a_job_can_be_submitted(server):
    with pytest.raises(TypeError, match="list_sources makes no job"):
        server.call([], lambda client: client.list_sources.submit())
