"""Counts those whom an export would take."""

from likemine.api.cohorts import ExportPreview
from likemine.jobs.running import RunningJob
from likemine.work.cohorts import PreviewTask
from likemine_cohort.populations import rank


def handle(task: PreviewTask, job: RunningJob) -> ExportPreview:
    ranked = rank(job, task.hits, only_count=True)
    return ExportPreview(size=ranked.count, min_score=task.hits.min_score or 0, warnings=ranked.warnings)
