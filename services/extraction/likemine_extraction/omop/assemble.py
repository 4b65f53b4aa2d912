"""Joins the ranges into a snapshot."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import numpy as np

from likemine.api.sources import FeatureSetRules, SnapshotSummary
from likemine.arrays import Ints, Ragged
from likemine.dimensions import CONCEPT_SETS, DEMOGRAPHICS, DIMENSIONS_OF_KIND, GENOMICS, MEASUREMENTS
from likemine.errors import InvalidRequestError
from likemine.snapshot.columns import ColumnWriter
from likemine.snapshot.texts import Texts
from likemine.snapshot.writing.features import write_demographics, write_genomics, write_labs
from likemine.snapshot.writing.sets import write_concept_sets
from likemine.snapshot.writing.vocabulary import write_vocabulary
from likemine_extraction.omop.catalogue import Catalogue
from likemine_extraction.omop.panel import choose_panel, panel_values
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.schema import SET_TABLES
from likemine_extraction.omop.scratch import Scratch
from likemine_extraction.omop.vocabulary import kept_vocabulary

COHORTS_AT_ONCE = 2_000_000  # Members.
WRITERS = 2  # Each writes columns of its own. The conditions take about as long as all the rest.


def assemble(
    folder: Path,
    persons: Scratch,
    catalogue: Catalogue,
    ranges: list[Scratch],
    rules: FeatureSetRules,
    quality: Quality,
    report: Callable[[float], None],
) -> None:
    rows = np.concatenate([part.read("rows") for part in ranges])
    if not len(rows):
        raise InvalidRequestError("Nobody in the source has an index date under this anchor.")
    first_rows = np.cumulative_sum([len(part["rows"]) for part in ranges], include_initial=True)
    panel = choose_panel(catalogue.scratch, ranges, rules.pinned_labs, quality)
    with ColumnWriter(folder) as writer, ThreadPoolExecutor(WRITERS) as threads:
        results = (panel_values(part, list(panel)) for part in ranges)
        dimensions = {
            **{key: threads.submit(_write_sets, writer, key, catalogue.scratch, ranges) for key in SET_TABLES},
            MEASUREMENTS.key: threads.submit(write_labs, writer, list(panel.values()), results),
            GENOMICS.key: threads.submit(_write_variants, writer, catalogue, ranges, first_rows),
            DEMOGRAPHICS.key: threads.submit(_write_persons, writer, persons, ranges, rows),
        }
        others = [
            threads.submit(_write_timeline, writer, ranges),
            threads.submit(_write_cohorts, writer, catalogue.scratch, ranges, first_rows),
            threads.submit(lambda: write_vocabulary(writer, kept_vocabulary(catalogue.scratch))),
        ]
        writing: list[Future[Any]] = [*dimensions.values(), *others]
        for done, written in enumerate(as_completed(writing), 1):
            written.result()
            report(done / (len(writing) + 1))
        summary = SnapshotSummary(
            kind="omop",
            rules=rules,
            persons=len(rows),
            coverage={key: dimensions[key].result() for key in DIMENSIONS_OF_KIND["omop"]},
            lab_statistics=list(panel.values()),
            quality=quality.findings,
        )
        writer.seal(summary)


def _write_persons(writer: ColumnWriter, persons: Scratch, ranges: list[Scratch], rows: Ints) -> int:
    writer.append("person_ids", persons["ids"][rows])
    ages = np.concatenate([part.read("ages") for part in ranges])
    return write_demographics(writer, ages, persons["genders"][rows], persons["races"][rows])


def _write_sets(writer: ColumnWriter, key: str, catalogue: Scratch, ranges: list[Scratch]) -> int:
    is_used = np.zeros(len(catalogue["ids"]), np.bool_)
    for part in ranges:
        is_used[part[f"{key}.in_use"]] = True
    recorded = (part.ragged(f"{key}.recorded") for part in ranges)
    return write_concept_sets(writer, CONCEPT_SETS[key], kept_vocabulary(catalogue), np.flatnonzero(is_used), recorded)


def _write_variants(writer: ColumnWriter, catalogue: Catalogue, ranges: list[Scratch], first_rows: Ints) -> int:
    rows = np.concatenate([part["variants"][0] + first for part, first in zip(ranges, first_rows, strict=False)])
    codes, variants = np.concatenate([part.read("variants")[1] for part in ranges]), catalogue.variants
    tiers = np.array([tier for _, tier, _ in variants], np.int64)[codes]
    rows, codes, tiers = rows[tiers > 0], codes[tiers > 0].tolist(), tiers[tiers > 0]
    genes = {symbol: gene for gene, symbol in enumerate(sorted({variants[code][0] for code in set(codes)}))}
    numbers = np.array([genes.get(symbol, -1) for symbol, _, _ in variants], np.int64)[codes]
    changes: list[str | None] = [variants[code][2] for code in codes]
    return write_genomics(writer, int(first_rows[-1]), list(genes), (rows, numbers, tiers), changes)


def _write_timeline(writer: ColumnWriter, ranges: list[Scratch]) -> None:
    flat = {"as_of": "as_of", "death": "death", "periods.ends": "period_ends"}
    for column, name in (flat | {f"{key}.days": f"{key}.days" for key in SET_TABLES}).items():
        for part in ranges:
            writer.append(f"timeline.{column}", part[name])
    for column, name in (
        {"periods.starts": "periods"} | {f"{key}.concepts": f"{key}.events" for key in SET_TABLES}
    ).items():
        writer.write_ragged(f"timeline.{column}", (part.ragged(name) for part in ranges), np.int32)


def _write_cohorts(writer: ColumnWriter, catalogue: Scratch, ranges: list[Scratch], first_rows: Ints) -> None:
    """A cohort table can be larger than memory, so it is turned round a few cohorts at a time."""
    totals = np.sum([part.read("cohorts.offsets") for part in ranges], axis=0)

    def members() -> Iterable[Ragged]:
        start = 0
        while start < len(totals) - 1:
            stop = max(start + 1, int(np.searchsorted(totals, totals[start] + COHORTS_AT_ONCE, "right")) - 1)
            parts = []
            for part, first_row in zip(ranges, first_rows, strict=False):
                chosen = slice(*part["cohorts.offsets"][[start, stop]])
                codes, rows, starts, ends = (part[f"cohorts.{name}"][chosen] for name in ("code", "row", "day", "end"))
                parts.append(np.stack([codes, rows + np.int32(first_row), starts, ends]))
            entries = np.concatenate(parts, axis=1)
            _, rows, starts, ends = entries[:, np.argsort(entries[0], kind="stable")]
            writer.append("cohorts.starts", starts)
            writer.append("cohorts.ends", ends)
            yield Ragged(totals[start : stop + 1] - totals[start], rows)
            start = stop

    writer.append("cohorts.ids", catalogue["cohort_ids"])
    writer.write_texts("cohorts.names", Texts.of(catalogue.note("cohort_names")))
    writer.append("cohorts.starts", np.empty(0, np.int32))
    writer.append("cohorts.ends", np.empty(0, np.int32))
    writer.write_ragged("cohorts.rows", members(), np.int32)
