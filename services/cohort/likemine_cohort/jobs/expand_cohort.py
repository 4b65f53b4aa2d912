"""Adds chosen hits to a cohort."""

import numpy as np

from likemine.api.cohorts import SavedCohort, Timing
from likemine.api.sources import DEFAULT_FEATURE_SET
from likemine.arrays import find
from likemine.cohorts.members import Members, members_of
from likemine.jobs.running import RunningJob
from likemine.work.cohorts import ExpandTask
from likemine_cohort import saving
from likemine_cohort.populations import hit_members

LOST_TIME_ZERO = "These hits were chosen on their whole record, so the cohort no longer has a time zero or outcomes."
MIXED_ANCHORS = "The new members' index dates come from another feature set than those of the earlier members."
COPIED = "A cohort of the source's own is never changed, so this is an expanded copy with an id of its own."
_WEAKEST_FIRST: list[Timing] = ["whole_record", "undated", "index_date"]


def handle(task: ExpandTask, job: RunningJob) -> SavedCohort:
    hits, _ = hit_members(job, task.hits)
    if task.own_snapshot is not None:
        return _expand_copy(task, job, hits, task.own_snapshot)
    with saving.taking_turns(job):
        cohort, members = saving.load(job, task.cohort.id)
        warnings = []
        if (new := _newcomers(hits, members, version=len(cohort.provenance) + 1)).size:
            timing = min(cohort.timing, task.hits.timing, key=_WEAKEST_FIRST.index)
            step = saving.search_step(job, "expansion", task.hits, new.size)
            if timing == "whole_record" != cohort.timing:
                warnings.append(LOST_TIME_ZERO)
            elif timing == "index_date" and cohort.feature_set not in (step.feature_set, DEFAULT_FEATURE_SET):
                warnings.append(MIXED_ANCHORS)
            members = members.plus(new)
            cohort = saving.replace(job, cohort, timing, members, [*cohort.provenance, step])
        else:
            cohort = saving.finish_writing(job, cohort, members)
    added = sum(step.added for step in cohort.provenance if step.job_id == job.id)  # By this run or a crashed one.
    return saving.report(cohort, members, warnings, added=added, repeated=hits.size - added)


def _expand_copy(task: ExpandTask, job: RunningJob, hits: Members, snapshot_id: str) -> SavedCohort:
    snapshot = job.workspace.snapshot(snapshot_id)
    with job.workspace.database.connect() as connection:
        members = members_of(connection, snapshot, task.cohort)
    own = snapshot.timeline.cohorts
    name = own.names[int(find(own.ids, task.cohort.id))] or f"Cohort {task.cohort.id}"
    new = _newcomers(hits, members, version=2)
    timing = task.hits.timing if new.size else task.cohort.timing
    copying = saving.step(job, "import", snapshot_id, members.size, source_cohort_id=task.cohort.id)
    steps = [copying, saving.search_step(job, "expansion", task.hits, new.size)]
    members = members.plus(new)
    cohort = saving.create(job, task.hits.search.source_id, f"{name}, expanded", timing, members, steps)
    warnings = [COPIED, LOST_TIME_ZERO] if timing == "whole_record" else [COPIED]
    return saving.report(cohort, members, warnings, added=new.size, repeated=hits.size - new.size)


def _newcomers(hits: Members, members: Members, version: int) -> Members:
    new = hits.take(~np.isin(hits.person_id, members.person_id))
    return new._replace(version=np.full(new.size, version, np.int32))
