"""How a call is sent, retried and waited for. It does no I/O, so the blocking and the async client share it."""

import random
import time
import uuid
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypeVar, cast

import httpx2
from pydantic import Field, TypeAdapter, ValidationError

from likemine.api.jobs import Job, Problem
from likemine.client.calls import Call, JobTimeoutError, Waiting, fields_of, path
from likemine.errors import JobCancelledError, LikemineError, RateLimitedError, UnavailableError

FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 10
ANSWER_SECONDS = 30  # How long a server may take beyond the wait that it was asked for.
LEAST_ANSWER_SECONDS = 2

T = TypeVar("T")
Reply = httpx2.Response | httpx2.TransportError | None
Steps = Generator[httpx2.Request | float, Reply, T]  # Yields a request to send, or seconds to sleep.


@dataclass(frozen=True)
class Exchange:
    http: httpx2.Client | httpx2.AsyncClient
    retries: int
    deadline: float
    options: Waiting

    def answer(self, call: Call[Any], kind: Any) -> Steps[Any]:
        """The call's answer as a `kind`, after waiting for its job if it has one."""
        wait = None if call.options is None else self._wait(self._longest_delay)
        response = yield from self._send(call, wait)
        if response.status_code == httpx2.codes.ACCEPTED:
            job = _read(response, Job)
            return (yield from self.result(job.id, kind, job))
        return _read(response, kind)

    def submit(self, call: Call[Any]) -> Steps[Job]:
        job: Job = _read((yield from self._send(call, Prefer="respond-async")), Job)
        return job

    def result(self, job_id: str, kind: Any, last_seen: Job | None = None) -> Steps[Any]:
        job = yield from self._ended(job_id, last_seen)
        if job.status != "succeeded":
            raise LikemineError.revive(job.error.code, job.error.message) if job.error else _cancelled(job)
        if kind is bytes:
            return (yield from self._send(Call("GET", path("/jobs/{}/file", job.id)))).content
        return _adapter(kind).validate_python(job.result)

    def _ended(self, job_id: str, job: Job | None) -> Steps[Job]:
        """The server holds each poll until the job ends or the delay is over, so backing off costs no latency."""
        on_progress = self.options.get("on_progress")
        delays = _delays(self._longest_delay)
        while True:
            if job and on_progress and job.finished_at is None:
                on_progress(job)
            delay, asked = next(delays), time.monotonic()
            try:
                response = yield from self._send(Call("GET", path("/jobs/{}", job_id)), self._wait(delay))
            except (UnavailableError, RateLimitedError):
                if job is None:
                    raise
                # The job outlives a gateway that restarts, so only the deadline ends the wait.
            else:
                job = cast(Job, _read(response, Job))
                if job.finished_at is not None:
                    return job
            if self._remaining() == 0:
                raise JobTimeoutError(f"The job {job.id} was still {job.status} when the timeout ended.", job)
            yield min(max(0, asked + delay - time.monotonic()), self._remaining())

    def _send(self, call: Call[Any], wait: int | None = None, **headers: str) -> Steps[httpx2.Response]:
        if wait is not None:
            headers["Prefer"] = f"wait={wait}"
        if call.method == "POST":
            headers["Idempotency-Key"] = (call.options or {}).get("idempotency_key") or uuid.uuid4().hex
        delays, retries = _delays(LONGEST_DELAY_SECONDS), self.retries
        while True:
            reply = yield self._request(call, headers, wait or 0)
            if isinstance(reply, httpx2.Response) and reply.is_success:
                return reply
            error = _error_in(reply)
            delay = max(next(delays), _retry_after(reply))
            if not isinstance(error, UnavailableError | RateLimitedError) or not retries or delay > self._remaining():
                raise error from (reply if isinstance(reply, Exception) else None)
            retries -= 1
            yield delay

    def _request(self, call: Call[Any], headers: dict[str, str], wait: int) -> httpx2.Request:
        return self.http.build_request(
            call.method,
            call.path,
            params={name: value for name, value in call.query.items() if value is not None},
            content=call.body if isinstance(call.body, bytes) else None,
            json=None if isinstance(call.body, bytes | None) else fields_of(call.body),
            headers=headers,
            timeout=min(wait + ANSWER_SECONDS, self._remaining() + LEAST_ANSWER_SECONDS),
        )

    @property
    def _longest_delay(self) -> int:
        return 1 if self.options.get("on_progress") else LONGEST_DELAY_SECONDS

    def _wait(self, longest: float) -> int:
        return int(min(longest, self._remaining()))

    def _remaining(self) -> float:
        return max(0, self.deadline - time.monotonic())


def _delays(longest: float) -> Iterator[float]:
    """Jitter keeps many clients from coming back at the same moment."""
    delay = FIRST_DELAY_SECONDS
    while True:
        yield delay * random.uniform(1, 1.25)
        delay = min(2 * delay, longest)


def _retry_after(reply: Reply) -> int:
    seconds = reply.headers.get("Retry-After", "") if isinstance(reply, httpx2.Response) else ""
    return int(seconds) if seconds.isdecimal() else 0


def _cancelled(job: Job) -> LikemineError:
    return JobCancelledError(f"The job {job.id} was cancelled.")


def _error_in(reply: Reply) -> LikemineError:
    if not isinstance(reply, httpx2.Response):
        return UnavailableError(f"Likemine cannot be reached: {reply!r}")
    try:
        problem = Problem.model_validate_json(reply.content)
    except ValidationError:
        code = {429: RateLimitedError.code, **dict.fromkeys((502, 503, 504), UnavailableError.code)}
        message = f"{reply.url.host} answered {reply.status_code}, but not as Likemine does. Check the URL and proxy."
        return LikemineError.revive(code.get(reply.status_code, LikemineError.code), message)
    return LikemineError.revive(problem.code, problem.detail)


def _read(response: httpx2.Response, kind: Any) -> Any:
    if kind is bytes:
        return response.content
    if response.status_code == httpx2.codes.NO_CONTENT:
        return None
    if "json" not in response.headers.get("Content-Type", ""):
        raise _error_in(response)
    return _adapter(kind).validate_json(response.content)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    """A union lists the full tier first: the restricted one would fit a full answer too."""
    if isinstance(kind, UnionType):
        kind = Annotated[kind, Field(union_mode="left_to_right")]
    return TypeAdapter(kind)
