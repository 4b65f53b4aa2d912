"""Counts, for all persons of a segment at once, how many of some bitmaps hold them."""

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Floats, Ints
from likemine.compiled import aligned, kernel
from likemine.snapshot.sets import BITMAP_WORDS, EMPTY_BITMAP

Words = NDArray[np.uint64]

AT_ONCE = 8
PLANES = 8  # Plane k holds bit k of each person's count.
MOST_COUNTED = (2**PLANES - 1) // AT_ONCE * AT_ONCE
STRIDE = BITMAP_WORDS + 40  # Between planes. Were it a multiple of 4 KB, they would all want the same cache lines.
LOW_BITS = np.uint64(0x0101010101010101)


@kernel
def add_counts(sums: Floats, amount: np.float32, bitmaps: Words, slots: Ints) -> None:
    """For each chosen bitmap, add `amount` to the sums of the persons in it."""
    planes = aligned(8 * PLANES * STRIDE).view(np.uint64)
    group = np.empty(AT_ONCE, np.int32)
    for start in range(0, len(slots), MOST_COUNTED):
        planes[:] = 0
        for first in range(start, min(start + MOST_COUNTED, len(slots)), AT_ONCE):
            for member in range(AT_ONCE):
                group[member] = slots[first + member] if first + member < len(slots) else EMPTY_BITMAP
            _add_group(planes, bitmaps, group)
        _spread(sums, amount, planes)


@kernel
def _add_three(a: np.uint64, b: np.uint64, c: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Sixty-four full adders side by side: the sums and the carries."""
    return a ^ b ^ c, (a & b) | ((a ^ b) & c)


@kernel
def _add_group(planes: Words, bitmaps: Words, group: Ints) -> None:
    """A Harley-Seal tree of carry-save adders."""
    a, b, c, d = bitmaps[group[0]], bitmaps[group[1]], bitmaps[group[2]], bitmaps[group[3]]
    e, f, g, h = bitmaps[group[4]], bitmaps[group[5]], bitmaps[group[6]], bitmaps[group[7]]
    for word in range(BITMAP_WORDS):
        ones, twos_ab = _add_three(planes[word], a[word], b[word])
        ones, twos_cd = _add_three(ones, c[word], d[word])
        ones, twos_ef = _add_three(ones, e[word], f[word])
        ones, twos_gh = _add_three(ones, g[word], h[word])
        twos, fours_abcd = _add_three(planes[STRIDE + word], twos_ab, twos_cd)
        twos, fours_efgh = _add_three(twos, twos_ef, twos_gh)
        fours, carry = _add_three(planes[2 * STRIDE + word], fours_abcd, fours_efgh)
        planes[word], planes[STRIDE + word], planes[2 * STRIDE + word] = ones, twos, fours
        for plane in range(3, PLANES):
            held = planes[plane * STRIDE + word]
            planes[plane * STRIDE + word] = held ^ carry
            carry &= held


@kernel
def _spread(sums: Floats, amount: np.float32, planes: Words) -> None:
    """Gather each person's bits into a byte. One bit of every byte of a bitmap is a run of neighbouring persons."""
    counts = aligned(8 * BITMAP_WORDS)
    words = counts.view(np.uint64)
    for bit in range(8):
        for word in range(BITMAP_WORDS):
            gathered = np.uint64(0)
            for plane in range(PLANES):
                gathered |= (planes[plane * STRIDE + word] >> np.uint64(bit) & LOW_BITS) << np.uint64(plane)
            words[word] = gathered
        run = sums[bit * len(counts) : (bit + 1) * len(counts)]
        for person in range(len(run)):
            run[person] += amount * np.float32(counts[person])
