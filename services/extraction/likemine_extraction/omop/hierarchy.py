"""Reads the whole of concept_ancestor. Memory holds five bytes a row; the rest waits on disk."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from likemine.arrays import Ints, Ragged
from likemine.compiled import kernel
from likemine_extraction.omop.numbering import Coder
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.schema import ANCESTORS
from likemine_extraction.omop.scratch import Scratch
from likemine_extraction.omop.values import ids_of

FARTHEST = 255
Distances = NDArray[np.uint8]


class Hierarchy(NamedTuple):
    """As in `Vocabulary`. Every concept is its own ancestor, whether the table says so or not."""

    ids: NDArray[np.int64]
    ancestors: Ragged
    distances: Distances


def read_hierarchy(batches: Iterable[pa.RecordBatch], also: Ints, scratch: Scratch, quality: Quality) -> Hierarchy:
    """The hierarchy of the table's concepts, and of those in `also`."""
    coder, chunks = Coder(), list[str]()
    coder.encode(also)
    for batch in batches:
        below, above = ids_of(batch[0]), ids_of(batch[1])
        distances = batch[2].fill_null(FARTHEST).to_numpy().clip(0, FARTHEST).astype(np.uint8)
        quality.note(ANCESTORS, "incomplete_ancestor", max(column.null_count for column in batch.columns))
        kept = (below != 0) & (above != 0) & (below != above)
        chunks.append(f"edges.{len(chunks)}")
        scratch[chunks[-1]] = np.stack([coder.encode(below[kept]), coder.encode(above[kept])])
        scratch[f"{chunks[-1]}.distances"] = distances[kept]

    order = np.argsort(coder.keys[:, 0])
    ids = coder.keys[order, 0]
    del coder
    entry_of = np.empty(len(ids), np.int32)
    entry_of[order] = np.arange(len(ids))
    lengths = np.ones(len(ids), np.int64)
    for chunk in chunks:
        np.add.at(lengths, scratch[chunk][0], 1)
    offsets = np.cumulative_sum(lengths[order], include_initial=True)
    ancestors, distances = np.empty(offsets[-1], np.int32), np.zeros(offsets[-1], np.uint8)
    ancestors[offsets[:-1]] = np.arange(len(ids))
    next_free = offsets[entry_of] + 1
    for chunk in chunks:
        _place(scratch[chunk], scratch[f"{chunk}.distances"], entry_of, next_free, ancestors, distances)
    size = _drop_repeats(offsets, ancestors, distances)
    return Hierarchy(ids, Ragged(offsets, ancestors[:size]), distances[:size])


@kernel
def _place(edges: Ints, levels: Distances, entry_of: Ints, next_free: Ints, ancestors: Ints, distances: Ints) -> None:
    for edge in range(len(levels)):
        at = next_free[edges[0, edge]]
        next_free[edges[0, edge]] += 1
        ancestors[at], distances[at] = entry_of[edges[1, edge]], levels[edge]


@kernel
def _drop_repeats(offsets: Ints, ancestors: Ints, distances: Ints) -> int:
    """Keep each ancestor once, at its least distance, in place. Returns how many are left."""
    kept_at = np.full(len(offsets), -1, np.int64)
    size = 0
    for entry in range(len(offsets) - 1):
        start, offsets[entry] = offsets[entry], size
        for at in range(start, offsets[entry + 1]):
            ancestor = ancestors[at]
            if kept_at[ancestor] >= offsets[entry]:
                distances[kept_at[ancestor]] = min(distances[kept_at[ancestor]], distances[at])
            else:
                kept_at[ancestor], ancestors[size], distances[size] = size, ancestor, distances[at]
                size += 1
    offsets[-1] = size
    return size
