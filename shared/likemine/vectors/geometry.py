"""Plain vector arithmetic."""

import numpy as np

from likemine.arrays import Floats


def unit(vectors: Floats) -> Floats:
    """Each vector scaled to length 1. A zero vector stays zero, and so is similar to nothing."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)
