"""A column of strings."""

import sys
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from likemine.arrays import Ragged


@dataclass(frozen=True)
class Texts:
    """Strings as UTF-8 bytes and offsets, decoded only when asked for."""

    encoded: Ragged

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        encoded = [text.encode() for text in texts]
        return cls(Ragged.from_lengths([len(text) for text in encoded], np.frombuffer(b"".join(encoded), np.uint8)))

    def __len__(self) -> int:
        return self.encoded.size

    def __getitem__(self, index: int) -> str:
        return self.encoded.row(index).tobytes().decode()

    def take(self, indices: ArrayLike) -> list[str]:
        return Texts(self.encoded.take(indices)).to_list()

    def to_list(self) -> list[str]:
        data = self.encoded.values.tobytes()
        return [data[start:stop].decode() for start, stop in pairwise(self.encoded.offsets.tolist())]

    def find(self, text: str) -> int:
        """The position of a string in a sorted column, or -1."""
        position = bisect_left(self, text)
        return position if position < len(self) and self[position] == text else -1

    def starting(self, prefix: str) -> range:
        """The positions of the strings that begin with a prefix, in a sorted column."""
        return range(bisect_left(self, prefix), bisect_left(self, prefix + chr(sys.maxunicode)))
