"""Compares two sets of terms by their best matches."""

from likemine.api.terms import TermSetSimilarity
from likemine.jobs.running import RunningJob
from likemine.work.terms import TermSetTask
from likemine_scoring.terms.answers import refuse_many_pairs, refuse_many_rows
from likemine_scoring.terms.of_source import space_of_source
from likemine_scoring.terms.termsets import compare_termsets


def handle(task: TermSetTask, job: RunningJob) -> TermSetSimilarity:
    request = task.request
    space = space_of_source(job.workspace, task, request, request.cosine)
    subjects, objects = space.select(request.subjects), space.select(request.objects)
    refuse_many_pairs(subjects, objects)
    refuse_many_rows(len(subjects) + len(objects))
    return compare_termsets(space, subjects, objects, request.metric, request.aggregate)
