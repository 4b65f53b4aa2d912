"""Turns a search's hits or a cohort into persons with dates."""

from typing import NamedTuple

import numpy as np

from likemine.api.cohorts import MAX_MEMBERS
from likemine.array_files import read_arrays
from likemine.arrays import Ints
from likemine.cohorts.dates import end_of_period, observed_span
from likemine.cohorts.members import Members, ids_at, members_of, rows_of
from likemine.errors import InvalidRequestError, TooLargeError
from likemine.jobs.running import RunningJob
from likemine.snapshot.timeline import Days
from likemine.work.hits import Hits
from likemine.work.outcomes import Group
from likemine.work.search import RANK, Ranked, RankTask

CANDIDATES_ONLY = (
    "An embedding search scores only the nearest candidates, so only those were considered. "
    "Search in interpretable mode to consider everybody."
)


class Persons(NamedTuple):
    """Those of a group who are in its snapshot."""

    rows: Ints
    start_days: Days
    absent: int
    warnings: list[str]


def rank(job: RunningJob, hits: Hits, *, only_count: bool) -> Ranked:
    """Have the scoring service find everybody at or above the score."""
    assert hits.min_score is not None
    task = RankTask(search=hits.search, min_score=hits.min_score, most=MAX_MEMBERS, only_count=only_count)
    ranked = job.call(RANK, task, share=0.5)
    if hits.search.request.mode == "embedding":
        ranked.warnings.append(CANDIDATES_ONLY)
    return ranked


def hit_members(job: RunningJob, hits: Hits) -> tuple[Members, list[str]]:
    snapshot = job.workspace.snapshot(hits.search.snapshot)
    if hits.min_score is None:
        rows, scores, warnings = rows_of(snapshot, list(hits.shown)), np.array(list(hits.shown.values())), []
    else:
        ranked = rank(job, hits, only_count=False)
        if ranked.file is None:
            raise TooLargeError(f"More than {MAX_MEMBERS:,} score that high, the limit of a cohort. Raise min_score.")
        found = read_arrays(job.folder / ranked.file)
        rows, scores, warnings = found["rows"], found["scores"], ranked.warnings
    if not len(rows):
        raise InvalidRequestError("Nobody scores that high. Lower min_score, or loosen the search's filters.")
    if hits.timing == "index_date":
        starts = snapshot.timeline.as_of[rows]
        ends = end_of_period(snapshot, rows, starts)
    else:
        starts, ends = observed_span(snapshot, rows)
    return Members.of(ids_at(snapshot, rows), starts, ends, scores), warnings


def persons_of(job: RunningJob, group: Group) -> Persons:
    snapshot = job.workspace.snapshot(group.snapshot)
    warnings: list[str] = []
    if group.hits is not None:
        members, warnings = hit_members(job, group.hits)
    else:
        assert group.cohort is not None
        with job.workspace.database.connect() as connection:
            members = members_of(connection, job.workspace.snapshot(group.own_snapshot or group.snapshot), group.cohort)
    members = members.take(np.argsort(members.person_id))  # In this order, the snapshot is read front to back.
    rows = rows_of(snapshot, members.person_id)
    present = rows >= 0
    if not present.any():
        raise InvalidRequestError(f"No member of the cohort is in the feature set {group.feature_set}.")
    return Persons(rows[present], members.start_day[present], int(np.count_nonzero(~present)), warnings)
