"""Exact top-k: rows are scored in the order of their ceilings, until no ceiling is left that could win."""

from typing import NamedTuple

import numpy as np

from likemine.api.search import RankBy
from likemine.arrays import Bools, Floats, Ints
from likemine.compiled import kernel
from likemine_scoring.scorer import DECIMALS, Scorer

# Covers the float32 rounding of a ceiling. It is a factor, so that the many rows that tie at 0 need not be scored.
LEEWAY = 1.0002
FEW_CANDIDATES = 1 / 500  # Of the source. Scoring so few is quicker than bounding everybody.
BLOCK = 256
LAST_ROW = 2**32 - 1


class Ranking(NamedTuple):
    """Best first, and by row among equals."""

    rows: Ints
    scores: Floats


def rank(scorer: Scorer, allowed: Bools, limit: int, min_score: float = 0, rank_by: RankBy = "match_score") -> Ranking:
    ranking = Ranking(np.empty(0, np.int64), np.empty(0))
    if not scorer.comparers:
        return ranking
    if np.count_nonzero(allowed) <= FEW_CANDIDATES * len(allowed):
        return rank_rows(scorer, np.flatnonzero(allowed), limit, min_score, rank_by)
    ceilings = scorer.ceilings(rank_by)
    peaks = _peaks(ceilings.view(np.int32), allowed)
    done, count, least = 0, limit + limit // 2 + 12, min_score
    while True:
        rows = _highest(ceilings, allowed, peaks, count, (least - 10.0**-DECIMALS) / LEEWAY)
        if len(new := np.sort(rows[done:])):
            scores = scorer.score(new).by(rank_by)
            ranking = _best(np.append(ranking.rows, new), np.append(ranking.scores, scores), limit, min_score)
        if len(rows) < count:
            return ranking
        if len(ranking.rows) == limit:
            least = ranking.scores[-1]
            reach = round(float(ceilings[rows[-1]]) * LEEWAY, DECIMALS)
            if reach < least or (ceilings[rows[-1]] == 0 and rows[-1] >= ranking.rows[-1]):
                return ranking
        done, count = count, 6 * count


def rank_rows(scorer: Scorer, rows: Ints, limit: int, min_score: float = 0, rank_by: RankBy = "match_score") -> Ranking:
    """Rank some rows by scoring them all."""
    return _best(rows, scorer.score(rows).by(rank_by), limit, min_score)


def _best(rows: Ints, scores: Floats, limit: int, min_score: float) -> Ranking:
    good = scores >= min_score
    rows, scores = rows[good], scores[good]
    order = np.lexsort((rows, -scores))[:limit]
    return Ranking(rows[order], scores[order])


def _highest(ceilings: Floats, allowed: Bools, peaks: Ints, count: int, least: float) -> Ints:
    """Up to `count` allowed rows with a ceiling of at least `least`, highest first, and by row among equals.

    Floats above 0 sort as their bits do, so one integer key holds a ceiling and, below it, the row reversed.
    """
    bar = int(np.float32(max(least, 0)).view(np.int32)) << 32
    if count < len(peaks):  # Each of the `count` highest blocks has a row that reaches this.
        bar = max(bar, int(np.partition(peaks, -count)[-count]))
    keys = _keys_from(bar, ceilings.view(np.int32), allowed, np.flatnonzero(peaks >= bar))
    return LAST_ROW - (np.sort(keys)[::-1][:count] & LAST_ROW)


@kernel
def _peaks(bits: Ints, allowed: Bools) -> Ints:
    """For each block, the key that its last row would have with the block's highest allowed ceiling."""
    peaks = np.empty(-(-len(bits) // BLOCK), np.int64)
    for number in range(len(peaks)):
        start = number * BLOCK
        block, passes = bits[start : start + BLOCK], allowed[start : start + BLOCK]
        highest = np.int32(-1)
        for row in range(len(block)):
            highest = max(highest, np.int32(block[row] | np.int32(np.int32(passes[row]) - np.int32(1))))
        peaks[number] = np.int64(highest) << 32 | LAST_ROW - (start + BLOCK - 1)
    return peaks


@kernel
def _keys_from(bar: int, bits: Ints, allowed: Bools, blocks: Ints) -> Ints:
    keys, filled = np.empty(len(blocks) * BLOCK, np.int64), np.uint64(0)
    for number in blocks:
        start = number * BLOCK
        block, passes = bits[start : start + BLOCK], allowed[start : start + BLOCK]
        for row in range(len(block)):
            keys[filled] = key = np.int64(block[row]) << 32 | LAST_ROW - start - row
            filled += np.uint64((key >= bar) & passes[row])
    return keys[:filled]
