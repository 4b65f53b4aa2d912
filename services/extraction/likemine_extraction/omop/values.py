"""Arrow columns as plain arrays."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from likemine.snapshot.timeline import NO_DATE, Days


def ids_of(column: pa.Array) -> NDArray[np.int64]:
    """A missing id is 0."""
    return np.asarray((column.fill_null(0) if column.null_count else column).to_numpy())


def days_of(column: pa.Array) -> Days:
    days = column.view(pa.int32())
    return np.asarray((days.fill_null(NO_DATE) if days.null_count else days).to_numpy())
