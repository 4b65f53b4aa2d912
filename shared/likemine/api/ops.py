"""What operators see. None of it is patient data."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from likemine.api.common import Response
from likemine.api.jobs import JobStatus

Health = Literal["up", "degraded", "down"]


class ServiceHealth(Response):
    name: str = Field(examples=["gateway", "database", "redis", "extraction", "embedding", "scoring", "cohort"])
    status: Health = Field(description="A service is degraded when only some of its queues have a worker.")
    workers: int | None = Field(None, description="Live worker processes.")


class Readiness(Response):
    status: Health = Field(description="Down if searches cannot be answered; degraded if anything else cannot.")
    services: list[ServiceHealth]


class QueueLoad(Response):
    name: str
    service: str
    workers: int
    queued: int
    running: int
    oldest_wait_seconds: float | None


class Freshness(Response):
    source_id: int
    name: str
    feature_set: str
    computed_at: datetime | None
    stale: bool
    vectors: str = Field(description="missing, queued, running, ready or failed.")


class Overview(Readiness):
    queues: list[QueueLoad]
    sources: list[Freshness]


class Interval(Response):
    """The callers' jobs that ended in one interval. Latency is from submission to end, of searches that succeeded."""

    start: datetime
    jobs: int
    failed: int
    searches: int
    cache_hits: int
    median_ms: float | None
    p95_ms: float | None


class Activity(Response):
    interval_seconds: int
    intervals: list[Interval] = Field(description="Oldest first, with no gaps.")


class OpsJob(Response):
    """A job without its request, its result or its error's message, all of which may quote patient data."""

    id: str
    kind: str
    queue: str
    caller: str
    status: JobStatus
    progress: float
    stage: str | None
    source_id: int | None
    cached: bool
    attempts: int
    error_code: str | None
    request_id: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class OpsJobPage(Response):
    jobs: list[OpsJob]
    next_cursor: str | None


class WhoAmI(Response):
    name: str
    permissions: list[str]
    source_ids: list[int] | None = Field(description="Null for every source.")
    restricted: bool
