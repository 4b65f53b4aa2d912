"""A Celery worker process that serves one queue, a job at a time."""

import gc
import logging
import os
import signal
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from celery.app.trace import setup_worker_optimizations
from celery.worker import state as celery_state
from redis import RedisError

from likemine.db.tables import now
from likemine.errors import JobCancelledError
from likemine.jobs import store
from likemine.jobs.broker import HEARTBEAT_SECONDS, RUN_JOB, Broker, worker_name
from likemine.jobs.kinds import JobKind, Queue, ResultT, TaskT
from likemine.jobs.reading import result_of
from likemine.jobs.running import FindHandler, RunningJob, repeating
from likemine.jobs.store import JobRow, LeaseLost, State
from likemine.logs import request_id
from likemine.metrics import JOB_SECONDS, JOB_WAIT_SECONDS
from likemine.workspace import Workspace

logger = logging.getLogger(__name__)


class Suspended(BaseException):
    """The job waits for its children, and frees its worker, which may be the one that they need."""


class Worker:
    def __init__(self, workspace: Workspace, queue: Queue, find_handler: FindHandler) -> None:
        self.workspace = workspace
        self.queue = queue
        self.find_handler = find_handler
        self.broker = Broker(workspace.settings)
        self.name = worker_name(queue, os.getpid())
        self._current: RunningJob | None = None

    def serve(self) -> None:
        def run_job(job_id: str) -> None:
            self.run_job(job_id)

        celery = self.broker.celery
        celery.task(name=RUN_JOB, shared=False)(run_job)
        setup_worker_optimizations(celery, self.name)
        # Unlike `celery.Worker`, this leaves logging and signals alone.
        worker = celery.WorkController(
            hostname=self.name,
            queues=[str(self.queue)],
            pool="solo",
            concurrency=1,
            ready_callback=lambda _: self.beat(),
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        signal.signal(signal.SIGTERM, self._stop)
        gc.freeze()  # A full collection over all that was imported would stall a search.
        with repeating(self.beat, HEARTBEAT_SECONDS), repeating(self.keep_lease, self._lease_seconds / 4):
            worker.start()
        with suppress(RedisError):  # Without Redis, nobody takes this worker for alive.
            self.broker.sign_off(self.queue, self.name)

    def _stop(self, *_: object) -> None:
        """End after the present job."""
        celery_state.should_stop = 0

    def beat(self) -> None:
        self.broker.beat(self.queue, self.name)

    def keep_lease(self) -> None:
        if job := self._current:
            job.keep_lease()

    def run_job(self, job_id: str) -> None:
        try:
            with self.workspace.database.begin() as connection:
                row = store.claim(connection, job_id, self._lease_seconds)
            if row is not None:
                self._run_claimed(row)
        except Exception:  # Celery would log the error's message. The sweep sends the job again.
            logger.exception("could not record a job's state", extra={"fields": {"job_id": job_id}})
        finally:
            self._current = None
            request_id.set(None)

    def _run_claimed(self, row: JobRow) -> None:
        started = time.perf_counter()
        request_id.set(row.request_id)
        self._current = job = _QueuedJob(self, row)
        try:
            nudges = job.run(self.find_handler)
            self.broker.announce_end(row.id)
            self.broker.send(nudges)
            outcome = job.outcome
        except Suspended:
            outcome = "waiting"
        except LeaseLost:
            outcome = "lease-lost"  # It was cancelled, or has passed to another worker.
        seconds = time.perf_counter() - started
        JOB_WAIT_SECONDS.labels(self.queue).observe((row.started_at - row.queued_at).total_seconds())
        JOB_SECONDS.labels(self.queue, row.kind, outcome).observe(seconds)
        fields = {"job_id": row.id, "kind": row.kind, "outcome": outcome, "seconds": round(seconds, 4)}
        logger.info("job", extra={"fields": fields})

    @property
    def _lease_seconds(self) -> float:
        return self.workspace.settings.lease_seconds


class _QueuedJob(RunningJob):
    def __init__(self, worker: Worker, row: JobRow) -> None:
        super().__init__(worker.workspace, row)
        self._broker = worker.broker
        self._steps_taken = Counter[str]()

    def report(self, progress: float, stage: str | None = None) -> None:
        # A resumed handler repeats its earlier reports, which must not take the bar backwards.
        super().report(max(progress, self.row.progress), stage)

    def gather(
        self, kind: JobKind[TaskT, ResultT], tasks: Sequence[TaskT], share: float = 0, timeout: float | None = None
    ) -> list[ResultT]:
        self._steps_taken[kind.name] += 1
        step = f"{kind.name} {self._steps_taken[kind.name]}"
        with self.workspace.database.connect() as connection:
            children = store.children(connection, self.id, step)
        if children or not tasks:
            # One child's failure cancels the others, and is the error to report.
            if failed := [child for child in children if child.state != State.SUCCEEDED]:
                raise store.error_of(min(failed, key=lambda child: child.error_code == JobCancelledError.code))
            return [result_of(child, kind) for child in children]

        deadline = None if timeout is None else now() + timedelta(seconds=timeout)
        columns = {"parent_id": self.id, "step": step, "share": share / len(tasks), "deadline": deadline}
        rows = [self._related_row(kind, task, position=position, **columns) for position, task in enumerate(tasks)]
        with self.workspace.database.begin() as connection:
            store.suspend(connection, self.row)
            nudges = store.add(connection, rows)
        self._broker.send(nudges)
        raise Suspended

    def start(self, kind: JobKind[TaskT, Any], task: TaskT) -> str:
        row = self._follower_row(kind, task)
        with self.transaction() as connection:
            nudges = [] if store.load(connection, row["id"]) else store.add(connection, [row])
        self._broker.send(nudges)
        return str(row["id"])

    def is_served(self, kind: JobKind[Any, Any]) -> bool:
        return bool(self._broker.live_workers(kind.queue))
