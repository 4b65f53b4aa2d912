"""How the best matches of two sets of terms become one score."""

from typing import NamedTuple

import numpy as np

from likemine.api.common import Aggregate
from likemine.arrays import Floats


class Sides(NamedTuple):
    """A figure for the seed's terms and one for the candidate's, per candidate."""

    seed: Floats
    candidate: Floats


def average(aggregate: Aggregate, totals: Sides, counts: Sides) -> Floats:
    """From the sums of best matches and the numbers of terms. `oak` counts only terms that have a match."""
    tiny = np.finfo(np.float32).tiny
    if aggregate == "oak":
        return (totals.seed + totals.candidate) / np.maximum(counts.seed + counts.candidate, tiny)
    forward = totals.seed / counts.seed
    return forward if aggregate == "one_sided" else (forward + totals.candidate / np.maximum(counts.candidate, 1)) / 2
