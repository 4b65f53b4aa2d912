"""Compares every subject term with every object term."""

from likemine.api.terms import TermPairList
from likemine.jobs.running import RunningJob
from likemine.work.terms import TermSimilarityTask
from likemine_scoring.terms.answers import list_pairs
from likemine_scoring.terms.of_source import space_of_source


def handle(task: TermSimilarityTask, job: RunningJob) -> TermPairList:
    request = task.request
    space = space_of_source(job.workspace, task, request, request.cosine)
    subjects, objects = space.select(request.subjects), space.select(request.objects)
    return list_pairs(
        space, subjects, objects, request.min_jaccard_similarity, request.min_ancestor_information_content
    )
