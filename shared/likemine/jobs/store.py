"""A job's life as changes to its row.

    queued ⇄ running → succeeded, failed or cancelled
       ↖      ↓
        waiting (for its children)

Each change is one guarded UPDATE, so processes that race agree on a winner. A function that makes jobs runnable
returns their nudges, to be sent once the transaction has committed.
"""

import uuid
from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, insert, select, update

from likemine.db.tables import jobs, now
from likemine.errors import ConflictError, JobCancelledError, LikemineError
from likemine.jobs.kinds import JobKind, Task, TaskT
from likemine.logs import request_id

JobRow = Row[*tuple[Any, ...]]


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Nudge(NamedTuple):
    job_id: str
    queue: str
    parent_id: str | None = None


class LeaseLost(BaseException):
    """The job was cancelled or has passed to another worker. Not an Exception, so that no handler catches it."""


IS_OPEN = jobs.c.finished_at.is_(None)
_THIS = jobs.c.id == bindparam("job_id")
_NUDGE = (jobs.c.id, jobs.c.queue, jobs.c.parent_id)
_INSERT = insert(jobs)
_LOAD = select(jobs).where(_THIS)
_BACKLOG = select(func.count()).where(IS_OPEN, jobs.c.queue == bindparam("queue"), jobs.c.parent_id.is_(None))
_CLAIM = update(jobs).where(_THIS, jobs.c.state == State.QUEUED).values(attempts=jobs.c.attempts + 1).returning(jobs)
_UPDATE_HELD = update(jobs).where(_THIS, jobs.c.lease == bindparam("held_lease"))


def new_row(kind: JobKind[TaskT, Any], task: Task, **columns: Any) -> dict[str, Any]:
    return (
        {
            "id": uuid.uuid4().hex,
            "kind": kind.name,
            "queue": kind.queue,
            "state": State.QUEUED,
            "request_id": request_id.get(),
            "task": task.model_dump_json(),
        }
        | dict.fromkeys(["created_at", "queued_at", "sent_at"], now())
        | columns
    )


def add(connection: Connection, rows: Sequence[dict[str, Any]]) -> list[Nudge]:
    connection.execute(_INSERT, rows)
    return [Nudge(row["id"], row["queue"], row.get("parent_id")) for row in rows if row["state"] == State.QUEUED]


def load(connection: Connection, job_id: str) -> JobRow | None:
    return connection.execute(_LOAD, {"job_id": job_id}).first()


def backlog(connection: Connection, queue: str) -> int:
    """The unfinished jobs that callers have put on a queue."""
    return connection.scalar(_BACKLOG, {"queue": queue}) or 0


def children(connection: Connection, job_id: str, step: str) -> Sequence[JobRow]:
    query = select(jobs).where(jobs.c.parent_id == job_id, jobs.c.step == step).order_by(jobs.c.position)
    return connection.execute(query).all()


def claim(connection: Connection, job_id: str, seconds: float) -> JobRow | None:
    """Take the lease on a queued job. A doubled or outdated message gets None."""
    lease = {"lease": uuid.uuid4().hex, "lease_until": now() + timedelta(seconds=seconds)}
    return connection.execute(_CLAIM, {"job_id": job_id, "state": State.RUNNING, "started_at": now(), **lease}).first()


def update_held(connection: Connection, job: JobRow, **columns: Any) -> None:
    """Change a job, provided that its lease is still this worker's."""
    if not connection.execute(_UPDATE_HELD, {"job_id": job.id, "held_lease": job.lease, **columns}).rowcount:
        raise LeaseLost


def suspend(connection: Connection, job: JobRow) -> None:
    """Let go of a job until its children end. Attempts count crashes, so a job that got this far starts afresh."""
    update_held(connection, job, state=State.WAITING, lease=None, attempts=0)


