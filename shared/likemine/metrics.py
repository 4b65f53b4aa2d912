"""Prometheus metrics. A label is always one of a few fixed words, never anything that a caller sent."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram
from prometheus_client.multiprocess import MultiProcessCollector

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)

REQUEST_SECONDS = Histogram(
    "likemine_request_seconds", "Time to answer a request.", ["method", "route", "status"], buckets=_SECONDS
)
SUBMITTED_JOBS = Counter("likemine_submitted_jobs", "Jobs that callers ordered.", ["kind", "cached"])
JOB_SECONDS = Histogram(
    "likemine_job_seconds", "Time that a worker spent on a job.", ["queue", "kind", "outcome"], buckets=_SECONDS
)
JOB_WAIT_SECONDS = Histogram("likemine_job_wait_seconds", "Time in a queue.", ["queue"], buckets=_SECONDS)
RESCUED_JOBS = Counter("likemine_rescued_jobs", "Jobs that were sent again.", ["cause"])


def registry(folder: str | None = None) -> CollectorRegistry:
    """The metrics of all of a supervisor's processes, or of this one if it runs alone."""
    if not (folder := folder or os.environ.get(SHARED_FOLDER)):
        return REGISTRY
    gathered = CollectorRegistry()
    MultiProcessCollector(gathered, folder)  # type: ignore[no-untyped-call]
    return gathered
