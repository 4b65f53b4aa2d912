"""Progress through many small steps."""

import time

from likemine.jobs.running import RunningJob

REPORT_SECONDS = 0.5


class Progress:
    """Each report is a write to the app database, so most steps make none. A cancelled job stops at the next one."""

    def __init__(self, job: RunningJob, steps: int) -> None:
        self._job, self._steps, self._done, self._due = job, steps, 0, 0.0

    def step(self, stage: str) -> None:
        if time.monotonic() >= self._due:
            self._job.report(min(self._done / self._steps, 1), stage)
            self._due = time.monotonic() + REPORT_SECONDS
        self._done += 1
