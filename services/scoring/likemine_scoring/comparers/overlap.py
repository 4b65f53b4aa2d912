"""The Jaccard index, in which a feature may weigh more than others, and the seed may have only a share of it."""

import numpy as np

from likemine.arrays import Bools, Floats, Ints, Ragged
from likemine.compiled import ROWS_FETCHED, aligned, fetch_lists, kernel
from likemine.snapshot.sets import EMPTY_BITMAP, SEGMENT, TermSets, information_content
from likemine_scoring.comparer import AddCeiling, Compared, Comparer, MeasureInput
from likemine_scoring.comparers.bitmaps import Words, add_counts
from likemine_scoring.cores import segments_of
from likemine_scoring.seed import SetSeed

AMOUNT_BITS = 6  # Bitmaps can only be counted, so unequal amounts are rounded up and counted bit by bit.
# A cohort has thousands of features with smaller shares. The bound grants these to everybody, and reads none of them.
SLIGHT_SHARE = 1 / 16
SLIGHT_WEIGHED_SHARE = 1 / 32  # Rare features weigh more, so granting them loosens the bound more.
NEARLY_ALL = 0.95  # Of all that anybody has. A union with this much is granted whole, and unread too.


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
        return cls(sets, seed, sets.equal_weights, sets.sizes, 1)

    def score(self, rows: Ints) -> Compared:
        sets = self._sets
        rows = rows.astype(np.int64, copy=False)
        return Compared(_scores(rows, sets.recorded, sets.roll_up, self._weights, self._amounts, self._seed_total))

    def present(self, span: slice) -> Bools:
        return self._sets.sizes[span] > 0

    def ceiling(self, weight: float, covered: bool) -> AddCeiling:
        shares, holders = self._seed.shares, self._sets.holders
        is_nearly_all = shares @ holders[self._seed.terms] >= NEARLY_ALL * self._sets.features
        slight = SLIGHT_SHARE if self._weights is self._sets.equal_weights else SLIGHT_WEIGHED_SHARE
        granted = shares.max(initial=0, where=is_nearly_all | (shares <= slight))
        amounts = (shares - granted) * self._weights[self._seed.terms]
        terms, amounts = self._seed.terms[amounts > 0].astype(np.int64), amounts[amounts > 0]
        constants = np.array([weight, granted, self._seed_total], np.float32)
        slots, bitmaps, starts, postings = self._sets.index

        def add(total: Floats, span: slice) -> None:
            if self._seed_total > 0:
                own = segments_of(span)
                _add_ceiling(
                    total, constants, slots[own], bitmaps, starts[own], postings, self._totals[span], terms, amounts
                )

        return add


@kernel
def _scores(
    rows: Ints, recorded: Ragged, roll_up: Ragged, weights: Floats, amounts: Floats, seed_total: float
) -> Floats:
    scores = np.full(len(rows), np.nan)
    last_seen_in = np.full(len(weights), -1, np.int32)
    for position, row in enumerate(rows):
        if position % ROWS_FETCHED == 0:
            fetch_lists(recorded, rows[position : position + ROWS_FETCHED])
        terms, shared, total = recorded.values[recorded.offsets[row] : recorded.offsets[row + 1]], 0.0, 0.0
        fetch_lists(roll_up, terms)
        for term in terms:
            for signed in roll_up.values[roll_up.offsets[term] : roll_up.offsets[term + 1]]:
                feature = np.uint32(signed)
                is_new = last_seen_in[feature] != position
                last_seen_in[feature] = position
                shared += is_new * amounts[feature]
                total += is_new * weights[feature]
        if len(terms):
            scores[position] = shared / (total + seed_total - shared) if shared else 0.0
    return scores


@kernel
def _add_ceiling(
    total: Floats,
    constants: Floats,
    slots: Ints,
    bitmaps: Words,
    starts: Ints,
    postings: Ints,
    totals: Floats,
    terms: Ints,
    amounts: Floats,
) -> None:
    weight, granted, seed_total = constants[0], constants[1], constants[2]
    sums = aligned(4 * min(SEGMENT, len(total))).view(np.float32)
    for segment in range(len(slots)):
        sums[:] = 0
        _add_common(sums, slots[segment], bitmaps, terms, amounts)
        _add_rare(sums, Ragged(starts[segment], postings), terms, amounts)
        start = segment * SEGMENT
        block, own_totals = total[start : start + SEGMENT], totals[start : start + SEGMENT]
        for row in range(len(block)):
            own = own_totals[row]
            shared = min(sums[row] + granted * own, own, seed_total)
            block[row] += weight * shared / (own + seed_total - shared)


@kernel
def _add_rare(sums: Floats, postings: Ragged, terms: Ints, amounts: Floats) -> None:
    """Add the amounts of the terms that have a list in this segment."""
    fetch_lists(postings, terms)
    for position, term in enumerate(terms):
        amount = np.float32(amounts[position])
        persons = postings.values[postings.offsets[term] : postings.offsets[term + 1]]
        for person in range(len(persons)):
            sums[persons[person]] += amount


@kernel
def _add_common(sums: Floats, slots: Ints, bitmaps: Words, terms: Ints, amounts: Floats) -> None:
    """Add the amounts of the terms that have a bitmap in this segment."""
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
        add_counts(sums, np.float32(most / steps * (1 << bit)), bitmaps, chosen[:count])
