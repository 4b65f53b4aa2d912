"""The inner loop of best matching: for many seed terms at once, the best score among each candidate's terms.

Scores are held in fixed point, one cache line per term. As bytes, rounded up, they bound everybody's score for 64
seed terms in one pass; as 32-bit words they give it exactly for 16, with sums that do not depend on order.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from likemine.arrays import Floats, Ints, Ragged
from likemine.compiled import kernel

LINE_BYTES = 64
Cell = type[np.uint8] | type[np.uint32]


class Lanes(NamedTuple):
    """A few seed terms' scores against every term."""

    cells: NDArray[Any]  # [term, seed term]
    step: float  # The score that a cell of 1 stands for.


def lanes_of(table: Floats, cell: Cell, round_up: bool) -> list[Lanes]:
    """`table` is [seed term, term], and holds nothing below 0."""
    width, most = LINE_BYTES // cell().itemsize, float(np.iinfo(cell).max)
    found = []
    for start in range(0, len(table), width):
        part = table[start : start + width]
        memory = np.zeros((table.shape[1] + 1) * LINE_BYTES, np.uint8)
        aligned = memory[-memory.ctypes.data % LINE_BYTES :][: table.shape[1] * LINE_BYTES]
        lanes = Lanes(aligned.view(cell).reshape(-1, width), (float(part.max()) or 1) / most)
        _fill(lanes.cells, part, 1 / lanes.step, 1 - 1e-4 if round_up else 1e-4)
        found.append(lanes)
    return found


@kernel
def _fill(cells: NDArray[Any], table: Floats, scale: float, rounding: float) -> None:
    for term in range(len(cells)):
        for lane in range(len(table)):
            cells[term, lane] = np.int64(table[lane, term] * scale + rounding)


@kernel
def add_maxima(lanes: Lanes, by_term: Floats, recorded: Ragged, rows: Ints, maxima: Floats, sums: Floats) -> None:
    """For each row, add Σ of each lane's maximum over its terms to `maxima`, and put Σ `by_term` in `sums`."""
    offsets, terms = recorded
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        total, sums[index] = _scan(lanes.cells, by_term, terms, offsets[row], offsets[row + np.uint64(1)])
        maxima[index] += lanes.step * total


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


def _scan_in_llvm(_: Any, cells: Any, by_term: Any, terms: Any, start: Any, stop: Any) -> Any:
    """Numba keeps a running maximum in memory. An LLVM vector stays in registers, on any processor."""
    signature = types.Tuple((types.int64, types.float64))(cells, by_term, terms, start, stop)
    bits = cells.dtype.bitwidth
    width = LINE_BYTES * 8 // bits

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        table, weights, values = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip((cells, by_term, terms), arguments, strict=False)
        )
        long, double, vector = ir.IntType(64), ir.DoubleType(), ir.VectorType(ir.IntType(bits), width)
        best = cgutils.alloca_once_value(builder, vector([0] * width))
        total = cgutils.alloca_once_value(builder, double(0))
        with cgutils.for_range_slice(builder, arguments[3], arguments[4], long(1)) as (position, _):
            term = builder.zext(builder.load(builder.gep(values, [position])), long)
            line = builder.bitcast(builder.gep(table, [builder.mul(term, long(width))]), vector.as_pointer())
            scores, so_far = builder.load(line, align=1), builder.load(best)
            builder.store(builder.select(builder.icmp_unsigned(">", scores, so_far), scores, so_far), best)
            weight = builder.fpext(builder.load(builder.gep(weights, [term])), double)
            builder.store(builder.fadd(builder.load(total), weight), total)
        wide = ir.VectorType(ir.IntType(2 * bits), width)
        name = f"llvm.vector.reduce.add.v{width}{wide.element}"
        add_lanes = cgutils.get_or_insert_function(builder.module, ir.FunctionType(wide.element, [wide]), name)
        maxima = builder.zext(builder.call(add_lanes, [builder.zext(builder.load(best), wide)]), long)
        return context.make_tuple(builder, signature.return_type, [maxima, builder.load(total)])

    return signature, generate


_scan = intrinsic(_scan_in_llvm)
