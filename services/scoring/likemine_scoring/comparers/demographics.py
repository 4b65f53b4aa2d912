"""Age, gender and race. Each distinct combination is scored once."""

import numpy as np

from likemine.arrays import Bools, Floats, Ints
from likemine.compiled import kernel
from likemine.dimensions import AGE_BUCKET_YEARS
from likemine.snapshot.features import UNKNOWN_AGE, Demographics
from likemine_scoring.comparer import AddCeiling, Compared, Comparer
from likemine_scoring.seed import DemographicSeed

AGE_WEIGHT, GENDER_WEIGHT, RACE_WEIGHT = 0.4, 0.4, 0.2
UNRELATED_BUCKETS = 4  # Ages this many buckets apart score 0.


class DemographicsComparer(Comparer):
    def __init__(self, groups: Demographics, seed: DemographicSeed) -> None:
        parts = []
        if seed.age_bucket is not None:
            gaps = np.abs(groups.age // AGE_BUCKET_YEARS - seed.age_bucket)
            parts.append((AGE_WEIGHT, groups.age != UNKNOWN_AGE, np.maximum(0, 1 - gaps / UNRELATED_BUCKETS)))
        if seed.gender is not None:
            parts.append((GENDER_WEIGHT, groups.gender != 0, groups.gender == seed.gender))
        if seed.race is not None:
            parts.append((RACE_WEIGHT, groups.race != 0, groups.race == seed.race))

        shared = np.sum([weight * known for weight, known, _ in parts], axis=0)
        earned = np.sum([weight * known * score for weight, known, score in parts], axis=0)
        self._group = groups.group
        self._scores = earned / np.where(shared > 0, shared, np.nan)
        self._coverage = shared / sum(weight for weight, _, _ in parts)

    def score(self, rows: Ints) -> Compared:
        groups = self._group[rows]
        return Compared(self._scores[groups], self._coverage[groups])

    def present(self, span: slice) -> Bools:
        return np.take(self._coverage > 0, self._group[span])

    def ceiling(self, weight: float, covered: bool) -> AddCeiling:
        amounts = (weight * np.fmax(self._scores * self._coverage if covered else self._scores, 0)).astype(np.float32)
        return lambda total, span: _add_by_group(total, self._group[span], amounts)


@kernel
def _add_by_group(total: Floats, groups: Ints, amounts: Floats) -> None:
    for row in range(len(total)):
        total[row] += amounts[np.uint32(groups[row])]
