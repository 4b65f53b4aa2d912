"""Rolling sets of terms up."""

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Ints, Ragged
from likemine.compiled import kernel

_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)


def unions(sets: Ragged, expansions: Ragged) -> Ragged:
    """For each set of terms, the distinct terms in their expansions, in no set order."""
    return Ragged(*_unions(sets.offsets, sets.values, expansions.offsets, expansions.values))


def count_holders(sets: Ragged, expansions: Ragged) -> Ints:
    """For each term, how many of the sets reach it through `expansions`."""
    return _count_holders(sets.offsets, sets.values, expansions.offsets, expansions.values)


@kernel
def _unions(offsets: Ints, terms: Ints, starts: Ints, expanded: Ints) -> tuple[NDArray[np.int64], Ints]:
    most = 0
    for term in terms:
        most += starts[term + 1] - starts[term]
    found = np.empty(most + 1, np.int32)
    ends = np.zeros(len(offsets), np.int64)
    last_seen_in = np.full(len(starts), -1, np.int32)
    count = 0
    for row in range(len(offsets) - 1):
        for term in terms[offsets[row] : offsets[row + 1]]:
            for other in expanded[starts[term] : starts[term + 1]]:
                # Written first and kept only if new: a branch here would be unpredictable.
                found[count] = other
                count += last_seen_in[other] != row
                last_seen_in[other] = row
        ends[row + 1] = count
    return ends, found[:count]


@kernel
def _count_holders(offsets: Ints, terms: Ints, starts: Ints, expanded: Ints) -> Ints:
    # A term's count and its last holder (from 1) share a word, so each step is one load and one store.
    words = np.zeros(len(starts) - 1, np.uint64)
    for row in range(len(offsets) - 1):
        holder = np.uint64(row + 1) << _HALF
        for term in terms[offsets[row] : offsets[row + 1]]:
            for position in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                other = np.uint32(expanded[position])
                words[other] = holder | (words[other] & _LOW_HALF) + np.uint64(words[other] < holder)
    return (words & _LOW_HALF).astype(np.int64)
