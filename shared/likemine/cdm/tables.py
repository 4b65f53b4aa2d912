"""What every kind of storage offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from typing import Any

import pyarrow as pa

from likemine.tabular import Column

Batches = Generator[pa.RecordBatch, None, None]
Part = Any  # Says, in JSON's types and the storage's own terms, which rows of a table to read. None is all of them.


class Tables(ABC):
    """Tables by their CDM names, whatever their case. Every failure is a `SourceError` with no password in it."""

    @abstractmethod
    def has(self, table: str) -> bool: ...

    @abstractmethod
    def batches(self, table: str, columns: Sequence[Column], part: Part = None) -> Batches:
        """Stream a table, or one of its parts."""

    def parts(self, table: str) -> list[Part]:
        """Parts that hold each row once between them, and can be read side by side."""
        return [None]
