"""How a step gets at its source."""

from collections.abc import Iterator

import pyarrow as pa

from likemine.errors import SourceError
from likemine.jobs.running import RunningJob
from likemine.sources import SourceSpec, find_source
from likemine.work.extraction import Piece
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.schema import (
    COHORT,
    COLUMNS,
    RESULTS_COHORT,
    SCANNED,
    VARIANTS,
    open_home_of,
    stored_name,
)


def spec_of(job: RunningJob, source_id: int) -> SourceSpec:
    """Tasks name a source by its number, since its location may hold a password."""
    with job.workspace.database.connect() as connection:
        return find_source(connection, source_id).spec


def list_pieces(spec: SourceSpec, quality: Quality) -> list[Piece]:
    pieces = []
    for table in SCANNED:
        if table == RESULTS_COHORT and spec.results_schema in (None, spec.cdm_schema):
            continue
        with open_home_of(spec, table) as tables:
            if tables.has(stored_name(table)):
                count = 1 if table == VARIANTS else tables.pieces(stored_name(table))
                pieces += [Piece(table=table, number=number, of=count) for number in range(count)]
            elif table == VARIANTS and spec.variants:
                raise SourceError(f"The location given by --variants has no table {VARIANTS}")
            elif table not in (VARIANTS, COHORT, RESULTS_COHORT):
                quality.note(table, "missing_table")
    return pieces


def read_piece(spec: SourceSpec, piece: Piece) -> Iterator[pa.RecordBatch]:
    name = stored_name(piece.table)
    with open_home_of(spec, piece.table) as tables:
        if piece.of > 1 and tables.pieces(name) != piece.of:
            raise SourceError(f"The table {name} changed while it was being read. Compute the source again.")
        yield from tables.batches(name, COLUMNS[piece.table], piece.number if piece.of > 1 else None)
