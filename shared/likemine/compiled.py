"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk.

    Kernels release the GIL, so that a worker's heartbeat goes on, and divide as NumPy does, which lets loops vectorise.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
