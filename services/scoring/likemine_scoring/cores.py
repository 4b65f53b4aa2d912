"""Spreads one search of a large source over the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from likemine.snapshot.sets import SEGMENT

THREADS = min(os.cpu_count() or 1, 4)  # More would only wait for memory.
_helpers = ThreadPoolExecutor(max(THREADS - 1, 1), "search")


def segments_of(span: slice) -> slice:
    return slice(span.start // SEGMENT, -(-span.stop // SEGMENT))


def in_spans(size: int, work: Callable[[slice], None]) -> None:
    """Call `work` side by side for spans of whole segments that cover `size` rows."""
    segments = -(-size // SEGMENT)
    threads = min(THREADS, segments)
    cuts = [min(segments * thread // threads * SEGMENT, size) for thread in range(threads + 1)]
    own, *others = (slice(*ends) for ends in pairwise(cuts))
    helped = [_helpers.submit(work, span) for span in others]
    work(own)
    for span, future in zip(others, helped, strict=True):
        # When other searches keep every core busy, a helper may not have begun yet.
        if future.cancel():
            work(span)
        else:
            future.result()
