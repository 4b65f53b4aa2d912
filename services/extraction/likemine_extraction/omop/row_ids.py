"""Counts repeated row ids without holding them. They are kept as stretches of consecutive ids, of which most
tables have few.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from likemine.arrays import Ints

_SAMPLE_EVERY = 1 << 10
_SAMPLES_AT_ONCE = 1 << 11
_LIMITS = np.iinfo(np.int64)


def stretches(ids: Ints) -> Ints:
    """[2, stretch]: the first ids, ascending, and the last. A repeated id begins another stretch."""
    if (ids[1:] < ids[:-1]).any():
        ids = np.sort(ids)
    ends = np.flatnonzero(np.diff(ids) != 1)
    return np.stack([np.append(ids[:1], ids[ends + 1]), np.append(ids[ends], ids[-1:])])


def count_repeats(load: Callable[[], Iterable[Ints]]) -> int:
    """How many ids repeat another, given a way to go through the stretches of all runs."""
    samples = np.sort(np.concatenate([np.empty(0, np.int64), *(run[0, ::_SAMPLE_EVERY].copy() for run in load())]))
    cuts = np.unique(samples[::_SAMPLES_AT_ONCE]).tolist()
    repeats = 0
    for low, beyond in pairwise([*cuts, _LIMITS.max + 1]):
        high = beyond - 1
        parts = [
            run[:, np.searchsorted(run[1], low) : np.searchsorted(run[0], high, "right")].clip(low, high)
            for run in load()
        ]
        firsts, lasts = np.sort(np.concatenate(parts, axis=1), axis=1)
        overlaps = lasts[:-1] >= firsts[1:]
        repeats += int((lasts[:-1][overlaps] - firsts[1:][overlaps] + 1).sum())
    return repeats
