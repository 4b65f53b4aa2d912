"""Computes a feature set, and switches searches over to it."""

import hashlib
import shutil
from itertools import pairwise
from pathlib import Path

from sqlalchemy.exc import OperationalError

from likemine.api.sources import ComputeResult
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.sources import SourceSpec, publish_snapshot
from likemine.work import extraction as steps
from likemine.work.compute import ComputeTask
from likemine.work.embedding import EMBED, EmbedTask
from likemine_extraction.omop.assemble import assemble
from likemine_extraction.omop.catalogue import Catalogue
from likemine_extraction.omop.quality import GRAVE, Quality
from likemine_extraction.omop.reading import Cdm
from likemine_extraction.omop.scratch import Scratch


def handle(task: ComputeTask, job: RunningJob) -> ComputeResult:
    # The name follows from the job's, so a run after a crash finds the snapshot that was already sealed.
    folder = job.workspace.snapshot_folder(hashlib.sha256(job.id.encode()).hexdigest()[:20])
    if not folder.exists():
        spec = Cdm.of(job, task.source_id).spec
        try:
            if spec.kind == "omop":
                _extract(task, job, folder)
            else:
                _read_phenotypes(spec, job, folder)
        except OperationalError:
            raise  # The app database is away. The job will go on from the steps that it has.
        except (Exception, KeyboardInterrupt):
            if not folder.exists():  # Else a worker that held the job before has sealed it meanwhile.
                _discard_scratch(job)
                raise
    _discard_scratch(job)
    summary = Snapshot(folder).summary
    with job.transaction() as connection:
        publish_snapshot(connection, task.source_id, task.feature_set, folder.name, summary, job.row.created_at)
    return ComputeResult(
        source_id=task.source_id,
        feature_set=task.feature_set,
        snapshot=folder.name,
        persons=summary.persons,
        warnings=[f"{finding.table}: {finding.message}" for finding in summary.quality if finding.code in GRAVE],
        embedding_job_id=job.start(EMBED, EmbedTask(snapshot=folder.name)) if task.embed else None,
    )


def _extract(task: ComputeTask, job: RunningJob, folder: Path) -> None:
    source_id, rules = task.source_id, task.rules
    job.report(0, "Reading persons")
    first = steps.PersonsTask(source_id=source_id, anchor_cohort=task.anchor_cohort)
    persons = job.call(steps.READ_PERSONS, first, share=0.02)

    job.report(0.02, "Reading events")
    scan_tasks = [steps.ScanTask(source_id=source_id, persons=persons.scratch, piece=p) for p in persons.pieces]
    scans = job.gather(steps.SCAN_TABLE, scan_tasks, share=0.48)

    job.report(0.5, "Reading the vocabulary")
    by_table: dict[str, list[str]] = {}
    for piece, scan in zip(persons.pieces, scans, strict=True):
        by_table.setdefault(piece.table, []).append(scan.scratch)
    third = steps.CatalogueTask(source_id=source_id, rules=rules, persons=persons.scratch, scans=by_table)
    catalogue = job.call(steps.CATALOGUE_CONCEPTS, third, share=0.05)

    job.report(0.55, "Making features")
    range_tasks = [
        steps.RangeTask(rules=rules, persons=persons.scratch, catalogue=catalogue.scratch, start=start, stop=stop)
        for start, stop in pairwise(catalogue.bounds)
    ]
    ranges = job.gather(steps.EXTRACT_RANGE, range_tasks, share=0.25)

    assemble(
        folder,
        Scratch(job.folder / persons.scratch),
        Catalogue(Scratch(job.folder / catalogue.scratch)),
        [Scratch(job.folder / part.scratch) for part in ranges],
        rules,
        Quality(finding for step in (persons, *scans, catalogue, *ranges) for finding in step.findings),
        lambda done: job.report(0.8 + 0.2 * done, "Writing the index"),
    )


def _read_phenotypes(spec: SourceSpec, job: RunningJob, folder: Path) -> None:
    from likemine_extraction.phenotypes.build import build_phenotype_snapshot

    assert spec.ontology is not None
    job.report(0, "Reading the ontology and its annotations")
    build_phenotype_snapshot(spec.kind, Path(spec.location), Path(spec.ontology), folder)


def _discard_scratch(job: RunningJob) -> None:
    """It is as large as the source, so it does not wait for the job to expire."""
    job.keep_lease()  # A worker that has lost the job must not take the folder from its successor.
    shutil.rmtree(job.folder, ignore_errors=True)  # A cancelled step may still be writing; expiry removes the rest.
