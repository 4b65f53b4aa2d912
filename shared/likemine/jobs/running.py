"""What a handler can do with the job that it runs, and how its end is recorded."""

import logging
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVarTuple

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from likemine.api.common import Result
from likemine.db.tables import now
from likemine.errors import LikemineError, UnavailableError
from likemine.jobs import store
from likemine.jobs.kinds import KINDS, JobKind, ResultT, TaskT
from likemine.jobs.store import JobRow, LeaseLost, Nudge
from likemine.workspace import Workspace

logger = logging.getLogger(__name__)

Arguments = TypeVarTuple("Arguments")
Handler = Callable[[Any, "RunningJob"], Result]
FindHandler = Callable[[str, str], Handler]  # By queue and kind.


class RunningJob(ABC):
    """A handler may run more than once: after a crash, and from its start after each `gather` or `call`.

    So it does nothing slow before those, and makes its lasting changes last, inside `transaction`.
    """

    def __init__(self, workspace: Workspace, row: JobRow) -> None:
        self.workspace = workspace
        self.row = row
        self.id: str = row.id
        self.caller: str = row.caller
        self.outcome = "succeeded"  # Or the code of its error.

    @property
    def folder(self) -> Path:
        """Shared with the job's children, and removed when the job expires."""
        folder = self.workspace.job_folder(self.row.parent_id or self.id)
        folder.mkdir(exist_ok=True)
        return folder

    def report(self, progress: float, stage: str | None = None) -> None:
        """Show progress from 0 to 1. This is also where a cancelled job stops. A stage holds no patient data."""
        with self.workspace.database.begin() as connection:
            store.update_held(connection, self.row, progress=progress, stage=stage)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """A transaction that only the holder of the job's lease can begin, and in which it cannot lose it."""
        with self.workspace.database.begin() as connection:
            lease_until = now() + timedelta(seconds=self.workspace.settings.lease_seconds)
            store.update_held(connection, self.row, lease_until=lease_until)
            yield connection

    @abstractmethod
    def gather(
        self, kind: JobKind[TaskT, ResultT], tasks: Sequence[TaskT], share: float = 0, timeout: float | None = None
    ) -> list[ResultT]:
        """Run child jobs on any worker, and give their results in order, or raise the first error.

        Together they add `share` to this job's progress. Past `timeout` seconds they fail with UnavailableError.
        """

    def call(
        self, kind: JobKind[TaskT, ResultT], task: TaskT, share: float = 0, timeout: float | None = None
    ) -> ResultT:
        return self.gather(kind, [task], share, timeout)[0]

    @abstractmethod
    def start(self, kind: JobKind[TaskT, Any], task: TaskT) -> str:
        """Begin a job for the same caller that outlives this one, once however often it is asked, and give its id."""

    @abstractmethod
    def is_served(self, kind: JobKind[Any, Any]) -> bool:
        """Whether a worker for that kind of job is up."""

    def keep_lease(self) -> None:
        with self.transaction():
            pass

    def run(self, find_handler: FindHandler) -> list[Nudge]:
        """Run the handler and record how it ended."""
        try:
            handler = find_handler(self.row.queue, self.row.kind)
            result = handler(KINDS[self.row.kind].task.model_validate_json(self.row.task), self)
        except OperationalError:
            raise  # The app database is away. The lease will lapse, and the job will run again.
        except Exception as error:  # noqa: BLE001 - whatever went wrong becomes the job's error
            explained = self._explain(error)
            self.outcome = explained.code
            with self.workspace.database.begin() as connection:
                return store.fail(connection, self.row, explained)
        text = result.stamped(self.id, cached=False).model_dump_json()
        with self.workspace.database.begin() as connection:
            return store.succeed(connection, self.row, text, result.may_be_cached())

    def _explain(self, error: Exception) -> LikemineError:
        if isinstance(error, LikemineError):
            return error
        logger.error("job crashed", exc_info=error, extra={"fields": {"job_id": self.id}})
        if isinstance(error, OSError):  # NumPy and Arrow report a full disk without its error number.
            cause = os.strerror(error.errno) if error.errno else "The transfer was cut short"
            return UnavailableError(f"A file could not be used: {cause}. Is the disk of LIKEMINE_HOME full?")
        return LikemineError(f"The job hit an unexpected {type(error).__name__}. The worker's log shows where.")

    def _follower_row(self, kind: JobKind[TaskT, Any], task: TaskT) -> dict[str, Any]:
        """Its id follows from this job's, which is how a second `start` finds the first."""
        return self._related_row(kind, task, id=f"{self.id}-{kind.name}")

    def _related_row(self, kind: JobKind[TaskT, Any], task: TaskT, **columns: Any) -> dict[str, Any]:
        return store.new_row(
            kind, task, caller=self.caller, source_id=self.row.source_id, access=self.row.access, **columns
        )


@contextmanager
def repeating(action: Callable[[*Arguments], object], seconds: float, *arguments: *Arguments) -> Iterator[None]:
    """Repeat an action in the background while the block runs, going on after a failure."""
    stopped = threading.Event()

    def repeat() -> None:
        while not stopped.wait(seconds):
            try:
                action(*arguments)
            except LeaseLost:
                logger.debug("the job has ended or passed to another worker")
            except Exception:
                logger.warning("%s failed", action.__name__, exc_info=True)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
