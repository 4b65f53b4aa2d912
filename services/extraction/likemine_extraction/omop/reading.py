"""How a step gets at its source."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from likemine.cdm import Batches, Tables, open_tables
from likemine.errors import SourceError
from likemine.jobs.running import RunningJob
from likemine.sources import SourceSpec, find_source
from likemine.work.extraction import Piece
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.schema import (
    ANCESTORS,
    COHORT,
    COLUMNS,
    CONCEPT,
    RESULTS_COHORT,
    SCANNED,
    VARIANTS,
    stored_name,
)


@dataclass(frozen=True)
class Cdm:
    spec: SourceSpec
    scratch: Path | None = None
    still_wanted: Callable[[], None] = lambda: None  # Called between batches, so that a cancelled job stops soon.

    @classmethod
    def of(cls, job: RunningJob, source_id: int) -> Self:
        """Tasks name a source by its number, since its location may hold a password."""
        with job.workspace.database.connect() as connection:
            return cls(find_source(connection, source_id).spec, job.folder, job.keep_lease)

    def has(self, table: str) -> bool:
        with self._home_of(table) as tables:
            return tables.has(stored_name(table))

    def read(self, piece: Piece) -> Batches:
        with self._home_of(piece.table) as tables:
            for batch in tables.batches(stored_name(piece.table), COLUMNS[piece.table], piece.part):
                self.still_wanted()
                yield batch

    def pieces(self, quality: Quality) -> list[Piece]:
        """All there is to scan."""
        pieces = []
        for table in SCANNED:
            if table == RESULTS_COHORT and self.spec.results_schema in (None, self.spec.cdm_schema):
                continue
            with self._home_of(table) as tables:
                if tables.has(stored_name(table)):
                    parts = [None] if table == VARIANTS else tables.parts(stored_name(table))
                    pieces += [Piece(table=table, part=part) for part in parts]
                elif table == VARIANTS and self.spec.variants:
                    raise SourceError(f"The location given by --variants has no table {VARIANTS}")
                elif table not in (VARIANTS, COHORT, RESULTS_COHORT):
                    quality.note(table, "missing_table")
        return pieces

    def _home_of(self, table: str) -> AbstractContextManager[Tables]:
        spec = self.spec
        if table == VARIANTS and spec.variants:
            return open_tables(spec.variants, holds=VARIANTS, scratch=self.scratch)
        if table in (CONCEPT, ANCESTORS) and (spec.vocabulary or spec.vocabulary_schema):
            return open_tables(spec.vocabulary or spec.location, spec.vocabulary_schema, scratch=self.scratch)
        schema = spec.results_schema if table == RESULTS_COHORT else spec.cdm_schema
        return open_tables(spec.location, schema, scratch=self.scratch)
