"""Makes a cohort of everybody at or above a score."""

from likemine.api.cohorts import SavedCohort
from likemine.jobs.running import RunningJob
from likemine.work.cohorts import ExportTask
from likemine_cohort import saving
from likemine_cohort.populations import hit_members


def handle(task: ExportTask, job: RunningJob) -> SavedCohort:
    hits = task.hits
    members, warnings = hit_members(job, hits)
    step = saving.search_step(job, "export", hits, members.size)
    cohort = saving.create(job, hits.search.source_id, task.name, hits.timing, members, [step])
    return saving.report(cohort, members, warnings, added=members.size)
