"""Reads the vocabulary for what the scans have found."""

from collections.abc import Iterator

import pyarrow as pa

from likemine.jobs.running import RunningJob
from likemine.work.extraction import CatalogueStep, CatalogueTask, Piece
from likemine_extraction.omop.catalogue import Catalogue
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.reading import Cdm
from likemine_extraction.omop.schema import COHORT_NAMES
from likemine_extraction.omop.scratch import Scratch


def handle(task: CatalogueTask, job: RunningJob) -> CatalogueStep:
    cdm, scratch, quality = Cdm.of(job, task.source_id), Scratch.new(job), Quality()

    def read(table: str) -> Iterator[pa.RecordBatch]:
        fault = "missing_table"
        if cdm.has(table):
            fault = "empty_table"
            for batch in cdm.read(Piece(table=table)):
                fault = ""
                yield batch
        if fault and table != COHORT_NAMES:
            quality.note(table, fault)

    scratch.keep_note("scans", task.scans)
    catalogue, persons = Catalogue(scratch), scratch.beside(task.persons)
    catalogue.write(read, persons, task.rules.anchor, quality)
    return CatalogueStep(scratch=scratch.name, findings=quality.findings, bounds=catalogue.bounds(len(persons["ids"])))
