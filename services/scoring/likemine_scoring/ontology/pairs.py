"""The similarity of two terms, for many pairs at once."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Floats, Ints, Ragged
from likemine.compiled import kernel

PairMeasure = Literal["jaccard", "resnik", "phenodigm"]
NO_ANCESTOR = -1


class Pairs(NamedTuple):
    """Matrices with a row per term and a column per target."""

    jaccard: Floats
    resnik: Floats
    ancestor: NDArray[np.int32]
    """The most informative common ancestor, or NO_ANCESTOR."""

    def score(self, measure: PairMeasure) -> Floats:
        if measure == "phenodigm":
            return np.sqrt(self.jaccard * self.resnik)
        return self.jaccard if measure == "jaccard" else self.resnik


class TermPairs:
    """Compares any terms with one fixed list of targets.

    `ancestors` is reflexive. A term whose `information` is NaN counts in Jaccard but is never the common ancestor.
    Rather than intersect two sets per pair, each ancestor of a term visits the targets below it: about three
    steps per pair on HPO.
    """

    def __init__(self, ancestors: Ragged, information: Floats, targets: Ints) -> None:
        self._ancestors, self._information = ancestors, information
        of_targets = ancestors.take(targets)
        self._sizes = of_targets.lengths().astype(np.float64)
        below = of_targets.transposed(ancestors.size)
        self._below = Ragged(below.offsets, below.values.astype(np.uint32))

    def compare(self, terms: Ints) -> Pairs:
        above = self._ancestors.take(terms)
        information = self._information[above.values]
        depths = self._ancestors.offsets[above.values + 1] - self._ancestors.offsets[above.values]
        # The best ancestor comes last: the most informative, then the most specific, then the lowest.
        order = np.lexsort((-above.values, depths, np.nan_to_num(information, nan=-1), above.owners()))
        shape = len(terms), len(self._sizes)
        pairs = Pairs(np.empty(shape), np.empty(shape), np.empty(shape, np.int32))
        ranked = Ragged(above.offsets, above.values[order].astype(np.int32))
        _compare(ranked, information[order].astype(np.float64), self._below, self._sizes, pairs)
        return pairs


@kernel
def _compare(ranked: Ragged, information: Floats, below: Ragged, sizes: Floats, pairs: Pairs) -> None:
    # One word per target, so one store per visit: its best ancestor's rank (from 1), and how many it shares.
    visits = np.empty(len(sizes), np.uint32)
    for row in range(len(ranked.offsets) - 1):
        start, size = ranked.offsets[row], ranked.offsets[row + 1] - ranked.offsets[row]
        bits = np.zeros(size + 1)
        ancestors = np.full(size + 1, NO_ANCESTOR, np.int32)
        visits[:] = 0
        for rank in range(1, size + 1):
            ancestor = ranked.values[start + rank - 1]
            if not np.isnan(information[start + rank - 1]):
                bits[rank], ancestors[rank] = information[start + rank - 1], ancestor
            targets = below.values[below.offsets[ancestor] : below.offsets[ancestor + 1]]
            if len(targets) == len(sizes):
                for target in range(len(sizes)):  # A root: this loop vectorises.
                    visits[target] = (visits[target] & 0xFFFF) + 1 + (rank << 16)
            else:
                for index in range(len(targets)):
                    visits[targets[index]] = (visits[targets[index]] & 0xFFFF) + 1 + (rank << 16)
        jaccard, resnik, best = pairs.jaccard[row], pairs.resnik[row], pairs.ancestor[row]
        for target in range(len(sizes)):
            shared = visits[target] & 0xFFFF
            jaccard[target] = shared / (size + sizes[target] - shared)
        for target in range(len(sizes)):
            best_rank = np.uint32(visits[target] >> 16)
            resnik[target], best[target] = bits[best_rank], ancestors[best_rank]
