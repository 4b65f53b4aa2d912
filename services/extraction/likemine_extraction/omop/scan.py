"""Reads a piece of a table into runs of records."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from likemine.errors import SourceError
from likemine.significance import tier_of
from likemine.snapshot.features import MISSING_VALUE
from likemine_extraction.omop.numbering import Coder, Directory
from likemine_extraction.omop.quality import MOST_EXAMPLES, Quality
from likemine_extraction.omop.row_ids import stretches
from likemine_extraction.omop.runs import Records, RunWriter
from likemine_extraction.omop.schema import (
    COHORT,
    DEATH,
    EVENT_TABLES,
    LABS,
    PERIODS,
    RESULTS_COHORT,
    VARIANTS,
    stored_name,
)
from likemine_extraction.omop.scratch import Scratch
from likemine_extraction.omop.values import days_of, ids_of

_GENE_AS_DATE = r"^(\d{1,2}[-. /]+[a-z]{3}([-. /]+\d+)?|(jan|feb|mar|apr|sep|oct|nov|dec)-\d\d|[\d./: -]+)$"
NO_TIME = np.iinfo(np.int64).min


def no_records(table: str) -> Records:
    """The columns that a table's records have."""
    extras: dict[str, dict[str, type]] = {
        LABS: {"code": np.int32, "value": np.float64, "time": np.int64},
        PERIODS: {"end": np.int32},
        DEATH: {},
        COHORT: {"code": np.int32, "end": np.int32},
    }
    types = {"row": np.int32, "day": np.int32} | extras.get(stored_name(table), {"code": np.int32})
    return {name: np.empty(0, dtype) for name, dtype in types.items()}


class Scan:
    """Codes are local to one scan. It leaves what they mean as `keys`, or for variants as `variants`."""

    def __init__(self, table: str, persons: Directory, quality: Quality) -> None:
        self._table, self._persons, self._quality = table, persons, quality
        self._coder = Coder()
        self._variants: dict[tuple[str, int, str], int] = {}

    def write(self, batches: Iterable[pa.RecordBatch], scratch: Scratch) -> None:
        runs, rows, count = RunWriter(scratch, len(self._persons.ids)), 0, 0
        for batch in batches:
            rows += len(batch)
            runs.add(self._records(batch))
            if self._table in EVENT_TABLES and len(row_ids := batch.columns[-1].drop_null()):
                scratch[f"row_ids.{count}"] = stretches(row_ids.to_numpy())
                count += 1
        runs.close()
        scratch["keys"] = self._coder.keys
        scratch.keep_note("variants", list(self._variants))
        scratch.keep_note("rows", rows)
        scratch.keep_note("row_ids", count)

    def _records(self, batch: pa.RecordBatch) -> Records:
        if batch[0].null_count:
            self._quality.note(self._table, "no_person_id", batch[0].null_count)
            batch = batch.filter(pc.is_valid(batch[0]))
        rows = self._persons.find(ids_of(batch[0]))
        if (unknown := rows < 0).any():
            self._quality.count(self._table, "unknown_person", unknown)
            batch, rows = batch.filter(~unknown), rows[~unknown]
        records = {"row": rows, "day": days_of(batch[1])}
        if self._table == PERIODS:
            return records | {"end": days_of(batch[2])}
        if self._table == VARIANTS:
            return records | {"code": self._variant_codes(*batch.columns[2:])}
        self._quality.note(self._table, "no_date", batch[1].null_count)
        if self._table == DEATH:
            return records
        if self._table in (COHORT, RESULTS_COHORT):
            self._quality.note(self._table, "no_cohort_id", batch[2].null_count)
            keys = ids_of(batch[2]), ids_of(pc.is_null(batch[2]).cast(pa.int64()))
            return records | {"code": self._coder.encode(*keys), "end": days_of(batch[3])}
        concept_ids = ids_of(batch[2])
        self._quality.count(self._table, "no_concept", concept_ids == 0)
        if self._table == LABS:
            return records | {"code": self._coder.encode(concept_ids, ids_of(batch[3])), **self._results(batch)}
        return records | {"code": self._coder.encode(concept_ids)}

    def _results(self, batch: pa.RecordBatch) -> Records:
        """A measurement without a value stays, since its date may still count."""
        values = batch[4].to_numpy(zero_copy_only=False)
        if (unusable := ~np.isfinite(values) | (values == MISSING_VALUE)).any():
            self._quality.count(LABS, "no_value", unusable)
            values = np.where(unusable, np.nan, values)
        return {"value": values, "time": batch[5].view(pa.int64()).fill_null(NO_TIME).to_numpy()}

    def _variant_codes(self, genes: pa.Array, labels: pa.Array, changes: pa.Array) -> np.ndarray:
        """Variants that are no features stay, as tier 0, since their dates show when a person was sequenced."""
        encoded = labels.fill_null("").dictionary_encode()
        known = [tier_of(label) for label in encoded.dictionary.to_pylist()]
        tiers = np.array([-1 if tier is None else tier for tier in known], np.int64)[encoded.indices.to_numpy()]
        unknown = labels.filter(tiers < 0)
        examples = sorted(unknown.drop_null().unique().to_pylist())[:MOST_EXAMPLES]
        self._quality.note(VARIANTS, "unknown_significance", len(unknown), examples)
        self._quality.note(VARIANTS, "no_gene", genes.null_count)
        if len(mangled := genes.filter(pc.match_substring_regex(genes, _GENE_AS_DATE, ignore_case=True))):
            raise SourceError(
                f"{VARIANTS}, column gene_symbol: {mangled[0].as_py()!r} is a date or a number. Spreadsheets make "
                "dates of symbols such as SEPT9 and MARCH1; put the symbols back, and keep the column as text."
            )
        variants = zip(pc.utf8_upper(genes).to_pylist(), tiers.tolist(), changes.fill_null("").to_pylist(), strict=True)
        codes = [
            self._variants.setdefault(variant if variant[0] and variant[1] > 0 else ("", 0, ""), len(self._variants))
            for variant in variants
        ]
        return np.array(codes, np.int32)
