"""The Jaccard index, in which a feature may weigh more than others, and the seed may have only a share of it."""

import numpy as np

from likemine.arrays import Bools, Floats, Ints, Ragged
from likemine.compiled import kernel
from likemine.snapshot.sets import EMPTY_BITMAP, SEGMENT, SetIndex, TermSets, information_content
from likemine_scoring.comparer import Compared, Comparer, MeasureInput
from likemine_scoring.comparers.bitmaps import add_counts
from likemine_scoring.seed import SetSeed

AMOUNT_BITS = 6  # Bitmaps can only be counted, so unequal amounts are rounded up and counted bit by bit.
# A cohort has thousands of features with smaller shares. The bound grants these to everybody, and reads none of them.
SLIGHT_SHARE = 1 / 64


def comparer(given: MeasureInput) -> Comparer:
    sets = given.sets
    if given.measure == "jaccard":
        return OverlapComparer.plain(sets, given.seed)
    rarest = float(information_content(0, given.snapshot.size))
    return OverlapComparer(sets, given.seed, sets.information, sets.total_information, rarest)


class OverlapComparer(Comparer):
    """With x the sum of share × weight over a row's features: x / (the row's total + the seed's total − x)."""

    def __init__(self, sets: TermSets, seed: SetSeed, weights: Floats, totals: Floats, outside_weight: float) -> None:
        self._sets = sets
        self._seed = seed
        self._weights = weights
        self._totals = totals
        self._amounts = np.zeros(len(weights))
        self._amounts[seed.terms] = seed.shares * weights[seed.terms]
        self._seed_total = float(self._amounts[seed.terms].sum()) + seed.outside * outside_weight

    @classmethod
    def plain(cls, sets: TermSets, seed: SetSeed) -> "OverlapComparer":
        return cls(sets, seed, np.ones(len(sets.holders)), sets.sizes, 1)

    def score(self, rows: Ints) -> Compared:
        sets = self._sets
        rows = rows.astype(np.int64, copy=False)
        return Compared(_scores(rows, sets.recorded, sets.roll_up, self._weights, self._amounts, self._seed_total))

    def present(self) -> Bools:
        return self._sets.sizes > 0

    def add_ceiling(self, total: Floats, weight: float, covered: bool) -> None:
        shares = self._seed.shares
        granted = shares.max(initial=0, where=shares <= SLIGHT_SHARE)
        amounts = (shares - granted) * self._weights[self._seed.terms]
        if self._seed_total > 0:
            terms = self._seed.terms[amounts > 0].astype(np.int64)
            constants = np.array([weight, granted, self._seed_total], np.float32)
            _add_ceiling(total, constants, self._sets.index, self._totals, terms, amounts[amounts > 0])


@kernel
def _scores(
    rows: Ints, recorded: Ragged, roll_up: Ragged, weights: Floats, amounts: Floats, seed_total: float
) -> Floats:
    scores = np.full(len(rows), np.nan)
    last_seen_in = np.full(len(weights), -1, np.int32)
    for position, row in enumerate(rows):
        shared = total = 0.0
        for term in recorded.values[recorded.offsets[row] : recorded.offsets[row + 1]]:
            for signed in roll_up.values[roll_up.offsets[term] : roll_up.offsets[term + 1]]:
                feature = np.uint32(signed)
                is_new = last_seen_in[feature] != position
                last_seen_in[feature] = position
                shared += is_new * amounts[feature]
                total += is_new * weights[feature]
        if recorded.offsets[row] < recorded.offsets[row + 1]:
            scores[position] = shared / (total + seed_total - shared) if shared else 0.0
    return scores


@kernel
def _add_ceiling(
    total: Floats, constants: Floats, index: SetIndex, totals: Floats, terms: Ints, amounts: Floats
) -> None:
    weight, granted, seed_total = constants[0], constants[1], constants[2]
    sums = np.empty(min(SEGMENT, len(total)), np.float32)
    for segment in range(len(index.slots)):
        sums[:] = 0
        _add_common(sums, index, segment, terms, amounts)
        for position, term in enumerate(terms):
            amount = np.float32(amounts[position])
            for person in index.postings[index.starts[segment, term] : index.starts[segment, term + 1]]:
                sums[person] += amount
        start = segment * SEGMENT
        block, own_totals = total[start : start + SEGMENT], totals[start : start + SEGMENT]
        for row in range(len(block)):
            own = own_totals[row]
            shared = min(sums[row] + granted * own, own, seed_total)
            block[row] += weight * shared / (own + seed_total - shared)


@kernel
def _add_common(sums: Floats, index: SetIndex, segment: int, terms: Ints, amounts: Floats) -> None:
    """Add the amounts of the terms that have a bitmap in this segment."""
    slots = index.slots[segment]
    least, most = np.inf, 0.0
    for position, term in enumerate(terms):
        if slots[term] != EMPTY_BITMAP:
            least, most = min(least, amounts[position]), max(most, amounts[position])
    bits = 1 if least == most else AMOUNT_BITS
    steps = (1 << bits) - 1
    chosen = np.empty(len(terms), np.int32)
    for bit in range(bits):
        count = 0
        for position, term in enumerate(terms):
            if slots[term] != EMPTY_BITMAP and int(np.ceil(amounts[position] / most * steps)) >> bit & 1:
                chosen[count] = slots[term]
                count += 1
        add_counts(sums, np.float32(most / steps * (1 << bit)), index.bitmaps, chosen[:count])
