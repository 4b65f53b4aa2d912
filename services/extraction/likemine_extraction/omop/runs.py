"""A table's records on disk, in runs from which any range of persons can be cut."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Bools, Ints
from likemine.compiled import kernel
from likemine_extraction.omop.scratch import Scratch

RUN_RECORDS = 1 << 21
BLOCK = 64  # Runs are ordered by blocks of this many rows, and ranges are made of whole blocks.

# Columns of equal length. All have `row`, the person's, and `day`; most have `code`, which says what happened.
Records = dict[str, NDArray[Any]]


def select(records: Records, chosen: Bools | Ints | slice) -> Records:
    return {name: column[chosen] for name, column in records.items()}


def join(parts: list[Records]) -> Records:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class RunWriter:
    """Each column is one file. Records that arrive in order, as they mostly do, just lengthen the last run."""

    def __init__(self, scratch: Scratch, persons: int) -> None:
        self._scratch = scratch
        self._waiting: list[Records] = []
        self._runs: list[_Run] = []
        self._sizes = np.zeros(-(-persons // BLOCK), np.int64)

    def add(self, records: Records) -> None:
        if not len(rows := records["row"]):
            return
        if not self._waiting and _is_ordered(rows) and self._follows(rows):
            self._write(records)
            return
        self._waiting.append(records)
        if sum(len(part["row"]) for part in self._waiting) >= RUN_RECORDS:
            self._write_waiting()

    def close(self) -> None:
        if self._waiting:
            self._write_waiting()
        self._scratch.keep_note("runs", self._runs)
        self._scratch["block_sizes"] = self._sizes

    def _follows(self, rows: Ints) -> bool:
        return not self._runs or rows[0] // BLOCK >= self._runs[-1].last_block

    def _write_waiting(self) -> None:
        records, self._waiting = join(self._waiting), []
        blocks = records["row"] // BLOCK
        self._write(select(records, counting_order(blocks, np.bincount(blocks))))

    def _write(self, records: Records) -> None:
        rows = records["row"]
        first, last, written = int(rows[0]) // BLOCK, int(rows[-1]) // BLOCK, self._runs[-1].stop if self._runs else 0
        run = self._runs.pop() if self._runs and self._follows(rows) else _Run(written, written, first, last)
        self._runs.append(run._replace(stop=written + len(rows), last_block=last))
        self._sizes[first : last + 1] += np.diff(
            np.searchsorted(rows, np.arange(first, last + 2, dtype=np.int32) * BLOCK)
        )
        for name, column in records.items():
            with (self._scratch.folder / name).open("ab") as file:
                file.write(np.ascontiguousarray(column).data)


class _Run(NamedTuple):
    start: int
    stop: int
    first_block: int
    last_block: int


def _is_ordered(rows: Ints) -> bool:
    return not (rows[1:] < rows[:-1]).any()


def read_runs(scratch: Scratch, like: Records, start: int, stop: int) -> list[Records]:
    """The records of the rows from `start` up to `stop`, with the columns of `like`."""
    found = []
    for run in map(_Run._make, scratch.note("runs")):
        if run.first_block * BLOCK < stop and run.last_block >= start // BLOCK:
            rows = np.memmap(scratch.folder / "row", np.int32, "r")[run.start : run.stop]
            first, beyond = run.start + np.searchsorted(rows, np.array([start, stop], np.int32))
            found.append({name: _read(scratch, name, column.dtype, first, beyond) for name, column in like.items()})
    return found


def _read(scratch: Scratch, name: str, dtype: np.dtype[Any], start: int, stop: int) -> NDArray[Any]:
    return np.fromfile(scratch.folder / name, dtype, stop - start, offset=start * dtype.itemsize)


@kernel
def counting_order(groups: Ints, sizes: Ints) -> Ints:
    """A stable argsort, given how often each value occurs."""
    next_free = np.cumsum(sizes) - sizes
    order = np.empty(len(groups), np.int64)
    for index, group in enumerate(groups):
        order[next_free[group]] = index
        next_free[group] += 1
    return order
