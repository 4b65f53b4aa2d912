"""Reads one piece of one table."""

from likemine.jobs.running import RunningJob
from likemine.work.extraction import ScanTask, Step
from likemine_extraction.omop.persons import directory_of
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.reading import Cdm
from likemine_extraction.omop.scan import Scan
from likemine_extraction.omop.scratch import Scratch


def handle(task: ScanTask, job: RunningJob) -> Step:
    scratch, quality = Scratch.new(job), Quality()
    scan = Scan(task.piece.table, directory_of(scratch.beside(task.persons)), quality)
    scan.write(Cdm.of(job, task.source_id).read(task.piece), scratch)
    return Step(scratch=scratch.name, findings=quality.findings)
