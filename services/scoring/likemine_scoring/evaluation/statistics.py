"""Figures over seeds, with bootstrap intervals.

A statistic takes one value for each seed, and how often each resample counts that seed. It gives a figure a resample.
"""

from collections.abc import Callable

import numpy as np

from likemine.api.evaluation import Estimate
from likemine.arrays import Floats, Ints

RESAMPLES = 1000

Statistic = Callable[[Floats, Floats], Floats]


def resample(groups: Ints, random_seed: int) -> Floats:
    """[resample, seed]. The first is the sample itself. Seeds of one group are not independent, so they go together."""
    distinct, group_of = np.unique(groups, return_inverse=True)
    size = len(distinct)
    drawn = np.random.default_rng(random_seed).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return np.vstack([np.ones(size, np.float32), drawn.astype(np.float32)])[:, group_of]


def estimate(figures: Floats) -> Estimate:
    """From a statistic's figures for `resample`. One that is undefined, as without any event, is left out."""
    low, high = np.nanpercentile(figures, [2.5, 97.5])
    return Estimate(value=round(float(figures[0]), 6), low=round(float(low), 6), high=round(float(high), 6))


def mean(values: Floats, counts: Floats) -> Floats:
    return np.asarray(counts @ values.astype(np.float64) / counts.sum(axis=1))


def median(values: Floats, counts: Floats) -> Floats:
    """
    >>> median(np.array([9.0, 1, 2, 4]), np.array([[1.0, 1, 1, 1], [3, 1, 0, 0]])).tolist()
    [3.0, 9.0]
    """
    order = np.argsort(values)
    reached = counts[:, order].cumsum(axis=1)
    half = reached[:, -1:] / 2
    lower, upper = order[(reached >= half).argmax(axis=1)], order[(reached > half).argmax(axis=1)]
    return np.asarray((values[lower] + values[upper]) / 2)


def concordance(days: Ints, had_event: Floats) -> Statistic:
    """Harrell's C: of the pairs in which one is known to have had the event first, the share whose risks say so."""
    earlier = np.flatnonzero(had_event)
    own_days = days[earlier, np.newaxis]
    comparable = ((own_days < days) | ((own_days == days) & (had_event == 0))).astype(np.float32)

    def statistic(risks: Floats, counts: Floats) -> Floats:
        def total(pairs: Floats) -> Floats:
            return np.asarray(((counts[:, earlier] @ pairs) * counts).sum(axis=1, dtype=np.float64))

        # Equal risks count a half, even if their sums were made in another order.
        rounded = risks.round(9).astype(np.float32)
        agreement = comparable * np.sign(rounded[earlier, np.newaxis] - rounded)
        with np.errstate(invalid="ignore"):
            return 0.5 + 0.5 * total(agreement) / total(comparable)

    return statistic
