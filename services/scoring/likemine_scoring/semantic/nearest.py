"""Embedding mode's candidates: the persons whose vectors are nearest to the seed's."""

from collections.abc import Mapping
from typing import NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Bools, Floats, Ints
from likemine.compiled import kernel
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.vectors.layer import VectorLayer
from likemine_scoring.seed import Seed
from likemine_scoring.semantic.concepts import required_layer
from likemine_scoring.semantic.query import query_for

FEWEST_CANDIDATES = 200
CANDIDATES_PER_HIT = 8
QUERY_STEPS = 2**14  # With codes up to 127, a product of 512 values still fits 32 bits.


class Neighbours(NamedTuple):
    rows: Ints  # Ascending.
    cosines: Floats
    warnings: list[str]


def nearest(
    snapshot: Snapshot,
    vectors: str | None,
    seed: Seed,
    weights: Mapping[str, float],
    allowed: Bools,
    limit: int,
    job: RunningJob | None = None,
) -> Neighbours:
    """The allowed rows to re-score for `limit` hits. MissingVectorsError says why there are none to be had."""
    layer = required_layer(snapshot, vectors)
    query, warnings = query_for(layer, seed, weights, job)
    count = max(FEWEST_CANDIDATES, limit * CANDIDATES_PER_HIT)
    return Neighbours(*nearest_rows(layer, query, allowed, count), warnings)


def nearest_rows(layer: VectorLayer, query: Floats, allowed: Bools, count: int) -> tuple[Ints, Floats]:
    """The index makes a shortlist of the allowed rows from coarse codes, and the finer stored vectors decide."""
    rows = _shortlist(layer, query, allowed, count)
    products = _products(layer.codes, rows, np.rint(query * QUERY_STEPS).astype(np.int16))
    cosines = (products * layer.scales[rows] / QUERY_STEPS).clip(-1, 1)
    best = np.sort(np.argsort(-cosines, kind="stable")[:count])
    return rows[best], cosines[best]


def _shortlist(layer: VectorLayer, query: Floats, allowed: Bools, count: int) -> Ints:
    candidates = np.count_nonzero(allowed)
    # The more candidates there are, the closer they crowd. This much keeps recall above 0.95 with uneven weights too.
    size = 4 * count + int(60 * np.cbrt(candidates))
    # Reading few persons' vectors in full is quicker than scanning everybody's coarse codes.
    if layer.index is None or candidates <= max(size, len(allowed) // 50):
        return np.flatnonzero(allowed)
    bitmap = np.packbits(allowed, bitorder="little")
    selector = faiss.IDSelectorBitmap(bitmap)
    rows = layer.index.search(query[np.newaxis], size, params=faiss.SearchParameters(sel=selector))[1][0]
    return np.sort(rows[rows >= 0])


@kernel
def _products(codes: NDArray[np.int8], rows: Ints, query: NDArray[np.int16]) -> Ints:
    products = np.empty(len(rows), np.int32)
    for position in range(len(rows)):
        code, total = codes[rows[position]], np.int32(0)
        for column in range(len(query)):
            total = np.int32(total + np.int32(code[column]) * np.int32(query[column]))
        products[position] = total
    return products
