"""Spreads a batch's seeds over the workers, and joins their hits into one file."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from likemine.api.batch import MAX_BATCH_ROWS, BatchResult
from likemine.arrays import Ints
from likemine.cohorts.members import members_in, rows_of
from likemine.errors import NotFoundError, TooLargeError
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.spreadsheet import as_text
from likemine.work.batch import BATCH_PART, BatchPartTask, BatchTask

PARTS = 24  # Enough for even progress and for workers to finish together,
FEWEST_PART_SEEDS = 50  # unless a part would be mostly overhead,
MOST_PART_ROWS = 100_000  # or hold too many hits in memory.
MOST_WARNINGS = 20
SEARCHING_SHARE = 0.97


def handle(task: BatchTask, job: RunningJob) -> BatchResult:
    search = task.search
    rows, unknown = _seeds(task, job, job.workspace.snapshot(search.seed_snapshot))
    if not len(rows):
        raise NotFoundError("None of the seeds is in this feature set.")
    limit = min(search.options.limit, job.workspace.snapshot(search.snapshot).size)
    if len(rows) * limit > MAX_BATCH_ROWS:
        raise TooLargeError(f"A batch gives at most {MAX_BATCH_ROWS:,} rows. Lower the limit, or use fewer seeds.")
    step = min(max(math.ceil(len(rows) / PARTS), FEWEST_PART_SEEDS), MOST_PART_ROWS // max(limit, 50))
    tasks = [
        BatchPartTask(search=search, rows=rows[start : start + step].tolist(), file=f"part-{start}.parquet")
        for start in range(0, len(rows), step)
    ]
    parts = job.gather(BATCH_PART, tasks, SEARCHING_SHARE)

    file = f"neighbours.{task.format}"
    count = _join([job.folder / part.file for part in tasks], job.folder / file)
    warnings = list(dict.fromkeys(warning for part in parts for warning in part.warnings))[:MOST_WARNINGS]
    if unknown:
        warnings.insert(0, f"Seeds who are not in the feature set were left out: {unknown:,}.")
    return BatchResult(
        file=file,
        snapshot=search.snapshot,
        mode="embedding" if any(part.mode == "embedding" for part in parts) else "interpretable",
        seeds=len(rows),
        seeds_without_hits=sum(part.seeds_without_hits for part in parts),
        unknown_seeds=unknown,
        rows=count,
        warnings=warnings,
    )


def _seeds(task: BatchTask, job: RunningJob, origin: Snapshot) -> tuple[Ints, int]:
    """Their rows, and how many have none."""
    if task.cohort is not None:
        with job.workspace.database.connect() as connection:
            return members_in(connection, origin, task.cohort)
    if task.person_ids is not None:
        rows = rows_of(origin, list(set(task.person_ids)))
        return np.unique(rows[rows >= 0]), int(np.count_nonzero(rows < 0))
    return np.arange(origin.size), 0


def _join(parts: list[Path], file: Path) -> int:
    """One part at a time. The parts stay until the job expires, since a crash could make this run again."""
    schema, count = pq.read_schema(parts[0]), 0
    is_csv = file.suffix == ".csv"
    options = pyarrow.csv.WriteOptions(quoting_header="none")
    writer = pyarrow.csv.CSVWriter(file, schema, write_options=options) if is_csv else pq.ParquetWriter(file, schema)
    with writer:
        for part in parts:
            table = pq.ParquetFile(part).read(use_threads=False)
            writer.write_table(pa.table(_inert(table.columns), schema=schema) if is_csv else table)
            count += len(table)
    return count


def _inert(columns: Iterable[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    return [as_text(column) if pa.types.is_string(column.type) else column for column in columns]
