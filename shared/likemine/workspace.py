"""The state that all of a deployment's processes share: the app database and the home folder."""

from pathlib import Path
from typing import TYPE_CHECKING

from likemine.db.engine import connect
from likemine.settings import Settings

if TYPE_CHECKING:
    from likemine.snapshot import Snapshot


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.snapshots_folder = settings.home.resolve() / "snapshots"
        self.jobs_folder = settings.home.resolve() / "jobs"
        # The home folder may be one that others can read, so each part of it is closed on its own.
        for folder in (self.snapshots_folder, self.jobs_folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        self.database = connect(settings)

    def snapshot_folder(self, snapshot_id: str) -> Path:
        return self.snapshots_folder / snapshot_id

    def snapshot(self, snapshot_id: str) -> "Snapshot":
        from likemine.snapshot import open_snapshot  # Commands that read none start sooner without NumPy.

        return open_snapshot(self.snapshot_folder(snapshot_id))

    def job_folder(self, job_id: str) -> Path:
        """Files that a job and its children exchange, or offer for download. They expire with the job."""
        return self.jobs_folder / job_id
