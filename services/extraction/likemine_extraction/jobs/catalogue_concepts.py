"""Reads the vocabulary for what the scans have found."""

from collections.abc import Iterator

import pyarrow as pa

from likemine.jobs.running import RunningJob
from likemine.work.extraction import CatalogueStep, CatalogueTask
from likemine_extraction.omop.catalogue import Catalogue
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.reading import spec_of
from likemine_extraction.omop.schema import COHORT_NAMES, COLUMNS, open_home_of
from likemine_extraction.omop.scratch import Scratch


def handle(task: CatalogueTask, job: RunningJob) -> CatalogueStep:
    spec, scratch, quality = spec_of(job, task.source_id), Scratch.new(job), Quality()

    def read(table: str) -> Iterator[pa.RecordBatch]:
        with open_home_of(spec, table) as tables:
            fault = "empty_table" if tables.has(table) else "missing_table"
            for batch in tables.batches(table, COLUMNS[table]) if tables.has(table) else []:
                fault = ""
                yield batch
        if fault and table != COHORT_NAMES:
            quality.note(table, fault)

    scratch.keep_note("scans", task.scans)
    catalogue, persons = Catalogue(scratch), scratch.beside(task.persons)
    catalogue.write(read, persons, task.rules.anchor, quality)
    return CatalogueStep(scratch=scratch.name, findings=quality.findings, bounds=catalogue.bounds(len(persons["ids"])))
