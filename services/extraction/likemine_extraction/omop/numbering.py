"""Turning 64-bit ids into small numbers, at a few nanoseconds each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Ints
from likemine.compiled import kernel

Codes = NDArray[np.int32]


class Directory(NamedTuple):
    """Finds ids in a sorted array. Their leading bits say where to look, so that a search is mostly one step."""

    ids: NDArray[np.int64]
    starts: Codes

    @classmethod
    def of(cls, ids: NDArray[np.int64]) -> "Directory":
        buckets = (ids - ids[0]).view(np.uint64) >> np.uint64(_shift(ids))
        return cls(ids, np.cumulative_sum(np.bincount(buckets.view(np.int64)), dtype=np.int32, include_initial=True))

    def find(self, wanted: Ints) -> Codes:
        """The position of each wanted id, or -1."""
        return _find(self.ids, self.starts, np.uint64(_shift(self.ids)), wanted)


def _shift(ids: Ints) -> int:
    return max(0, (int(ids[-1]) - int(ids[0])).bit_length() - len(ids).bit_length())


@kernel
def _find(ids: Ints, starts: Ints, shift: np.uint64, wanted: Ints) -> Codes:
    found = np.empty(len(wanted), np.int32)
    position = -1
    for index, key in enumerate(wanted):
        if index == 0 or key != wanted[index - 1]:
            position = -1
            if ids[0] <= key <= ids[-1]:
                bucket = np.int64((np.uint64(key) - np.uint64(ids[0])) >> shift)
                low, high = np.int64(starts[bucket]), np.int64(starts[bucket + 1])
                while high - low > 1:
                    middle = (low + high) >> 1
                    low, high = (middle, high) if ids[middle] <= key else (low, middle)
                if ids[low] == key:
                    position = int(low)
        found[index] = position
    return found


class Coder:
    """Numbers ids, or pairs of them, in the order in which they are first seen."""

    def __init__(self) -> None:
        self._count = 0
        self._make_room(1 << 10)

    @property
    def keys(self) -> NDArray[np.int64]:
        """[code, 2]"""
        return self._keys[: self._count]

    def encode(self, first: Ints, second: Ints | None = None) -> Codes:
        second = np.zeros(len(first), np.int64) if second is None else second
        codes, done = np.empty(len(first), np.int32), 0
        while True:
            done, self._count = _encode(first, second, done, codes, self._slots, self._keys, self._count)
            if done == len(first):
                return codes
            known = self.keys.T.copy()
            self._make_room(2 * self._count)
            self.encode(*known)

    def _make_room(self, keys: int) -> None:
        self._slots = np.full(2 * keys, -1, np.int32)
        self._keys = np.empty((keys, 2), np.int64)
        self._count = 0


@kernel
def _encode(
    first: Ints, second: Ints, start: int, codes: Codes, slots: Codes, keys: Ints, count: int
) -> tuple[int, int]:
    """An open-addressing hash table. Stops early when `keys` is full."""
    mask = np.uint64(len(slots) - 1)
    for index in range(start, len(first)):
        one, other = first[index], second[index]
        mixed = (np.uint64(one) + np.uint64(other) * np.uint64(0xC2B2AE3D27D4EB4F)) * np.uint64(0x9E3779B97F4A7C15)
        slot = (mixed >> np.uint64(32)) & mask
        code = slots[slot]
        while code >= 0 and (keys[code, 0] != one or keys[code, 1] != other):
            slot = (slot + np.uint64(1)) & mask
            code = slots[slot]
        if code < 0:
            if count == len(keys):
                return index, count
            code, slots[slot] = np.int32(count), count
            keys[count, 0], keys[count, 1] = one, other
            count += 1
        codes[index] = code
    return len(first), count
