"""The similarity of two terms, for many pairs at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from likemine.arrays import Floats, Ints, Ragged, find
from likemine.compiled import kernel

PairMeasure = Literal["jaccard", "resnik", "phenodigm"]
NO_ANCESTOR = -1


@dataclass(frozen=True)
class Pairs:
    """A row per term and a column per target. Every measure follows from the first two arrays."""

    shared: NDArray[np.uint32]  # The number of common ancestors.
    rank: NDArray[np.uint32]  # The most informative of them, as a position in `ancestors` and `bits`.
    sizes: Ints  # The number of ancestors of each term, as a column.
    target_sizes: Ints
    ancestors: Ints
    bits: Floats

    def ancestor(self) -> Ints:
        """The most informative common ancestor, or NO_ANCESTOR."""
        return self.ancestors.take(self.rank)

    def take(self, rows: Ints, columns: Ints) -> "Pairs":
        """Some of the pairs, as flat arrays."""
        cells = rows * len(self.target_sizes) + columns
        sizes = self.sizes.take(rows), self.target_sizes.take(columns)
        return Pairs(self.shared.take(cells), self.rank.take(cells), *sizes, self.ancestors, self.bits)

    def cosine(self) -> Floats:
        cosine: Floats = self.shared / np.sqrt(self.sizes * self.target_sizes)
        return cosine

    def dice(self) -> Floats:
        return 2 * self.shared / (self.sizes + self.target_sizes)

    def score(self, measure: PairMeasure, dtype: DTypeLike = np.float64) -> Floats:
        if measure == "resnik":
            return _looked_up(self.bits.astype(dtype), self.rank.ravel()).reshape(self.rank.shape)
        shared = self.shared.astype(dtype)
        jaccard: Floats = shared / (self.sizes.astype(dtype) + self.target_sizes.astype(dtype) - shared)
        return jaccard if measure == "jaccard" else np.sqrt(jaccard * self.score("resnik", dtype))


class TermPairs:
    """Compares any terms with one fixed list of targets.

    `ancestors` is reflexive. A term whose information is NaN counts in Jaccard but is never the common ancestor.
    Rather than intersect two sets per pair, each ancestor of a term visits the targets below it: about three
    steps per pair on HPO.
    """

    def __init__(self, ancestors: Ragged, targets: Ints, information_of: Callable[[Ints], Floats]) -> None:
        self._ancestors = ancestors
        above = ancestors.take(targets)
        self._sizes = above.lengths()
        self._common, positions = np.unique(above.values, return_inverse=True)
        information = information_of(self._common)
        # Ancestors are ranked from worst to best: by information, then by depth, then by lower id. Rank 0 is none.
        depths = ancestors.offsets[self._common + 1] - ancestors.offsets[self._common]
        order = np.lexsort((-self._common, depths, np.nan_to_num(information, nan=-1)))
        self._ranks = np.argsort(order) + 1
        self._below = Ragged.grouped(self._ranks[positions], above.owners().astype(np.uint32), len(order) + 1)
        self._bits = np.append(0, np.nan_to_num(information[order]))
        self._ranked = np.append(NO_ANCESTOR, np.where(np.isnan(information), NO_ANCESTOR, self._common)[order])

    def compare(self, terms: Ints) -> Pairs:
        """A term of -1 is one that the hierarchy lacks: it has nothing in common with any target."""
        above = self._ancestors.take(terms.clip(min=0))
        positions = find(self._common, above.values)
        visitors = Ragged(above.offsets, positions).keep((positions >= 0) & (terms >= 0)[above.owners()])
        ranks = Ragged(visitors.offsets, self._ranks[visitors.values])
        shared, rank = _visit(ranks, self._below, len(self._sizes))
        return Pairs(shared, rank, above.lengths()[:, np.newaxis], self._sizes, self._ranked, self._bits)


@kernel
def _visit(ranks: Ragged, below: Ragged, width: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    all_shared = np.zeros((len(ranks.offsets) - 1, width), np.uint32)
    all_best = np.zeros_like(all_shared)
    for row in range(len(all_shared)):
        shared, best = all_shared[row], all_best[row]
        for rank in np.sort(ranks.values[ranks.offsets[row] : ranks.offsets[row + 1]]):
            targets = below.values[below.offsets[rank] : below.offsets[rank + 1]]
            if len(targets) == width:  # A root: whole-array steps vectorise.
                shared += np.uint32(1)
                best[:] = rank
            else:
                for index in range(len(targets)):
                    shared[targets[index]] += 1
                    best[targets[index]] = rank
    return all_shared, all_best


@kernel
def _looked_up(table: Floats, positions: NDArray[np.uint32]) -> Floats:
    """`take` would first widen the positions, and check each."""
    found = np.empty(len(positions), table.dtype)
    for index in range(len(positions)):
        found[index] = table[positions[index]]
    return found


def best_columns(scores: Floats, jaccard: Floats, terms: Ints, others: Ints) -> Ints:
    """For each of `terms` (rows), the best of `others`: ties go to itself, the higher Jaccard, then the lower id."""
    tied = scores >= scores.max(axis=1, keepdims=True) - 1e-9
    closeness = np.where(tied, jaccard + (terms[:, np.newaxis] == others), -1)
    closest = closeness == closeness.max(axis=1, keepdims=True)
    columns: Ints = np.where(closest, others, np.iinfo(others.dtype).max).argmin(axis=1)
    return columns
