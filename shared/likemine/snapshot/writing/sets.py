"""Writes sets of terms and their index."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Floats, Ints, Ragged
from likemine.compiled import kernel
from likemine.dimensions import Dimension, RollUp
from likemine.snapshot.columns import ColumnWriter
from likemine.snapshot.sets import BITMAP_BYTES, BITMAP_WORDS, EMPTY_BITMAP, SEGMENT, information_content
from likemine.snapshot.vocabulary import Vocabulary
from likemine.unions import count_holders, unions

# With more holders than this in a segment, adding a bitmap is quicker than walking a list.
MOST_POSTINGS = SEGMENT // 64


def write_concept_sets(
    writer: ColumnWriter, dimension: Dimension, vocabulary: Vocabulary, in_use: Ints, chunks: Iterable[Ragged]
) -> int:
    """Write one dimension, and return how many rows have it.

    `in_use` holds every recorded vocabulary entry, ascending. The chunks hold each row's distinct entries, ascending.
    """
    assert dimension.roll_up is not None
    name = dimension.key
    entries = np.unique(vocabulary.roll_up(in_use, RollUp.CLOSURE).values)
    term_of = np.zeros(len(vocabulary.ids), np.int32)
    term_of[entries] = np.arange(len(entries))

    def by_term(rule: RollUp) -> Ragged:
        expanded = vocabulary.roll_up(in_use, rule)
        return Ragged.grouped(term_of[in_use][expanded.owners()], term_of[expanded.values], len(entries))

    ancestors = by_term(RollUp.CLOSURE)
    writer.write_ragged(f"{name}.recorded", (Ragged(c.offsets, term_of[c.values]) for c in chunks), np.int32)
    reach = np.zeros(len(entries), np.int64)
    for recorded in segments(writer, f"{name}.recorded"):
        reach += count_holders(recorded, ancestors)
    writer.append(f"{name}.concept_ids", vocabulary.ids[entries])
    writer.write_ragged(f"{name}.ancestors", [ancestors], np.int32)
    writer.append(f"{name}.reach", reach)
    information = information_content(reach, writer.length(f"{name}.recorded.offsets") - 1)
    return write_index(writer, name, by_term(dimension.roll_up), information)


def write_index(writer: ColumnWriter, name: str, roll_up: Ragged, information: Floats) -> int:
    """Index the sets already written as `name.recorded`, and return how many are not empty."""
    writer.write_ragged(f"{name}.roll_up", [roll_up], np.int32)
    writer.append(f"{name}.index.bitmaps", np.zeros((1, BITMAP_WORDS), np.uint64))
    writer.append(f"{name}.index.postings", np.empty(0, np.uint16))
    all_holders = np.zeros(roll_up.size, np.int64)
    covered = 0
    for recorded in segments(writer, f"{name}.recorded"):
        features = unions(recorded, roll_up)
        holders = _count(features.values, roll_up.size)
        is_common = holders > MOST_POSTINGS
        slots = np.where(is_common, np.cumsum(is_common) - 1, -1).astype(np.int32)
        starts = np.cumulative_sum(np.where(is_common, 0, holders), include_initial=True)
        bitmaps, postings, totals = _invert(features.offsets, features.values, slots, starts, information)

        slots = np.where(is_common, slots + writer.length(f"{name}.index.bitmaps"), EMPTY_BITMAP).astype(np.int32)
        writer.append(f"{name}.index.slots", slots[np.newaxis])
        writer.append(f"{name}.index.bitmaps", bitmaps.view(np.uint64))
        writer.append(f"{name}.index.starts", starts[np.newaxis] + writer.length(f"{name}.index.postings"))
        writer.append(f"{name}.index.postings", postings)
        writer.append(f"{name}.sizes", features.lengths().astype(np.float32))
        writer.append(f"{name}.total_information", totals)
        all_holders += holders
        covered += int(np.count_nonzero(features.lengths()))
    writer.append(f"{name}.holders", all_holders)
    return covered


def segments(writer: ColumnWriter, name: str) -> Iterator[Ragged]:
    """A ragged column that is already written, one index segment at a time."""
    rows = writer.length(f"{name}.offsets") - 1
    for start in range(0, rows, SEGMENT):
        yield writer.read_ragged(name, start, min(start + SEGMENT, rows))


@kernel
def _count(terms: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    for term in terms:
        counts[term] += 1
    return counts


@kernel
def _invert(
    offsets: Ints, terms: Ints, slots: Ints, starts: Ints, information: Floats
) -> tuple[NDArray[np.uint8], NDArray[np.uint16], Floats]:
    bitmaps = np.zeros(((slots >= 0).sum(), BITMAP_BYTES), np.uint8)
    postings = np.empty(starts[-1], np.uint16)
    totals = np.empty(len(offsets) - 1, np.float32)
    next_free = starts.copy()
    for person in range(len(offsets) - 1):
        total = 0.0
        for term in terms[offsets[person] : offsets[person + 1]]:
            total += information[term]
            if slots[term] >= 0:
                bitmaps[slots[term], person % BITMAP_BYTES] |= 1 << (person // BITMAP_BYTES)
            else:
                postings[next_free[term]] = person
                next_free[term] += 1
        totals[person] = total
    return bitmaps, postings, totals
