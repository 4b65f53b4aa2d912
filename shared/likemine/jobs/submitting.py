"""Turns an order into a job row: a new one, a copy of a cached one, or the first with its idempotency key."""

import hashlib
from datetime import timedelta
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, select

from likemine.access import Caller
from likemine.audit import record_access
from likemine.db.tables import jobs, now
from likemine.errors import InvalidRequestError
from likemine.jobs import store
from likemine.jobs.kinds import Order
from likemine.jobs.store import JobRow, Nudge, State
from likemine.settings import Settings

_CACHED = (
    select(jobs.c.result)
    .where(
        jobs.c.cache_key == bindparam("key"), jobs.c.state == State.SUCCEEDED, jobs.c.finished_at > bindparam("since")
    )
    .limit(1)
)


class Idempotency(NamedTuple):
    key: str
    fingerprint: str

    @classmethod
    def of(cls, key: str, kind: str, request: BaseModel) -> "Idempotency":
        """The request is compared as it was sent: by the time it is repeated, it may resolve to another snapshot."""
        return cls(key, _digest(kind, request.model_dump_json()))


class Submitted(NamedTuple):
    job_id: str
    nudges: list[Nudge]  # Empty when the cache gave the result.


def submit(
    connection: Connection, settings: Settings, caller: Caller, order: Order[Any, Any], **columns: Any
) -> Submitted:
    """Add the job and its audit row. The caller of this sends the nudges after it commits."""
    access = order.access
    caller.require(*access.permissions)
    source_id = access.source_ids[0] if access.source_ids else None
    row = store.new_row(order.kind, order.task, caller=caller.name, source_id=source_id, access=access.model_dump())
    if order.kind.cached and settings.cache_seconds:
        key = _digest(row["kind"], row["task"])
        result = connection.scalar(_CACHED, {"key": key, "since": now() - timedelta(seconds=settings.cache_seconds)})
        # A copy gets no cache key, or a popular result would never grow old.
        copy = {"state": State.SUCCEEDED, "result": result, "cached": True, "progress": 1.0, "finished_at": now()}
        row |= {"cache_key": key} if result is None else copy
    nudges = store.add(connection, [row | columns])
    if access.subject is not None:
        record_access(connection, caller, order.kind.name, source_id, access.subject, row["id"])
    return Submitted(row["id"], nudges)


def first_with_key(connection: Connection, caller: Caller, idempotency: Idempotency) -> JobRow | None:
    query = select(jobs).where(jobs.c.caller == caller.name, jobs.c.idempotency_key == idempotency.key)
    job = connection.execute(query).first()
    if job is not None and job.fingerprint != idempotency.fingerprint:
        raise InvalidRequestError("This Idempotency-Key was used for a different request.")
    return job


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()
