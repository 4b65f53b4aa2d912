"""A Celery worker process that serves one queue, a job at a time."""

import logging
import os
import socket
import time
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from celery.signals import setup_logging, worker_ready

from likemine.db.tables import now
from likemine.errors import JobCancelledError
from likemine.jobs import store
from likemine.jobs.broker import HEARTBEAT_SECONDS, RUN_JOB, Broker
from likemine.jobs.kinds import JobKind, Queue, ResultT, TaskT
from likemine.jobs.reading import result_of
from likemine.jobs.running import FindHandler, RunningJob, repeating
from likemine.jobs.store import JobRow, LeaseLost, State
from likemine.logs import request_id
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
        self.name = f"{queue}@{socket.gethostname()}-{os.getpid()}"
        self._current: RunningJob | None = None

    def serve(self) -> None:
        celery = self.broker.celery
        celery.task(name=RUN_JOB)(lambda job_id: self.run_job(job_id))
        setup_logging.connect(lambda **_: None, weak=False)  # With a receiver, Celery leaves logging as it is.
        worker_ready.connect(lambda **_: self.beat(), weak=False)
        options = dict.fromkeys(["without_gossip", "without_mingle", "without_heartbeat", "quiet"], True)
        worker = celery.Worker(hostname=self.name, queues=[str(self.queue)], pool="solo", concurrency=1, **options)
        with repeating(self.beat, HEARTBEAT_SECONDS), repeating(self.keep_lease, self._lease_seconds / 4):
            worker.start()
        self.broker.sign_off(self.queue, self.name)

    def beat(self) -> None:
        self.broker.beat(self.queue, self.name)

    def keep_lease(self) -> None:
        if job := self._current:
            job.keep_lease()

    def run_job(self, job_id: str) -> None:
        started = time.perf_counter()
        with self.workspace.database.begin() as connection:
            row = store.claim(connection, job_id, self._lease_seconds)
        if row is None:
            return
        request_id.set(row.request_id)
        self._current = _QueuedJob(self, row)
        try:
            self.broker.send(self._current.run(self.find_handler))
            self.broker.announce_end(job_id)
            outcome = "job ended"
        except Suspended:
            outcome = "job waits for its children"
        except LeaseLost:
            outcome = "job was cancelled or has passed to another worker"
        finally:
            self._current = None
        seconds = round(time.perf_counter() - started, 4)
        logger.info(outcome, extra={"fields": {"job_id": job_id, "kind": row.kind, "seconds": seconds}})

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
        return self._broker.live_workers(kind.queue) > 0
