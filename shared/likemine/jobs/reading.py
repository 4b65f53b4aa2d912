"""Finished and unfinished jobs, as their callers may see them."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, or_, select, tuple_

from likemine.access import Caller
from likemine.api.common import Response, Result
from likemine.api.jobs import Job, JobError, JobQuery, JobStatus
from likemine.db.tables import jobs
from likemine.errors import ForbiddenError, LikemineError, NotFoundError, SourceError
from likemine.jobs import store
from likemine.jobs.kinds import KINDS, Access, JobKind, ResultT
from likemine.jobs.store import JobRow, State
from likemine.settings import Settings

_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)
_LISTED = [column for column in jobs.c if column.name not in ("task", "result")]
_BETWEEN_STEPS = and_(jobs.c.state == State.QUEUED, jobs.c.started_at.is_not(None), jobs.c.attempts == 0)
_WITH_STATUS = {
    "queued": and_(store.IS_OPEN, jobs.c.state == State.QUEUED, ~_BETWEEN_STEPS),
    "running": and_(store.IS_OPEN, or_(jobs.c.state != State.QUEUED, _BETWEEN_STEPS)),
}


def own_job(connection: Connection, caller: Caller, job_id: str) -> JobRow:
    """Another caller's job looks like no job at all."""
    job = store.load(connection, job_id)
    if job is None or job.caller != caller.name or job.parent_id is not None:
        raise NotFoundError("There is no such job. A finished job is removed when it expires.")
    check_access(caller, job)
    return job


def page_of_jobs(
    connection: Connection, query: JobQuery, *where: ColumnElement[bool]
) -> tuple[Sequence[JobRow], str | None]:
    """Jobs that are not part of another, newest first, and the cursor of the next page."""
    found = select(*_LISTED).where(jobs.c.parent_id.is_(None), *where)
    if query.status:
        found = found.where(_WITH_STATUS.get(query.status, jobs.c.state == query.status))
    if query.kind:
        found = found.where(jobs.c.kind == query.kind)
    if query.cursor:
        microseconds, _, job_id = query.cursor.partition("_")
        found = found.where(tuple_(jobs.c.created_at, jobs.c.id) < (_EPOCH + int(microseconds) * _MICROSECOND, job_id))
    rows = connection.execute(found.order_by(jobs.c.created_at.desc(), jobs.c.id.desc()).limit(query.limit + 1)).all()
    if len(rows) <= query.limit:
        return rows, None
    last = rows[query.limit - 1]
    return rows[: query.limit], f"{(last.created_at - _EPOCH) // _MICROSECOND}_{last.id}"


def check_access(caller: Caller, job: JobRow) -> None:
    """A caller outlives its keys, and the one it uses now may allow less than the one that made the job."""
    access = Access(**job.access)
    caller.require(*access.permissions, reason="This job")
    if not all(caller.may_use(source_id) for source_id in access.source_ids):
        raise ForbiddenError("This key may not use the job's source.")


def may_read(caller: Caller, job: JobRow) -> bool:
    access = Access(**job.access)
    return caller.permissions.issuperset(access.permissions) and all(map(caller.may_use, access.source_ids))


def result_of(job: JobRow, kind: JobKind[Any, ResultT]) -> ResultT:
    """A finished job's whole result, or its error raised."""
    if job.state != State.SUCCEEDED:
        raise store.error_of(job)
    return kind.result.model_validate_json(job.result).stamped(job.id, job.cached)


def visible_result(caller: Caller, job: JobRow) -> Response:
    """A finished job's result in the caller's tier, or its error raised."""
    if job.state != State.SUCCEEDED:
        raise visible_error(caller, job)
    result: Result = result_of(job, KINDS[job.kind])
    return result.restricted() if caller.is_restricted and not job.access["public"] else result


def visible_json(caller: Caller, job: JobRow) -> str:
    """`visible_result` as JSON. A job's own whole result is stored just as it is sent."""
    if job.state == State.SUCCEEDED and not job.cached and (job.access["public"] or not caller.is_restricted):
        return str(job.result)
    return visible_result(caller, job).model_dump_json()


def visible_error(caller: Caller, job: JobRow) -> LikemineError:
    error = store.error_of(job)
    if caller.is_restricted and isinstance(error, SourceError):
        return SourceError("The source could not be read or written. The details quote data, and need profiles.view.")
    return error


def status_of(job: JobRow) -> JobStatus:
    between_steps = job.state == State.QUEUED and job.started_at is not None and job.attempts == 0
    return "running" if job.state == State.WAITING or between_steps else job.state


def describe(settings: Settings, caller: Caller, job: JobRow, result: Response | None = None) -> Job:
    return Job(
        id=job.id,
        kind=job.kind,
        status=status_of(job),
        progress=min(round(job.progress, 4), 1),
        stage=job.stage,
        source_id=job.source_id,
        result=result and result.model_dump(mode="json"),
        error=job.error_code and JobError(code=job.error_code, message=str(visible_error(caller, job))),
        attempts=job.attempts,
        created_at=job.created_at,
        started_at=job.started_at,
        finished_at=job.finished_at,
        expires_at=job.finished_at and job.finished_at + timedelta(hours=settings.job_retention_hours),
    )
