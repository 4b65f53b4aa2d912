"""Array shapes that every service uses."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


class Ragged(NamedTuple):
    """A list of lists in two arrays: list `i` is `values[offsets[i]:offsets[i + 1]]`. Kernels accept it as it is.

    >>> lists = Ragged.of([[7, 8], [], [9]])
    >>> lists.row(0).tolist(), lists.take([2, 0]).values.tolist()
    ([7, 8], [9, 7, 8])
    """

    offsets: NDArray[np.int64]
    values: NDArray[Any]

    @classmethod
    def of(cls, lists: Iterable[Sequence[int] | Ints], dtype: DTypeLike = np.int32) -> "Ragged":
        arrays = [np.asarray(values, dtype) for values in lists]
        return cls.from_lengths([len(values) for values in arrays], np.concatenate([np.empty(0, dtype), *arrays]))

    @classmethod
    def from_lengths(cls, lengths: ArrayLike, values: NDArray[Any]) -> "Ragged":
        return cls(np.cumulative_sum(np.asarray(lengths, np.int64), include_initial=True), values)

    @classmethod
    def grouped(cls, owners: Ints, values: NDArray[Any], size: int) -> "Ragged":
        """Put each value in its owner's list, keeping their order."""
        return cls.from_lengths(np.bincount(owners, minlength=size), values[np.argsort(owners, kind="stable")])

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def owners(self) -> NDArray[np.int32]:
        """For each value, the list that holds it."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths())

    def row(self, index: int) -> NDArray[Any]:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def between(self, start: int, stop: int) -> "Ragged":
        offsets = self.offsets[start : stop + 1]
        return Ragged(offsets - offsets[0], self.values[offsets[0] : offsets[-1]])

    def locate(self, indices: ArrayLike) -> "Ragged":
        """The chosen lists, holding positions in `values`; these also index columns that run beside it."""
        chosen = np.asarray(indices, np.int64)
        if len(chosen) == 1:  # Every search for one person comes this way several times.
            start, stop = self.offsets[chosen[0]], self.offsets[chosen[0] + 1]
            return Ragged(np.array([0, stop - start]), np.arange(start, stop))
        starts = self.offsets[chosen]
        lengths = self.offsets[chosen + 1] - starts
        offsets = np.cumulative_sum(lengths, include_initial=True)
        return Ragged(offsets, np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]))

    def take(self, indices: ArrayLike) -> "Ragged":
        offsets, positions = self.locate(indices)
        return Ragged(offsets, self.values[positions])

    def keep(self, mask: Bools) -> "Ragged":
        """The same lists, with only the values that `mask` marks."""
        return Ragged(np.cumulative_sum(mask, dtype=np.int64, include_initial=True)[self.offsets], self.values[mask])

    def transposed(self, size: int) -> "Ragged":
        """For each of `size` possible values, the lists that hold it."""
        return Ragged.grouped(self.values, self.owners(), size)


def find(ordered: NDArray[Any], wanted: ArrayLike) -> NDArray[np.int64]:
    """The position of each wanted value in a sorted array, or -1."""
    values = np.asarray(wanted, ordered.dtype)
    if not len(ordered):
        return np.full(values.shape, -1)
    positions = np.searchsorted(ordered, values).clip(max=len(ordered) - 1)
    return np.where(ordered[positions] == values, positions, -1)
