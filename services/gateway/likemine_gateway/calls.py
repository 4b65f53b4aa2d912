"""One caller's request, and how it becomes a job and an answer."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel
from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from likemine.access import Caller
from likemine.api.jobs import FileResult, Job
from likemine.audit import record_access
from likemine.errors import InvalidRequestError, NotFoundError, UnavailableError
from likemine.jobs import store
from likemine.jobs.kinds import KINDS, Order
from likemine.jobs.reading import describe, own_job, visible_json, visible_result
from likemine.jobs.store import JobRow, State
from likemine.jobs.submitting import Idempotency, Submitted, first_with_key, submit
from likemine.metrics import SUBMITTED_JOBS
from likemine_gateway.gateway import Gateway

API = "/api/v1"
POLL_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60

RequestT = TypeVar("RequestT", bound=BaseModel)
Plan = Callable[[Connection, Caller, RequestT], Order[Any, Any]]


class ApiCall:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.gateway: Gateway = request.app.state.gateway
        self.caller: Caller = request.state.caller
        self.workspace = self.gateway.workspace
        self.settings = self.gateway.settings
        self._preferences = ",".join(request.headers.getlist("prefer")).lower()

    def transaction(self) -> AbstractContextManager[Connection]:
        """It blocks, so use it in a plain `def` route."""
        return self.gateway.database.begin()

    async def answer(self, plan: Plan[RequestT], request: RequestT) -> Response:
        """Order a job. 200 with its result in the caller's tier, or 202 with the job if the caller does not wait."""
        job_id, ended, seconds = await run_in_threadpool(self._start, plan, request)
        job = await self._wait(job_id, ended, seconds or 0)
        return self.accepted(job) if seconds is None or job.finished_at is None else self.result(job)

    def result(self, job: JobRow) -> Response:
        return Response(visible_json(self.caller, job), media_type="application/json")

    def file(self, job: JobRow) -> Response:
        result = visible_result(self.caller, job)
        if not isinstance(result, FileResult) or not (path := self.workspace.job_folder(job.id) / result.file).exists():
            raise NotFoundError("This job has no file.")
        return FileResponse(path, filename=result.file)

    def shown(self, job: JobRow) -> Job:
        """With its result if it has succeeded, as even a job that was just accepted may have."""
        result = visible_result(self.caller, job) if job.state == State.SUCCEEDED else None
        return describe(self.settings, self.caller, job, result)

    def accepted(self, job: JobRow) -> Response:
        headers = {"Location": f"{API}/jobs/{job.id}", "Retry-After": "1"}
        return Response(self.shown(job).model_dump_json(), 202, headers, "application/json")

    async def own_job(self, job_id: str) -> JobRow:
        """One of the caller's jobs, to be shown with its result, which is an access to audit."""
        ended = self.gateway.endings.watch(job_id)
        job = await run_in_threadpool(self._load, job_id)
        if job.finished_at is None and (seconds := self._preferred_wait()):
            job = await self._wait(job_id, ended, seconds)
        if job.state == State.SUCCEEDED and job.access["subject"] is not None:
            await run_in_threadpool(self._audit_reading, job)
        return job

    def _start(self, plan: Plan[RequestT], request: RequestT) -> tuple[str, asyncio.Event | None, float | None]:
        """Gives the job's id, an event unless its row should be read at once, and how long to wait for it."""
        idempotency = self._idempotency(request)
        try:
            with self.transaction() as connection:
                if idempotency and (first := first_with_key(connection, self.caller, idempotency)):
                    return self._repeat(connection, first)
                order = plan(connection, self.caller, request)
                seconds = self._wait_for(order.kind.interactive)
                submitted = self._submit(connection, order, idempotency, needs_worker=seconds is not None)
        except IntegrityError:
            if idempotency is None:
                raise
            with self.transaction() as connection:  # The same request, sent twice at once, got there first.
                if first := first_with_key(connection, self.caller, idempotency):
                    return self._repeat(connection, first)
            raise
        ended = self.gateway.endings.watch(submitted.job_id) if submitted.nudges else None
        self.gateway.broker.send(submitted.nudges)
        return submitted.job_id, ended, seconds

    def _repeat(self, connection: Connection, first: JobRow) -> tuple[str, None, float | None]:
        if (subject := first.access["subject"]) is not None:
            record_access(connection, self.caller, first.kind, first.source_id, subject, first.id)
        return first.id, None, self._wait_for(KINDS[first.kind].interactive)

    def _submit(
        self, connection: Connection, order: Order[Any, Any], idempotency: Idempotency | None, needs_worker: bool
    ) -> Submitted:
        queue, refusal = order.kind.queue, None
        if needs_worker and not self.gateway.broker.live_workers(queue):
            refusal = f"No {queue.service} worker is up. Try again, or send `Prefer: respond-async` to queue the job."
        elif store.backlog(connection, queue) >= self.settings.max_queue_depth:
            refusal = f"The {queue} queue is full. Try again shortly."
        columns = {"idempotency_key": idempotency.key, "fingerprint": idempotency.fingerprint} if idempotency else {}
        submitted = submit(connection, self.settings, self.caller, order, **columns)
        if refusal and submitted.nudges:  # A cached result needs no worker.
            raise UnavailableError(refusal)
        SUBMITTED_JOBS.labels(order.kind.name, "false" if submitted.nudges else "true").inc()
        return submitted

    async def _wait(self, job_id: str, ended: asyncio.Event | None, seconds: float) -> JobRow:
        deadline = time.monotonic() + seconds
        while True:
            if ended is None:
                ended = self.gateway.endings.watch(job_id)
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(POLL_SECONDS, deadline - time.monotonic())):
                        await ended.wait()
                ended.clear()
            job = await run_in_threadpool(self._load, job_id)
            if job.finished_at is not None or time.monotonic() >= deadline:
                return job

    def _load(self, job_id: str) -> JobRow:
        with self.gateway.database.connect() as connection:
            return own_job(connection, self.caller, job_id)

    def _audit_reading(self, job: JobRow) -> None:
        with self.transaction() as connection:
            record_access(connection, self.caller, f"read-{job.kind}", job.source_id, job.access["subject"], job.id)

    def _wait_for(self, is_interactive: bool) -> float | None:
        """How long to wait for the job, or None if the caller gets the job rather than its result."""
        if "respond-async" in self._preferences:
            return None
        if (preferred := self._preferred_wait()) is not None:
            return preferred
        return self.settings.wait_seconds if is_interactive else None

    def _preferred_wait(self) -> int | None:
        asked = re.search(r"\bwait\s*=\s*([0-9]{1,9})", self._preferences)
        return min(int(asked[1]), LONGEST_WAIT_SECONDS) if asked else None

    def _idempotency(self, request: BaseModel) -> Idempotency | None:
        key = self.request.headers.get("idempotency-key")
        if not key or self.request.method != "POST":
            return None
        if len(key) > 200:
            raise InvalidRequestError("Idempotency-Key: at most 200 characters.")
        return Idempotency.of(key, self.request.url.path, request)


async def _call(request: Request) -> ApiCall:
    return ApiCall(request)


Call = Annotated[ApiCall, Depends(_call)]
