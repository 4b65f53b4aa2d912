"""A caller's own jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from likemine.api.jobs import Job, JobPage, JobQuery
from likemine.api.ops import WhoAmI
from likemine.db.tables import jobs
from likemine.jobs import store
from likemine.jobs.reading import describe, may_read, own_job, page_of_jobs
from likemine_gateway.calls import Call
from likemine_gateway.routing import JobId, job_route, route

router = APIRouter(tags=["Jobs"])


@router.get("/me", **route())
async def who_am_i(call: Call) -> WhoAmI:
    """The caller behind this key, and what it may do."""
    caller = call.caller
    source_ids = None if caller.source_ids is None else sorted(caller.source_ids)
    permissions = sorted(caller.permissions)
    return WhoAmI(name=caller.name, permissions=permissions, source_ids=source_ids, restricted=caller.is_restricted)


@router.get("/jobs", **route())
def list_jobs(query: Annotated[JobQuery, Query()], call: Call) -> JobPage:
    """The caller's jobs, newest first, without their results."""
    with call.transaction() as connection:
        rows, cursor = page_of_jobs(connection, query, jobs.c.caller == call.caller.name)
    shown = [describe(call.settings, call.caller, row) for row in rows if may_read(call.caller, row)]
    return JobPage(jobs=shown, next_cursor=cursor)


@router.get("/jobs/{job_id}", **route())
async def get_job(job_id: JobId, call: Call, response: Response) -> Job:
    """A job, with its result once it has succeeded. With `Prefer: wait=N` the answer waits for the job's end."""
    job = await call.own_job(job_id)
    if job.finished_at is None:
        response.headers["Retry-After"] = "1"
    return call.shown(job)


@router.get("/jobs/{job_id}/file", response_class=FileResponse, **job_route("*/*"))
async def get_job_file(job_id: JobId, call: Call) -> Response:
    """Download the file that a job made."""
    job = await call.own_job(job_id)
    return call.file(job) if job.finished_at else call.accepted(job)


@router.delete("/jobs/{job_id}", **route())
def cancel_job(job_id: JobId, call: Call) -> Job:
    """Cancel a job. One that has already ended is left as it is."""
    with call.transaction() as connection:
        own_job(connection, call.caller, job_id)
        store.cancel(connection, job_id)
        job = own_job(connection, call.caller, job_id)
    call.gateway.broker.announce_end(job_id)
    return describe(call.settings, call.caller, job)
