"""Throughput and latency over time, read off the jobs, so that every gateway tells the same story."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

import numpy as np
from sqlalchemy import Engine, select

from likemine.api.ops import Activity, Interval
from likemine.db.tables import jobs, now
from likemine.jobs.store import State
from likemine.work.search import SEARCH

INTERVALS = 60
SETTLING_SECONDS = 5  # A job's end is stored a moment after the time that it states.


def activity(database: Engine, minutes: int) -> Activity:
    seconds, present = minutes * 60 // INTERVALS, now().timestamp()
    last = int(present // seconds) * seconds
    starts = range(last - (INTERVALS - 1) * seconds, last + 1, seconds)
    intervals = [
        (_settled if start + seconds + SETTLING_SECONDS < present else _interval)(database, start, seconds)
        for start in starts
    ]
    return Activity(interval_seconds=seconds, intervals=intervals)


def _interval(database: Engine, start: int, seconds: int) -> Interval:
    since = datetime.fromtimestamp(start, UTC)
    query = select(jobs.c.kind, jobs.c.state, jobs.c.cached, jobs.c.created_at, jobs.c.finished_at).where(
        jobs.c.finished_at >= since, jobs.c.finished_at < since + timedelta(seconds=seconds), jobs.c.parent_id.is_(None)
    )
    with database.connect() as connection:
        ended = connection.execute(query).all()
    searches = [job for job in ended if job.kind == SEARCH.name and job.state == State.SUCCEEDED]
    milliseconds = [(job.finished_at - job.created_at).total_seconds() * 1000 for job in searches]
    median, p95 = np.percentile(milliseconds, [50, 95]).round(1).tolist() if searches else (None, None)
    return Interval(
        start=since,
        jobs=len(ended),
        failed=sum(job.state == State.FAILED for job in ended),
        searches=len(searches),
        cache_hits=sum(job.cached for job in searches),
        median_ms=median,
        p95_ms=p95,
    )


# A dashboard asks every few seconds, and the past does not change.
_settled = lru_cache(10 * INTERVALS)(_interval)
