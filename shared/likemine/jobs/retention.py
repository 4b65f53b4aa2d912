"""Removes what has expired. Every gateway runs it, and twice is as good as once."""

import logging
import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import delete, or_, select

from likemine.db.tables import jobs, now, snapshots
from likemine.jobs.store import IS_OPEN
from likemine.workspace import Workspace

logger = logging.getLogger(__name__)

JOBS_AT_ONCE = 200  # Searches wait for SQLite's one writer, so each transaction is short.
PLANNING_TIME = timedelta(minutes=1)  # A request may have chosen a snapshot and not yet stored its job.


class Removed(NamedTuple):
    jobs: int
    snapshots: int


def remove_expired(workspace: Workspace) -> Removed:
    cutoff = now() - timedelta(hours=workspace.settings.job_retention_hours)
    removed = Removed(_remove_jobs(workspace, cutoff), _remove_snapshots(workspace))
    _remove_drafts(workspace, min(cutoff, now() - timedelta(days=1)))
    if any(removed):
        logger.info("removed what had expired", extra={"fields": removed._asdict()})
    return removed


def _remove_jobs(workspace: Workspace, cutoff: datetime) -> int:
    open_jobs = select(jobs.c.id).where(IS_OPEN).correlate(None)
    expired = (jobs.c.finished_at < cutoff, or_(jobs.c.parent_id.is_(None), jobs.c.parent_id.not_in(open_jobs)))
    batch = select(jobs.c.id).where(*expired).limit(JOBS_AT_ONCE).correlate(None)
    count = 0
    while True:
        with workspace.database.begin() as connection:
            job_ids = connection.scalars(delete(jobs).where(jobs.c.id.in_(batch), *expired).returning(jobs.c.id)).all()
            for job_id in job_ids:
                _remove(workspace.job_folder(job_id))
        if not job_ids:
            return count
        count += len(job_ids)


def _remove_snapshots(workspace: Workspace) -> int:
    """A replaced snapshot stays while any job names it: an export ranks its search again, on the same features."""
    with workspace.database.connect() as connection:
        retired = connection.scalars(select(snapshots.c.id).where(snapshots.c.retired_at < now() - PLANNING_TIME)).all()
        naming = select(jobs.c.id).limit(1)
        unused = [id_ for id_ in retired if not connection.scalar(naming.where(jobs.c.task.contains(id_)))]
    for snapshot_id in unused:
        _remove(workspace.snapshot_folder(snapshot_id))
        with workspace.database.begin() as connection:
            connection.execute(delete(snapshots).where(snapshots.c.id == snapshot_id))
    return len(unused)


def _remove_drafts(workspace: Workspace, cutoff: datetime) -> None:
    """A worker that was killed leaves its draft. A sealed folder with no row is left: it may be another database's."""
    for draft in (*workspace.snapshots_folder.glob(".draft-*"), *workspace.snapshots_folder.glob("*/.draft-*")):
        with suppress(FileNotFoundError):
            if max(path.stat().st_mtime for path in (draft, *draft.iterdir())) < cutoff.timestamp():
                _remove(draft)


def _remove(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
