"""Writes the dimensions that are not concept sets. Each function returns how many rows have its dimension."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from likemine.api.sources import LabStatistics
from likemine.arrays import Floats, Ints, Ragged
from likemine.dimensions import OLDEST_AGE
from likemine.snapshot.columns import ColumnWriter
from likemine.snapshot.features import NO_LAB, TIERS, UNKNOWN_AGE, Z_STEPS, LabScale
from likemine.snapshot.sets import SEGMENT
from likemine.snapshot.texts import Texts
from likemine.snapshot.writing.sets import segments, write_index


def write_demographics(writer: ColumnWriter, age: Ints, gender: Ints, race: Ints) -> int:
    """An age outside 0–120 is unknown, as is a concept id of 0."""
    age = np.where((age >= 0) & (age <= OLDEST_AGE), age, UNKNOWN_AGE)
    group = age.astype(np.int64)
    for part in (gender, race):
        kinds, kind = np.unique(part, return_inverse=True)
        group = group * len(kinds) + kind
    _, first, group = np.unique(group, return_index=True, return_inverse=True)
    writer.append("demographics.group", group.astype(np.int32))
    for name, part in (("age", age), ("gender", gender), ("race", race)):
        writer.append(f"demographics.{name}", part[first].astype(np.int64))
    return int(np.count_nonzero((age != UNKNOWN_AGE) | (gender != 0) | (race != 0)))


def write_labs(writer: ColumnWriter, panel: list[LabStatistics], chunks: Iterable[tuple[Ragged, Floats]]) -> int:
    """A chunk is each row's panel slots, ascending, and the raw values beside them."""

    def slots_of_chunks() -> Iterator[Ragged]:
        for slots, values in chunks:
            writer.append("measurements.values", values)
            yield slots

    writer.append("measurements.values", np.empty(0))
    writer.write_ragged("measurements.slots", slots_of_chunks(), np.uint8)
    scale, done, covered = LabScale.of(panel), 0, 0
    width = min(SEGMENT, writer.length("measurements.slots.offsets") - 1)
    for slots in segments(writer, "measurements.slots"):
        z = scale.z_scores(slots.values, writer.read("measurements.values", done, done + len(slots.values)))
        coarse = np.full((1, len(panel), width), NO_LAB, np.int8)
        coarse[0, slots.values, slots.owners()] = np.rint(z * Z_STEPS)
        writer.append("measurements.coarse", coarse)
        done += len(z)
        covered += int(np.count_nonzero(slots.lengths()))
    return covered


def write_genomics(
    writer: ColumnWriter, size: int, symbols: list[str], variants: tuple[Ints, Ints, Ints], changes: list[str | None]
) -> int:
    """`symbols` are upper-case and sorted. `variants` are (row, gene, tier above 0), with `changes` beside them."""
    rows, genes, tiers = (column.astype(np.int64) for column in variants)
    order = np.lexsort((-tiers, genes, rows))
    highest = order[np.unique((rows * len(symbols) + genes)[order], return_index=True)[1]]
    recorded = Ragged.grouped(rows[highest], (genes * TIERS + tiers - 1)[highest], size)
    writer.write_ragged("genomics.recorded", [recorded], np.int32)
    writer.write_texts("genomics.symbols", Texts.of(symbols))

    names = pc.binary_join_element_wise(pa.array(symbols, pa.string()).take(genes), pa.array(changes, pa.string()), " ")
    names = pc.if_else(pc.ends_with(names, " "), None, names)
    distinct = names.drop_null().unique().sort()
    positions = pc.index_in(names, distinct).fill_null(-1).to_numpy()
    holders, held = np.divmod(np.unique((rows * len(distinct) + positions)[positions >= 0]), max(len(distinct), 1))
    writer.write_texts("genomics.change_names", Texts.of(distinct.to_pylist()))
    writer.write_ragged("genomics.changes", [Ragged.grouped(holders, held, size)], np.int32)

    roll_up = Ragged.of(range(term - term % TIERS, term + 1) for term in range(len(symbols) * TIERS))
    return write_index(writer, "genomics", roll_up, np.zeros(roll_up.size))
