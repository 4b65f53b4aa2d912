"""Every name that a model has encoded, kept across sources and runs."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np
import xxhash
from numpy.typing import NDArray

from likemine.arrays import Bools, Floats, find
from likemine.vectors.model import ModelCard

log = logging.getLogger(__name__)


class VectorCache:
    """A folder of small files that never change, so any number of machines can add to it, and a crash loses one."""

    def __init__(self, home: Path, model: ModelCard) -> None:
        self.folder = home / "embedding" / "names" / model.fingerprint

    def add(self, texts: Sequence[str], vectors: Floats) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It shows which concepts the sources use.
        draft = self.folder / f"{uuid4().hex}.draft"
        with draft.open("wb") as file:
            np.savez(file, keys=_keys(texts), vectors=vectors)
        draft.rename(draft.with_suffix(".npz"))

    def look_up(self, texts: Sequence[str], width: int) -> tuple[Floats, Bools]:
        """A row for each text, and which of them were found."""
        wanted, back = np.unique(_keys(texts), return_inverse=True)
        vectors, found = np.zeros((len(wanted), width), np.float32), np.zeros(len(wanted), bool)
        for path in self.folder.glob("*.npz"):
            if found.all():
                break
            try:
                places = find(wanted, _keys_in(path))
                if (hits := places >= 0).any():
                    vectors[places[hits]] = _read(path, "vectors")[hits]
                    found[places[hits]] = True
            except (BadZipFile, EOFError, KeyError, ValueError):
                log.warning("The cached vectors in %s are damaged and will be encoded again", path)
                path.unlink(missing_ok=True)
        return vectors[back], found[back]


def _read(path: Path, name: str) -> NDArray[Any]:
    with path.open("rb") as file, np.load(file) as shard:
        return np.asarray(shard[name])


@cache
def _keys_in(path: Path) -> NDArray[np.bytes_]:
    return _read(path, "keys")


def _keys(texts: Sequence[str]) -> NDArray[np.bytes_]:
    return np.array([xxhash.xxh3_128_digest(text.encode()) for text in texts], "S16")
