"""Lab values, by the root mean square of their differences in z."""

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Bools, Floats, Ints
from likemine.compiled import kernel
from likemine.snapshot.features import NO_LAB, Z_STEPS, Labs
from likemine_scoring.comparer import Compared, Comparer
from likemine_scoring.seed import LabSeed

BLOCK = 4096  # Persons whose sums stay in the L1 cache.
# One integer holds a count of tests above a sum of squares, which stays below this for a panel of 100.
ONE_TEST = 1 << 23


class LabsComparer(Comparer):
    def __init__(self, labs: Labs, seed: LabSeed) -> None:
        self._labs = labs
        self._seed = seed
        self._shares = seed.shares / seed.shares.sum()
        self._position = np.full(len(labs.panel), -1)
        self._position[seed.slots] = np.arange(len(seed.slots))

    def score(self, rows: Ints) -> Compared:
        held = self._labs.slots.locate(rows)
        held = held.keep(self._position[self._labs.slots.values[held.values]] >= 0)
        slots, owners = self._labs.slots.values[held.values], held.owners()
        in_seed = self._position[slots]
        gaps = self._labs.scale.z_scores(slots, self._labs.values[held.values]) - self._seed.z_scores[in_seed]
        counts = held.lengths()
        mean_squares = np.bincount(owners, gaps * gaps, len(rows)) / np.where(counts > 0, counts, np.nan)
        return Compared(1 / (1 + np.sqrt(mean_squares)), np.bincount(owners, self._shares[in_seed], len(rows)))

    def present(self) -> Bools:
        shared = [(segment[self._seed.slots] != NO_LAB).any(axis=0) for segment in self._labs.coarse]
        return np.concatenate(shared)[: self._labs.slots.size]

    def add_ceiling(self, total: Floats, weight: float, covered: bool) -> None:
        steps = np.rint(self._seed.z_scores * Z_STEPS).astype(np.int32)
        slots, shares = self._seed.slots.astype(np.int64), self._shares.astype(np.float32)
        _add_ceiling(total, np.float32(weight), covered, self._labs.coarse, slots, steps, shares)


@kernel
def _add_ceiling(
    total: Floats, weight: np.float32, covered: bool, coarse: NDArray[np.int8], slots: Ints, steps: Ints, shares: Floats
) -> None:
    width = coarse.shape[2]
    are_equal = shares.min() == shares.max()
    tallies = np.empty(BLOCK, np.int32)
    coverage = np.ones(BLOCK, np.float32)
    for start in range(0, len(total), BLOCK):
        block, first = total[start : start + BLOCK], start % width
        tallies[:] = 0
        for test in range(len(slots)):
            _tally(tallies, coarse[start // width, slots[test], first : first + len(block)], steps[test])
        if covered and are_equal:
            for row in range(len(block)):
                coverage[row] = np.float32(np.int32(tallies[row] // ONE_TEST)) * shares[0]
        elif covered:
            coverage[:] = 0
            for test in range(len(slots)):
                column, share = coarse[start // width, slots[test], first : first + len(block)], shares[test]
                for row in range(len(column)):
                    coverage[row] += share if column[row] != NO_LAB else np.float32(0)
        for row in range(len(block)):
            tests, squares = np.int32(tallies[row] // ONE_TEST), np.int32(tallies[row] % ONE_TEST)
            distance = np.sqrt(np.float32(squares) / np.float32(tests)) * np.float32(1 / Z_STEPS)
            block[row] += weight * coverage[row] / (np.float32(1) + distance) if tests else np.float32(0)


@kernel
def _tally(tallies: Ints, column: NDArray[np.int8], step: np.int32) -> None:
    for row in range(len(column)):
        # Both sides were rounded, so the true gap is at most one step smaller.
        gap = np.int32(max(np.int32(abs(np.int32(column[row] - step)) - 1), np.int32(0)))
        tallies[row] += np.int32(gap * gap + ONE_TEST) if column[row] != NO_LAB else np.int32(0)
