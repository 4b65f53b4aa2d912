"""What operators and their probes see. None of it is patient data."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import Connection, or_

from likemine.access import Caller, Permission
from likemine.api.jobs import JobQuery
from likemine.api.ops import Activity, OpsJob, OpsJobPage, Overview, Readiness
from likemine.audit import record_access
from likemine.db.tables import jobs
from likemine.errors import NotFoundError
from likemine.jobs import store
from likemine.jobs.reading import page_of_jobs, status_of
from likemine.jobs.store import JobRow
from likemine.metrics import registry
from likemine_gateway.activity import activity
from likemine_gateway.calls import Call
from likemine_gateway.gauges import Gauges
from likemine_gateway.health import count_workers, freshness, queue_loads, readiness
from likemine_gateway.routing import JobId, route

router = APIRouter(prefix="/ops", tags=["Operations"])
open_router = APIRouter(tags=["Probes"])


@open_router.get("/healthz")
async def liveness() -> dict[Literal["status"], Literal["up"]]:
    """Whether this gateway's process answers."""
    return {"status": "up"}


@open_router.get("/readyz", responses={503: {"model": Readiness, "description": "Searches cannot be answered."}})
def get_readiness(request: Request, response: Response) -> Readiness:
    """Whether searches can be answered. Without an embedding, extraction or cohort worker it is only degraded."""
    gateway = request.app.state.gateway
    found = readiness(gateway, count_workers(gateway))
    response.status_code = 503 if found.status == "down" else 200
    return found


@open_router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """Prometheus metrics."""
    text = generate_latest(registry()) + generate_latest(Gauges(request.app.state.gateway))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


@router.get("/overview", **route(Permission.VIEW_OPS))
def overview(call: Call) -> Overview:
    """Each service's health, each queue's load and each source's freshness."""
    workers = count_workers(call.gateway)
    with call.transaction() as connection:
        queues, sources = queue_loads(connection, workers), freshness(connection, call.settings, call.caller)
    return Overview(**dict(readiness(call.gateway, workers)), queues=queues, sources=sources)


@router.get("/activity", **route(Permission.VIEW_OPS))
def get_activity(call: Call, minutes: Annotated[int, Query(ge=1, le=1440)] = 60) -> Activity:
    """Throughput, latency and cache hits over the last minutes, in 60 intervals."""
    return activity(call.gateway.database, minutes)


@router.get("/jobs", **route(Permission.VIEW_OPS))
def list_all_jobs(query: Annotated[JobQuery, Query()], call: Call) -> OpsJobPage:
    """Every caller's jobs, newest first."""
    allowed = call.caller.source_ids
    where = [] if allowed is None else [or_(jobs.c.source_id.is_(None), jobs.c.source_id.in_(allowed))]
    with call.transaction() as connection:
        rows, cursor = page_of_jobs(connection, query, *where)
    return OpsJobPage(jobs=[*map(_describe, rows)], next_cursor=cursor)


@router.post("/jobs/{job_id}/retry", **route(Permission.MANAGE_OPS))
def retry_job(job_id: JobId, call: Call) -> OpsJob:
    """Run a failed or cancelled job again, for the caller who made it."""
    with call.transaction() as connection:
        record_access(
            connection, call.caller, "retry-job", _find(connection, call.caller, job_id).source_id, {}, job_id
        )
        nudges = store.retry(connection, job_id)
        job = _find(connection, call.caller, job_id)
    call.gateway.broker.send(nudges)
    return _describe(job)


@router.post("/jobs/{job_id}/cancel", **route(Permission.MANAGE_OPS))
def cancel_any_job(job_id: JobId, call: Call) -> OpsJob:
    """Cancel any caller's job. One that has already ended is left as it is."""
    with call.transaction() as connection:
        record_access(
            connection, call.caller, "cancel-job", _find(connection, call.caller, job_id).source_id, {}, job_id
        )
        store.cancel(connection, job_id)
        job = _find(connection, call.caller, job_id)
    call.gateway.broker.announce_end(job_id)
    return _describe(job)


def _find(connection: Connection, caller: Caller, job_id: str) -> JobRow:
    job = store.load(connection, job_id)
    if job is None or job.parent_id is not None or not (job.source_id is None or caller.may_use(job.source_id)):
        raise NotFoundError("There is no such job.")
    return job


def _describe(job: JobRow) -> OpsJob:
    return OpsJob(**job._asdict() | {"status": status_of(job), "progress": min(job.progress, 1)})
