"""What a score means: how candidates in general score against the same seed."""

import numpy as np

from likemine.api.results import TypicalScore
from likemine.api.search import RankBy
from likemine.arrays import Bools, Floats
from likemine_scoring.scorer import Scorer

SAMPLE = 100
UNUSUAL_Z = 3
SMALLEST_SAMPLE = 10
DECIMALS = 4


def typical_score(scorer: Scorer, allowed: Bools, rank_by: RankBy, hits: Floats) -> TypicalScore | None:
    """None if too few candidates can be compared to tell."""
    stride = int(np.count_nonzero(allowed)) // SAMPLE | 1  # Odd, in case ids alternate between two kinds of person.
    drawn = scorer.score(np.flatnonzero(allowed[::stride]) * stride).by(rank_by)
    scores = np.sort(drawn[drawn >= 0])
    if len(scores) < SMALLEST_SAMPLE:
        return None
    mean, sd = float(scores.mean()), float(scores.std(ddof=1))
    unusual_above = round(mean + UNUSUAL_Z * sd, DECIMALS)
    return TypicalScore(
        sample=len(scores),
        median=round(float(scores[(len(scores) - 1) // 2] + scores[len(scores) // 2]) / 2, DECIMALS),
        mean=round(mean, DECIMALS),
        sd=round(sd, DECIMALS),
        unusual_above=unusual_above,
        stands_out=bool(len(hits) and round(hits[0], DECIMALS) > unusual_above),
    )


def z_scores(typical: TypicalScore | None, scores: Floats) -> list[float | None]:
    if typical is None or not typical.sd:
        return [None] * len(scores)
    return list(((scores - typical.mean) / typical.sd).round(2).tolist())
