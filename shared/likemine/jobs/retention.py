"""Removes what has expired. Every gateway runs it, and twice is as good as once."""

import logging
import shutil
import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import delete, or_, select, update

from likemine.db.tables import jobs, now, snapshots
from likemine.jobs.store import IS_OPEN
from likemine.workspace import Workspace

logger = logging.getLogger(__name__)

JOBS_AT_ONCE = 200  # Searches wait for SQLite's one writer, so each transaction is short.
PLANNING_TIME = timedelta(minutes=1)  # A request may have chosen a snapshot and not yet stored its job.
_DISCARDED = ".discarded-"


class Removed(NamedTuple):
    jobs: int
    snapshots: int


def remove_expired(workspace: Workspace) -> Removed:
    cutoff = now() - timedelta(hours=workspace.settings.job_retention_hours)
    removed = Removed(_remove_jobs(workspace, cutoff), _remove_snapshots(workspace))
    remove_abandoned_files(workspace)
    _remove_drafts(workspace, min(cutoff, now() - timedelta(days=1)))
    if any(removed):
        logger.info("removed what had expired", extra={"fields": removed._asdict()})
    return removed


def remove_abandoned_files(workspace: Workspace) -> None:
    """A failed or cancelled compute leaves files as large as its source, which should not wait for it to expire."""
    names = [folder.name for folder in workspace.jobs_folder.iterdir()]
    for start in range(0, len(names), JOBS_AT_ONCE):
        abandoned = (jobs.c.id.in_(names[start : start + JOBS_AT_ONCE]), jobs.c.error_code.is_not(None))
        with workspace.database.begin() as connection:
            if not connection.scalar(select(jobs.c.id).where(*abandoned).limit(1)):
                continue
            # Moved while their rows are locked, so that a retry cannot lose its new files.
            locked = update(jobs).where(*abandoned).values(stage=None).returning(jobs.c.id)
            for job_id in connection.scalars(locked).all():
                with suppress(FileNotFoundError):
                    workspace.job_folder(job_id).rename(workspace.job_folder(f"{_DISCARDED}{uuid.uuid4().hex}"))
    for folder in workspace.jobs_folder.glob(f"{_DISCARDED}*"):
        _remove(folder)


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
