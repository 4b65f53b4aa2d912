"""Runs jobs in the calling process, with no Redis. They get the same rows, cache and audit as queued ones."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from likemine.access import OPERATOR
from likemine.jobs import store
from likemine.jobs.kinds import JobKind, Order, ResultT, TaskT
from likemine.jobs.reading import result_of
from likemine.jobs.retention import remove_abandoned_files, remove_expired
from likemine.jobs.running import FindHandler, RunningJob, repeating
from likemine.jobs.store import JobRow, LeaseLost
from likemine.jobs.submitting import submit
from likemine.workspace import Workspace

MOST_THREADS = 3  # Each step may hold hundreds of megabytes.

ShowProgress = Callable[[float, str | None], None]


def _show_nothing(progress: float, stage: str | None) -> None:
    pass


class InlineRunner:
    def __init__(self, workspace: Workspace, find_handler: FindHandler) -> None:
        self.workspace = workspace
        self.find_handler = find_handler
        # With its attempts used up, a job whose command was killed fails instead of moving to a worker.
        self.columns = {"attempts": workspace.settings.max_attempts - 1}

    def run(self, order: Order[Any, ResultT], show: ShowProgress = _show_nothing) -> ResultT:
        with self.workspace.database.begin() as connection:
            job_id = submit(connection, self.workspace.settings, OPERATOR, order, **self.columns).job_id
            claimed = store.claim(connection, job_id, self.workspace.settings.lease_seconds)
        if claimed is not None:
            self.run_claimed(claimed, show)
        result = self.result(job_id, order.kind)
        if not order.kind.interactive:  # With no gateway, nothing else would.
            remove_expired(self.workspace)
        return result

    def result(self, job_id: str, kind: JobKind[Any, ResultT]) -> ResultT:
        with self.workspace.database.connect() as connection:
            row = store.load(connection, job_id)
        assert row is not None
        return result_of(row, kind)

    def run_claimed(self, row: JobRow, show: ShowProgress) -> None:
        job = _InlineJob(self, row, show)
        try:
            with repeating(job.keep_lease, self.workspace.settings.lease_seconds / 4):
                job.run(self.find_handler)
        except (KeyboardInterrupt, LeaseLost):
            with self.workspace.database.begin() as connection:
                store.cancel(connection, row.id)
            remove_abandoned_files(self.workspace)
            raise


class _InlineJob(RunningJob):
    """Children are plain calls, and share this job's row."""

    def __init__(self, runner: InlineRunner, row: JobRow, show: ShowProgress) -> None:
        super().__init__(runner.workspace, row)
        self._runner = runner
        self._show = show
        self._progress = 0.0
        self._stage: str | None = None

    def report(self, progress: float, stage: str | None = None) -> None:
        super().report(progress, stage)
        self._progress, self._stage = progress, stage
        self._show(progress, stage)

    def gather(
        self, kind: JobKind[TaskT, ResultT], tasks: Sequence[TaskT], share: float = 0, timeout: float | None = None
    ) -> list[ResultT]:
        handler = self._runner.find_handler(kind.queue, kind.name)

        def run(task: TaskT) -> ResultT:
            return kind.result.model_validate(handler(task, _InlineJob(self._runner, self.row, _show_nothing)))

        results = []
        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
        try:
            for result in threads.map(run, tasks) if kind.threaded else map(run, tasks):
                results.append(result)
                self.report(self._progress + share / len(tasks), self._stage)
        finally:
            threads.shutdown(cancel_futures=True)
        return results

    def start(self, kind: JobKind[TaskT, Any], task: TaskT) -> str:
        row: dict[str, Any] = self._follower_row(kind, task) | self._runner.columns
        with self.transaction() as connection:
            store.add(connection, [row])
            claimed = store.claim(connection, row["id"], self.workspace.settings.lease_seconds)
        assert claimed is not None
        self._runner.run_claimed(claimed, self._show)
        return str(claimed.id)

    def is_served(self, kind: JobKind[Any, Any]) -> bool:
        return True
