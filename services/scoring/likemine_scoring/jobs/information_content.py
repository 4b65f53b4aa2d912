"""Gives the information content of terms."""

from likemine.api.terms import InformationList
from likemine.jobs.running import RunningJob
from likemine.work.terms import InformationTask
from likemine_scoring.terms.answers import refuse_many_rows
from likemine_scoring.terms.of_source import space_of_source


def handle(task: InformationTask, job: RunningJob) -> InformationList:
    space = space_of_source(job.workspace, task, task.request)
    terms = space.select(task.request.terms)
    refuse_many_rows(len(terms))
    return space.list_information(terms)
