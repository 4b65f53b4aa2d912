"""Spreads one search of a large source over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

from likemine.snapshot.sets import SEGMENT

THREADS = min(os.cpu_count() or 1, 4)  # More would only wait for memory.
_helpers = ThreadPoolExecutor(max(THREADS - 1, 1), "search")

T = TypeVar("T")


def spans(size: int, step: int = SEGMENT) -> list[slice]:
    """Up to one span for each thread. They cover `size` rows, and begin at multiples of `step`."""
    steps = -(-size // step)
    threads = max(min(THREADS, steps), 1)
    cuts = [min(steps * thread // threads * step, size) for thread in range(threads + 1)]
    return [slice(*ends) for ends in pairwise(cuts)]


def segments_of(span: slice) -> slice:
    return slice(span.start // SEGMENT, -(-span.stop // SEGMENT))


def side_by_side(work: Callable[[slice], T], parts: Sequence[slice]) -> list[T]:
    helped = [(part, _helpers.submit(work, part)) for part in parts[1:]]
    own = work(parts[0])
    # When other searches keep every core busy, a helper may not have begun yet.
    return [own, *(work(part) if future.cancel() else future.result() for part, future in helped)]