def succeed(connection: Connection, job: JobRow, result: str, cacheable: bool) -> list[Nudge]:
    columns = {} if cacheable else {"cache_key": None}
    update_held(connection, job, **_ending(State.SUCCEEDED), result=result, progress=1.0, **columns)
    return _wake_parent(connection, job, failed=False)


def fail(connection: Connection, job: JobRow, error: LikemineError) -> list[Nudge]:
    update_held(connection, job, **_failure(error))
    return _wake_parent(connection, job, failed=True)


def end(connection: Connection, error: LikemineError, *where: ColumnElement[bool]) -> list[Nudge]:
    """End open jobs and their descendants from outside, whoever holds them."""
    return [nudge for job in _end(connection, error, *where) for nudge in _wake_parent(connection, job, failed=True)]


def cancel(connection: Connection, job_id: str) -> list[Nudge]:
    return end(connection, JobCancelledError("The job was cancelled."), jobs.c.id == job_id)


def retry(connection: Connection, job_id: str) -> list[Nudge]:
    """Run a failed or cancelled job again from its start."""
    ended_badly = jobs.c.state.in_([State.FAILED, State.CANCELLED])
    afresh = dict.fromkeys(["finished_at", "started_at", "deadline", "error_code", "error_message", "stage"])
    nudges = requeue(
        connection, jobs.c.id == job_id, jobs.c.parent_id.is_(None), ended_badly, attempts=0, progress=0, **afresh
    )
    if not nudges:
        raise ConflictError("Only a failed or cancelled job that is not part of another can be retried.")
    connection.execute(update(jobs).where(jobs.c.parent_id == job_id).values(step=None))
    return nudges


def requeue(connection: Connection, *where: ColumnElement[bool], **columns: Any) -> list[Nudge]:
    change = (
        update(jobs).where(*where).values(state=State.QUEUED, lease=None, queued_at=now(), sent_at=now(), **columns)
    )
    return [Nudge(*row) for row in connection.execute(change.returning(*_NUDGE))]


def resend(connection: Connection, *where: ColumnElement[bool]) -> list[Nudge]:
    change = update(jobs).where(IS_OPEN, jobs.c.state == State.QUEUED, *where).values(sent_at=now())
    return [Nudge(*row) for row in connection.execute(change.returning(*_NUDGE))]


def error_of(job: JobRow) -> LikemineError:
    return LikemineError.revive(job.error_code, job.error_message)


def _ending(state: State) -> dict[str, Any]:
    return {"state": state, "finished_at": now(), "lease": None, "stage": None}


def _failure(error: LikemineError) -> dict[str, Any]:
    state = State.CANCELLED if isinstance(error, JobCancelledError) else State.FAILED
    return _ending(state) | {"error_code": error.code, "error_message": str(error).replace("\0", "")}


def _end(connection: Connection, error: LikemineError, *where: ColumnElement[bool]) -> Sequence[JobRow]:
    change = update(jobs).where(IS_OPEN, *where).values(_failure(error))
    ended = connection.execute(change.returning(jobs.c.id, jobs.c.parent_id, jobs.c.share)).all()
    for job in ended:
        _end_children(connection, job.id)
    return ended


def _end_children(connection: Connection, job_id: str) -> None:
    _end(connection, JobCancelledError("The job that this is part of has ended."), jobs.c.parent_id == job_id)


def _wake_parent(connection: Connection, child: JobRow, failed: bool) -> list[Nudge]:
    if child.parent_id is None:
        return []
    is_parent = (jobs.c.id == child.parent_id, jobs.c.state == State.WAITING)
    # This locks the parent, so of two children that end together, the second sees the first.
    connection.execute(update(jobs).where(*is_parent).values(progress=jobs.c.progress + child.share))
    if failed:
        _end_children(connection, child.parent_id)
    elif connection.scalar(select(jobs.c.id).where(jobs.c.parent_id == child.parent_id, IS_OPEN).limit(1)):
        return []
    return requeue(connection, *is_parent)
