"""Plain vector arithmetic."""

import numpy as np
from numpy.typing import ArrayLike

from likemine.arrays import Floats, Ints, find


def unit(vectors: Floats) -> Floats:
    """Each vector scaled to length 1. A zero vector stays zero, and so is similar to nothing."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)


def rows_of(ids: Ints, vectors: Floats, wanted: ArrayLike) -> Floats:
    """The vector of each wanted id, or zeros for one that is not among the ascending `ids`."""
    rows = find(ids, wanted)
    if not len(ids):
        return np.zeros((len(rows), vectors.shape[1]), np.float32)
    chosen = vectors[rows]
    chosen[rows < 0] = 0
    return chosen
