"""Makes the features of one range of persons."""

from likemine.jobs.running import RunningJob
from likemine.work.extraction import RangeTask, Step
from likemine_extraction.omop.catalogue import Catalogue
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.ranges import PersonRange
from likemine_extraction.omop.scratch import Scratch


def handle(task: RangeTask, job: RunningJob) -> Step:
    scratch, quality = Scratch.new(job), Quality()
    catalogue, persons = Catalogue(scratch.beside(task.catalogue)), scratch.beside(task.persons)
    PersonRange(catalogue, persons, range(task.start, task.stop), task.rules, quality).write(scratch)
    return Step(scratch=scratch.name, findings=quality.findings)
