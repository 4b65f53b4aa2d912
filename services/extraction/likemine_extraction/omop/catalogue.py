"""Gives the codes of all scans one meaning, and cuts the persons into ranges.

Afterwards an event's code is its vocabulary entry, a measurement's its position in `tests`, and a cohort entry's its
position in `cohort_ids`. -1 is none of them.
"""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa

from likemine.api.sources import Anchor
from likemine.arrays import Bools, Ints, find
from likemine.errors import InvalidRequestError, NotFoundError
from likemine.snapshot.vocabulary import Vocabulary
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.row_ids import count_repeats
from likemine_extraction.omop.runs import BLOCK, Records, join, read_runs
from likemine_extraction.omop.scan import no_records
from likemine_extraction.omop.schema import COHORT, COHORT_NAMES, CONCEPT, LABS, RESULTS_COHORT, SET_TABLES, VARIANTS
from likemine_extraction.omop.scratch import Scratch
from likemine_extraction.omop.vocabulary import judge_coverage, keep_vocabulary, read_vocabulary

RANGE_PERSONS = 1 << 15
RANGE_RECORDS = 2_000_000


class Catalogue:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self._scans = {table: [*map(scratch.beside, names)] for table, names in scratch.note("scans").items()}

    def records(self, table: str, start: int, stop: int) -> Records:
        """A table's records for a range of persons, whose rows count from its start."""
        parts = [no_records(table)]
        for scan in self._scans.get(table, []):
            found = read_runs(scan, parts[0], start, stop)
            if found and f"codes.{scan.name}" in self.scratch:
                codes = self.scratch[f"codes.{scan.name}"]
                found = [part | {"code": codes.take(part["code"])} for part in found]
            parts += found
        records = parts[1] if len(parts) == 2 else join(parts)
        records["row"] -= start
        return records

    @property
    def variants(self) -> list[tuple[str, int, str]]:
        """By code: gene, tier and protein change. The table is one piece, so its scan's codes stand."""
        return [tuple(variant) for scan in self._scans.get(VARIANTS, []) for variant in scan.note("variants")]

    def bounds(self, persons: int) -> list[int]:
        """Ranges hold fewer persons where records are long, which bounds the memory that one takes."""
        sizes = np.zeros(-(-persons // BLOCK), np.int64)
        for scans in self._scans.values():
            for scan in scans:
                sizes += scan["block_sizes"]
        totals, bounds = np.cumulative_sum(sizes, include_initial=True), [0]
        while (start := bounds[-1]) < len(sizes):
            stop = int(np.searchsorted(totals, totals[start] + RANGE_RECORDS, "right")) - 1
            bounds.append(min(max(stop, start + 1), start + RANGE_PERSONS // BLOCK))
        return [min(block * BLOCK, persons) for block in bounds]

    def write(
        self, read: Callable[[str], Iterable[pa.RecordBatch]], persons: Scratch, anchor: Anchor | None, quality: Quality
    ) -> None:
        for table, scans in self._scans.items():
            _judge_table(table, scans, quality)
        recorded = {key: _real(self._keys(table)[:, 0]) for key, table in SET_TABLES.items()}
        tests = self._number_tests()
        in_use = _real(np.concatenate([*recorded.values(), np.unique(persons["genders"]), np.unique(persons["races"])]))
        vocabulary, lab_names = read_vocabulary(read, in_use, _real(tests.ravel()), self.scratch, quality)
        keep_vocabulary(self.scratch, vocabulary)
        self.scratch.keep_note("lab_names", lab_names)
        for key, table in SET_TABLES.items():
            judge_coverage(vocabulary, key, recorded[key], quality)
            for scan in self._scans.get(table, []):
                self._recode(scan, find(vocabulary.ids, scan["keys"][:, 0]))
        self._number_cohorts(read)
        if anchor and anchor.concept_ids:
            is_anchor = _at_or_below(vocabulary, anchor.concept_ids, np.union1d(in_use, _real(tests[:, 0])), quality)
            # One more at the end answers for the code -1.
            self.scratch["anchors"] = np.append(is_anchor, False)
            self.scratch["anchor_tests"] = np.append(is_anchor[find(vocabulary.ids, tests[:, 0])], False)
        elif anchor and anchor.cohort_definition_id is not None and "index_days" not in persons:
            if anchor.cohort_definition_id not in self.scratch["cohort_ids"]:
                raise NotFoundError(f"The source has no cohort {anchor.cohort_definition_id} with a known person.")
        elif anchor and anchor.first_variant and not self.variants:
            raise InvalidRequestError("The source has no variants to anchor on. Add it with --variants.")

    def _keys(self, table: str) -> Ints:
        return np.concatenate([np.empty((0, 2), np.int64), *(scan["keys"] for scan in self._scans.get(table, []))])

    def _recode(self, scan: Scratch, codes: Ints) -> None:
        self.scratch[f"codes.{scan.name}"] = codes.astype(np.int32)

    def _number_tests(self) -> Ints:
        keys = self._keys(LABS)
        is_test, codes = keys[:, 0] != 0, np.full(len(keys), -1)
        tests, codes[is_test] = np.unique(keys[is_test], axis=0, return_inverse=True)
        for scan in self._scans.get(LABS, []):
            self._recode(scan, codes[: len(scan["keys"])])
            codes = codes[len(scan["keys"]) :]
        self.scratch["tests"] = tests
        return tests

    def _number_cohorts(self, read: Callable[[str], Iterable[pa.RecordBatch]]) -> None:
        """A cohort of the results schema hides one with the same id in the CDM's. A second key marks a missing id."""
        own, results = (keys[keys[:, 1] == 0, 0] for keys in map(self._keys, (COHORT, RESULTS_COHORT)))
        ids = self.scratch["cohort_ids"] = np.union1d(own, results)
        for table, hidden in ((COHORT, results), (RESULTS_COHORT, results[:0])):
            for scan in self._scans.get(table, []):
                keys, missing = scan["keys"].T
                self._recode(scan, np.where(np.isin(keys, hidden) | (missing != 0), -1, find(ids, keys)))
        names: dict[int, str | None] = {}
        for batch in read(COHORT_NAMES) if len(ids) else []:
            names |= dict(zip(*(column.to_pylist() for column in batch.columns), strict=True))
        self.scratch.keep_note("cohort_names", [names.get(cohort_id) or "" for cohort_id in ids.tolist()])


def _judge_table(table: str, scans: list[Scratch], quality: Quality) -> None:
    def row_ids() -> Iterable[Ints]:
        return (scan[f"row_ids.{number}"] for scan in scans for number in range(scan.note("row_ids")))

    quality.note(table, "repeated_row_id", count_repeats(row_ids))
    if not (rows := sum(scan.note("rows") for scan in scans)):
        quality.note(table, "empty_table")
    elif rows > 2 * sum(scan["block_sizes"].sum() for scan in scans):
        quality.note(table, "mostly_unknown_persons")


def _real(concept_ids: Ints) -> Ints:
    return np.setdiff1d(concept_ids, [0])


def _at_or_below(vocabulary: Vocabulary, concept_ids: list[int], recorded_ids: Ints, quality: Quality) -> Bools:
    """For each entry, whether it is recorded, and is one of the concepts or a descendant."""
    recorded = find(vocabulary.ids, recorded_ids)
    ancestors = vocabulary.ancestors.take(recorded)
    unused = np.setdiff1d(concept_ids, vocabulary.ids[ancestors.values])
    if len(unused) == len(set(concept_ids)):
        raise InvalidRequestError("No condition, drug, procedure or measurement is an anchor concept or below one.")
    quality.note(CONCEPT, "unused_anchor_concept", len(unused), unused)
    marked = np.zeros(len(vocabulary.ids), np.bool_)
    marked[recorded] = ancestors.keep(np.isin(vocabulary.ids[ancestors.values], concept_ids)).lengths() > 0
    return marked
