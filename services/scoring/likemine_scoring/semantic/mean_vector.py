"""The cosine between two sets' mean concept vectors."""

import numpy as np

from likemine.arrays import Bools, Floats, Ints, Ragged
from likemine.compiled import kernel
from likemine.vectors.geometry import unit
from likemine.vectors.layer import VectorLayer
from likemine_scoring.comparer import Compared, Comparer


class MeanVectorComparer(Comparer):
    """A product distributes over a sum, so a candidate costs one number per concept, and its stored length."""

    def __init__(self, layer: VectorLayer, dimension: str, seed_sum: Floats) -> None:
        sets = layer.snapshot.concept_sets[dimension]
        self._recorded = sets.recorded
        self._by_term = layer.cosines(unit(seed_sum)[np.newaxis], sets.concept_ids)[0]
        self._lengths = layer.sum_lengths(dimension)
        self._seed_has_vector = bool(seed_sum.any())

    def present(self, span: slice) -> Bools:
        return (self._lengths[span] > 0) & self._seed_has_vector

    def score(self, rows: Ints) -> Compared:
        if not self._seed_has_vector:
            return Compared(np.full(len(rows), np.nan))
        return Compared(_cosines(self._recorded, self._by_term, self._lengths, rows.astype(np.int64, copy=False)))


@kernel
def _cosines(recorded: Ragged, by_term: Floats, lengths: Floats, rows: Ints) -> Floats:
    offsets, terms = recorded
    cosines = np.empty(len(rows))
    for index, row in enumerate(rows):
        product = 0.0
        for position in range(offsets[row], offsets[row + 1]):
            product += by_term[np.uint32(terms[np.uint64(position)])]
        cosines[index] = min(max(product / lengths[row], 0.0), 1.0) if lengths[row] > 0 else np.nan
    return cosines
