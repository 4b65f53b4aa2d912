"""The first step of an extraction: who is in the source, and which pieces of tables there are to read."""

from likemine.jobs.running import RunningJob
from likemine.work.extraction import PersonsStep, PersonsTask
from likemine_extraction.omop.persons import read_persons
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.reading import list_pieces, spec_of
from likemine_extraction.omop.schema import PERSON, open_home_of
from likemine_extraction.omop.scratch import Scratch


def handle(task: PersonsTask, job: RunningJob) -> PersonsStep:
    spec, scratch, quality = spec_of(job, task.source_id), Scratch.new(job), Quality()
    with open_home_of(spec, PERSON) as tables:
        read_persons(tables, scratch, quality)
    pieces = list_pieces(spec, quality)
    return PersonsStep(scratch=scratch.name, findings=quality.findings, pieces=pieces)
