"""The one way that kernels are compiled, and their ways of waiting less for memory."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from likemine.arrays import Ints, Ragged

LINE_BYTES = 64  # Of the processor's cache.
ROWS_FETCHED = 32  # About as many as the processor can wait for at once.

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. After changing a kernel, touch the files of the kernels that call it.

    Kernels release the GIL, so that a worker's heartbeat goes on, and divide as NumPy does, which lets loops vectorise.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@kernel
def aligned(size: int) -> NDArray[np.uint8]:
    """Bytes, not yet set, that begin with a cache line. A vector that straddles two lines costs double."""
    memory = np.empty(size + LINE_BYTES, np.uint8)
    start = LINE_BYTES - np.int64(memory.ctypes.data) % LINE_BYTES
    return memory[start : start + size]


@kernel
def fetch_lists(lists: Ragged, chosen: Ints) -> None:
    """Ask memory for some scattered lists all at once, before they are read one by one."""
    for index in chosen:
        for position in range(lists.offsets[index], lists.offsets[index + 1], LINE_BYTES // lists.values.itemsize):
            _prefetch(lists.values, position)
        _prefetch(lists.values, lists.offsets[index + 1] - 1)


def _declare_prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # For reading, into every cache, as data.
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(flag.type for flag in flags)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *flags])

    return numba.types.void(array, index), generate


_prefetch = intrinsic(_declare_prefetch)  # Any index is safe.
