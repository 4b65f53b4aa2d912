"""Lab values, by the root mean square of their differences in z."""

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Bools, Floats, Ints, Ragged
from likemine.compiled import ROWS_FETCHED, aligned, fetch_lists, kernel
from likemine.snapshot.features import NO_LAB, Z_LIMIT, Z_STEPS, Labs, LabScale
from likemine_scoring.comparer import AddCeiling, Compared, Comparer
from likemine_scoring.cores import segments_of
from likemine_scoring.seed import LabSeed

Steps = NDArray[np.int8]

BLOCK = 16_384  # Persons whose sums stay in the cache.
AT_ONCE = 4  # Memory gives several streams faster than one.


class LabsComparer(Comparer):
    def __init__(self, labs: Labs, seed: LabSeed) -> None:
        self._labs = labs
        self._seed = seed
        self._z_scores, self._shares = np.zeros((2, len(labs.panel)))
        self._z_scores[seed.slots], self._shares[seed.slots] = seed.z_scores, seed.shares / seed.shares.sum()

    def score(self, rows: Ints) -> Compared:
        labs, rows = self._labs, rows.astype(np.int64, copy=False)
        return Compared(*_scores(rows, labs.slots, labs.values, labs.scale, self._z_scores, self._shares))

    def present(self, span: slice) -> Bools:
        shared = [segment[self._seed.slots].max(axis=0) != NO_LAB for segment in self._labs.coarse[segments_of(span)]]
        return np.concatenate(shared)[: span.stop - span.start]

    def ceiling(self, weight: float, covered: bool) -> AddCeiling:
        slots, steps = self._seed.slots.astype(np.int64), np.rint(self._seed.z_scores * Z_STEPS).astype(np.int8)
        coarse, shares = self._labs.coarse, self._shares[slots]
        return lambda total, span: _add_ceiling(
            total, np.float32(weight), covered, coarse[segments_of(span)], slots, steps, shares
        )


@kernel
def z_score(scale: LabScale, slot: int, value: float) -> float:
    return float(min(max((value - scale.means[slot]) / scale.deviations[slot], -Z_LIMIT), Z_LIMIT))


@kernel
def fetch_results(slots: Ragged, values: Floats, rows: Ints, position: int) -> None:
    """In a loop over `rows`, ask memory for the next few rows' results."""
    if position % ROWS_FETCHED == 0:
        fetch_lists(slots, rows[position : position + ROWS_FETCHED])
        fetch_lists(Ragged(slots.offsets, values), rows[position : position + ROWS_FETCHED])


@kernel
def _scores(
    rows: Ints, slots: Ragged, values: Floats, scale: LabScale, seed: Floats, shares: Floats
) -> tuple[Floats, Floats]:
    scores, coverage = np.empty(len(rows)), np.zeros(len(rows))
    for position, row in enumerate(rows):
        fetch_results(slots, values, rows, position)
        squares, tests = 0.0, 0
        for at in range(slots.offsets[row], slots.offsets[row + 1]):
            slot = slots.values[at]
            squares += (shares[slot] > 0) * (z_score(scale, slot, values[at]) - seed[slot]) ** 2
            tests += shares[slot] > 0
            coverage[position] += shares[slot]
        scores[position] = 1 / (1 + np.sqrt(squares / tests))
    return scores, coverage


@kernel
def _add_ceiling(
    total: Floats, weight: np.float32, covered: bool, coarse: Steps, slots: Ints, steps: Steps, shares: Floats
) -> None:
    width = coarse.shape[2]
    squares, counts, coverage = aligned(2 * BLOCK).view(np.uint16), aligned(BLOCK), aligned(4 * BLOCK).view(np.float32)
    coverage[:] = 1
    is_counted = covered and shares.min() == shares.max()
    share = np.float32(shares[0])
    for start in range(0, len(total), BLOCK):
        block, columns, first = total[start : start + BLOCK], coarse[start // width], start % width
        last = first + len(block)
        squares[:], counts[:] = 0, 0
        for test in range(0, len(slots), AT_ONCE):
            _tally(squares, counts, columns, first, last, slots[test : test + AT_ONCE], steps[test : test + AT_ONCE])
        if covered and not is_counted:
            coverage[:] = 0
            for test in range(len(slots)):
                column, amount = columns[slots[test], first:last], np.float32(shares[test])
                for row in range(len(column)):
                    coverage[row] += amount if column[row] != NO_LAB else np.float32(0)
        for row in range(len(block)):
            tests = np.float32(counts[row])
            # 1 / (1 + sqrt(squares / tests)), with one division.
            score = tests / (tests + np.sqrt(np.float32(squares[row]) * tests) * np.float32(1 / Z_STEPS))
            block[row] += weight * score * (tests * share if is_counted else coverage[row]) if tests else np.float32(0)


@kernel
def _tally(squares: Ints, counts: Ints, columns: Steps, first: int, last: int, slots: Ints, steps: Steps) -> None:
    """Add up to four tests. A column that nobody has a value in fills the places left over."""
    size = len(slots)
    blank = np.full(last - first if size < AT_ONCE else 0, NO_LAB, np.int8)
    a = columns[slots[0], first:last]
    b = columns[slots[1], first:last] if size > 1 else blank
    c = columns[slots[2], first:last] if size > 2 else blank
    d = columns[slots[3], first:last] if size > 3 else blank
    step_a, step_b, step_c, step_d = steps[0], steps[1 % size], steps[2 % size], steps[3 % size]
    for row in range(len(a)):
        square, count = _add_square(squares[row], counts[row], a[row], step_a)
        square, count = _add_square(square, count, b[row], step_b)
        square, count = _add_square(square, count, c[row], step_c)
        squares[row], counts[row] = _add_square(square, count, d[row], step_d)


@kernel
def _add_square(squares: np.uint16, count: np.uint8, value: np.int8, step: np.int8) -> tuple[np.uint16, np.uint8]:
    """The narrow types keep many persons in one register. A sum that sticks at its top is still a lower bound."""
    gap = np.uint8(np.int8(max(value, step)) - np.int8(min(value, step)))
    # Both sides were rounded, so the true gap may be one step smaller.
    least = np.uint16(np.uint8(max(gap, np.uint8(1)) - np.uint8(1)) if value != NO_LAB else np.uint8(0))
    added = min(np.uint16(least * least), np.uint16(~squares))
    return np.uint16(squares + added), np.uint8(count + np.uint8(value != NO_LAB))
