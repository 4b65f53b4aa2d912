"""A table's records on disk, in runs from which any range of persons can be cut."""

from collections.abc import Iterator
from typing import Any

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
    def __init__(self, scratch: Scratch, persons: int) -> None:
        self._scratch = scratch
        self._waiting: list[Records] = []
        self._spans: list[tuple[int, int]] = []
        self._sizes = np.zeros(-(-persons // BLOCK), np.int64)

    def add(self, records: Records) -> None:
        if len(records["row"]):
            self._waiting.append(records)
        if sum(len(part["row"]) for part in self._waiting) >= RUN_RECORDS:
            self._write_run()

    def close(self) -> None:
        if self._waiting:
            self._write_run()
        self._scratch.keep_note("spans", self._spans)
        self._scratch["block_sizes"] = self._sizes

    def _write_run(self) -> None:
        run, self._waiting = join(self._waiting), []
        blocks = run["row"] // BLOCK
        sizes = np.bincount(blocks, minlength=len(self._sizes))
        if (blocks[1:] < blocks[:-1]).any():
            run = select(run, counting_order(blocks, sizes))
        for name, column in run.items():
            self._scratch[f"{len(self._spans)}.{name}"] = column
        self._spans.append((int(run["row"].min()), int(run["row"].max())))
        self._sizes += sizes


def read_runs(scratch: Scratch, names: list[str], start: int, stop: int) -> Iterator[Records]:
    """The records of the rows from `start` up to `stop`."""
    for run, (first, last) in enumerate(scratch.note("spans")):
        if first < stop and last >= start:
            part = slice(*np.searchsorted(scratch[f"{run}.row"], np.array([start, stop], np.int32)))
            yield {name: scratch[f"{run}.{name}"][part] for name in names}


@kernel
def counting_order(groups: Ints, sizes: Ints) -> Ints:
    """A stable argsort, given how often each value occurs."""
    next_free = np.cumsum(sizes) - sizes
    order = np.empty(len(groups), np.int64)
    for index, group in enumerate(groups):
        order[next_free[group]] = index
        next_free[group] += 1
    return order
