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
BLOCK = 128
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
    batch, least = 2 * limit + 16, min_score
    while True:
        rows = _highest(ceilings, allowed, batch, (least - 10.0**-DECIMALS) / LEEWAY)
        scores = scorer.score(rows).by(rank_by)
        ranking = _best(np.append(ranking.rows, rows), np.append(ranking.scores, scores), limit, min_score)
        if len(rows) < batch:
            return ranking
        if len(ranking.rows) == limit:
            least = ranking.scores[-1]
            reach = round(float(ceilings[rows[-1]]) * LEEWAY, DECIMALS)
            if reach < least or (ceilings[rows[-1]] == 0 and rows[-1] >= ranking.rows[-1]):
                return ranking
        ceilings[rows] = -1
        batch *= 4


def rank_rows(scorer: Scorer, rows: Ints, limit: int, min_score: float = 0, rank_by: RankBy = "match_score") -> Ranking:
    """Rank some rows by scoring them all."""
    return _best(rows, scorer.score(rows).by(rank_by), limit, min_score)


def _best(rows: Ints, scores: Floats, limit: int, min_score: float) -> Ranking:
    good = scores >= min_score
    rows, scores = rows[good], scores[good]
    order = np.lexsort((rows, -scores))[:limit]
    return Ranking(rows[order], scores[order])


def _highest(ceilings: Floats, allowed: Bools, count: int, least: float) -> Ints:
    """Up to `count` allowed rows with a ceiling of at least `least`, highest first, and by row among equals.

    Floats above 0 sort as their bits do, so one integer key holds a ceiling and, below it, the row reversed.
    """
    bits = ceilings.view(np.int32)
    bar = int(np.float32(max(least, 0)).view(np.int32)) - 1
    keys = np.empty(4 * count + 2 * BLOCK, np.int64)
    row = filled = 0
    while row < len(bits):
        if filled > count:
            keys[:count] = np.partition(keys[:filled], filled - count)[filled - count :]
            filled, bar = count, int(keys[0] >> 32)
        row, filled = _collect(keys, filled, bits, allowed, row, np.int32(bar))
    return LAST_ROW - (np.sort(keys[:filled])[::-1][:count] & LAST_ROW)


@kernel
def _collect(keys: Ints, filled: int, bits: Ints, allowed: Bools, start: int, bar: np.int32) -> tuple[int, int]:
    """Add the keys of rows above the bar until `keys` is nearly full; give the next row, and the number of keys."""
    while start < len(bits) and filled + BLOCK < len(keys):
        block, passes = bits[start : start + BLOCK], allowed[start : start + BLOCK]
        is_wanted = False
        for row in range(len(block)):
            is_wanted |= (block[row] > bar) & passes[row]
        for row in range(len(block) if is_wanted else 0):
            keys[filled] = np.int64(block[row]) << 32 | LAST_ROW - start - row
            filled += (block[row] > bar) & passes[row]
        start += BLOCK
    return start, filled
