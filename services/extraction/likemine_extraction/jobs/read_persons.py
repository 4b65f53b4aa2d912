"""The first step of an extraction: who is in the source, and which pieces of tables there are to read."""

import numpy as np

from likemine.arrays import find
from likemine.cohorts import stored_members
from likemine.jobs.running import RunningJob
from likemine.snapshot.timeline import NO_DATE
from likemine.work.extraction import PersonsStep, PersonsTask, Piece
from likemine_extraction.omop.persons import read_persons
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.reading import Cdm
from likemine_extraction.omop.schema import PERSON
from likemine_extraction.omop.scratch import Scratch


def handle(task: PersonsTask, job: RunningJob) -> PersonsStep:
    cdm, scratch, quality = Cdm.of(job, task.source_id), Scratch.new(job), Quality()
    read_persons(cdm.read(Piece(table=PERSON)), scratch, quality)
    if task.anchor_cohort and task.anchor_cohort.stored:
        with job.workspace.database.connect() as connection:
            members = stored_members(connection, task.anchor_cohort)
        rows, index_days = find(scratch["ids"], members.person_id), np.full(len(scratch["ids"]), NO_DATE, np.int32)
        index_days[rows[rows >= 0]] = members.start_day[rows >= 0]
        scratch["index_days"] = index_days
    pieces = cdm.pieces(quality)
    return PersonsStep(scratch=scratch.name, findings=quality.findings, pieces=pieces)
