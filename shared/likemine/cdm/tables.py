"""What every kind of storage offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import pyarrow as pa

from likemine.tabular import Column, collect


class Tables(ABC):
    """Tables by their CDM names, whatever their case. Every failure is a `SourceError` with no password in it."""

    @abstractmethod
    def has(self, table: str) -> bool: ...

    @abstractmethod
    def batches(self, table: str, columns: Sequence[Column], piece: int | None = None) -> Iterator[pa.RecordBatch]:
        """Stream a table, or one of its pieces."""

    def pieces(self, table: str) -> int:
        """How many pieces of the table can be read side by side."""
        return 1

    def read(self, table: str, columns: Sequence[Column]) -> pa.Table:
        return collect(self.batches(table, columns), columns)
