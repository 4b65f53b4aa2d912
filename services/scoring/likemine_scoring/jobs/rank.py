"""Everybody at or above a score, for an export."""

import uuid

import numpy as np

from likemine.jobs.running import RunningJob
from likemine.work.search import Ranked, RankTask
from likemine_scoring.searching import Search


def handle(task: RankTask, job: RunningJob) -> Ranked:
    search = Search(task.search, job)
    rows, scores = search.rank(task.most + 1, task.min_score)
    if task.only_count or len(rows) > task.most:
        return Ranked(file=None, count=len(rows), warnings=search.warnings)
    # A name of its own, since a worker that has lost its lease may still be writing.
    file = job.folder / f"ranked-{uuid.uuid4().hex}.npz"
    np.savez(file, rows=rows, scores=scores)
    return Ranked(file=file.name, count=len(rows), warnings=search.warnings)
