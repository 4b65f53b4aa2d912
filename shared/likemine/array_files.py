"""Reads NumPy's files from any thread."""

import threading
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

# NumPy reads a header with ast.literal_eval, which raises SystemError in Python 3.11.7 if two threads are in it.
_ONE_READER = threading.Lock()


def map_array(path: Path) -> NDArray[Any]:
    """An .npy file, which stays open while the array is in use."""
    with _ONE_READER:
        return np.asarray(np.load(path, mmap_mode="r"))


def read_arrays(file: Path | IO[bytes]) -> dict[str, NDArray[Any]]:
    """All of an .npz file."""
    with _ONE_READER, np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)
