"""The inner loop of best matching: for many seed terms at once, the best score among each candidate's terms.

Scores are held in fixed point, at most one cache line per term. As bytes, rounded up, they bound everybody's score for
64 seed terms in one pass; as 32-bit words they give it exactly for 16, with sums that do not depend on order.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from likemine.arrays import Floats, Ints, Ragged
from likemine.compiled import LINE_BYTES, aligned, kernel

_HALF_LINE = LINE_BYTES // 2  # Enough for most patients, and then a large vocabulary's table fits the L2 cache.
_TILE = 256
Cell = type[np.uint8] | type[np.uint32]


class Fixed(NamedTuple):
    cells: NDArray[Any]  # [term, lane]
    step: float  # The score that a cell of 1 stands for.

    def times(self, factor: float) -> "Fixed":
        return Fixed(self.cells, self.step * factor)


def in_lanes(table: Floats, top: float, cell: Cell, round_up: bool) -> list[Fixed]:
    """A table of [seed term, term], with values from 0 to `top`, cut into as many passes as it needs."""
    size = cell().itemsize
    parts = (table[start : start + LINE_BYTES // size] for start in range(0, len(table), LINE_BYTES // size))
    return [
        _fixed(part, (_HALF_LINE if len(part) * size <= _HALF_LINE else LINE_BYTES) // size, top, cell, round_up)
        for part in parts
    ]


def in_one_lane(values: Floats, top: float, cell: Cell, round_up: bool) -> Fixed:
    return _fixed(values[np.newaxis], 1, top, cell, round_up)


def _fixed(table: Floats, width: int, top: float, cell: Cell, round_up: bool) -> Fixed:
    length, most = table.shape[1] * width * cell().itemsize, float(np.iinfo(cell).max)
    cells = aligned(length).view(cell).reshape(-1, width)
    cells[:] = 0
    _fill(cells, table, most / top, most, round_up)
    return Fixed(cells, top / most)


@kernel
def _fill(cells: NDArray[Any], table: Floats, scale: float, most: float, round_up: bool) -> None:
    rounded = np.empty(_TILE, cells.dtype)
    for start in range(0, len(cells), _TILE):
        tile = cells[start : start + _TILE]
        for lane in range(len(table)):
            scores = table[lane, start : start + _TILE]
            for term in range(len(scores)):  # Apart from the strided stores, so that it vectorises.
                steps = scores[term] * scale
                rounded[term] = np.uint32(min(np.ceil(steps) if round_up else steps + 1e-5, most))
            for term in range(len(scores)):
                tile[term, lane] = rounded[term]


@kernel
def add_matches(
    lanes: Fixed, by_term: Fixed, is_mean: bool, recorded: Ragged, rows: Ints | None, total: Floats
) -> None:
    """Add for each row the sum of each lane's maximum over its terms, and the sum or mean of `by_term` over them."""
    offsets, terms = recorded
    cells, column = lanes.cells, by_term.cells
    is_narrow = cells.strides[0] == _HALF_LINE
    for index in range(len(total)):
        row = np.uint64(index if rows is None else rows[index])
        start, stop = offsets[row], offsets[row + np.uint64(1)]
        if is_narrow:
            maxima, own = _scan_half_lines(cells, column, terms, start, stop)
        else:
            maxima, own = _scan_lines(cells, column, terms, start, stop)
        total[index] += lanes.step * maxima + by_term.step * own / (max(stop - start, 1) if is_mean else 1)


@kernel
def largest(by_term: Floats, recorded: Ragged, rows: Ints) -> Floats:
    """For each row, the largest `by_term` among its terms."""
    offsets, terms = recorded
    found = np.empty(len(rows))
    for index, row in enumerate(rows):
        best = np.float32(0)
        for position in range(offsets[row], offsets[row + 1]):
            best = max(best, by_term[np.uint32(terms[np.uint64(position)])])
        found[index] = best
    return found


def _scanner(row_bytes: int) -> Any:
    """Numba keeps a running maximum in memory. An LLVM vector stays in registers, on any processor."""

    def scan(_: Any, cells: Any, column: Any, terms: Any, start: Any, stop: Any) -> Any:
        signature = types.UniTuple(types.int64, 2)(cells, column, terms, start, stop)
        return signature, partial(_generate_scan, row_bytes)

    return intrinsic(scan)


def _generate_scan(row_bytes: int, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cells, column, terms = (
        context.make_array(kind)(context, builder, array).data
        for kind, array in zip(signature.args[:3], arguments[:3], strict=True)
    )
    bits = signature.args[0].dtype.bitwidth
    width, long = row_bytes * 8 // bits, ir.IntType(64)
    vector, wide = (ir.VectorType(ir.IntType(size), width) for size in (bits, 2 * bits))
    best, own = (cgutils.alloca_once_value(builder, zero) for zero in (vector([0] * width), long(0)))
    with cgutils.for_range_slice(builder, arguments[3], arguments[4], long(1)) as (position, _):
        term = builder.zext(builder.load(builder.gep(terms, [position])), long)
        line = builder.bitcast(builder.gep(cells, [builder.mul(term, long(width))]), vector.as_pointer())
        scores, so_far = builder.load(line, align=1), builder.load(best)
        builder.store(builder.select(builder.icmp_unsigned(">", scores, so_far), scores, so_far), best)
        builder.store(
            builder.add(builder.load(own), builder.zext(builder.load(builder.gep(column, [term])), long)), own
        )
    name = f"llvm.vector.reduce.add.v{width}{wide.element}"
    add_lanes = cgutils.get_or_insert_function(builder.module, ir.FunctionType(wide.element, [wide]), name)
    maxima = builder.zext(builder.call(add_lanes, [builder.zext(builder.load(best), wide)]), long)
    return context.make_tuple(builder, signature.return_type, [maxima, builder.load(own)])


_scan_half_lines, _scan_lines = _scanner(_HALF_LINE), _scanner(LINE_BYTES)
