"""Reading one delimited or Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from likemine.errors import SourceError
from likemine.tabular.columns import BATCH_ROWS, Column, RawTable, collect, typed_batches
from likemine.tabular.delimited import DelimitedFile

_PARQUET = b"PAR1"
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


def read_table(
    file: Path | bytes, columns: Sequence[Column], *, label: str | None = None, header_optional: bool = False
) -> pa.Table:
    """A whole file. With `header_optional`, text that names none of the columns holds them in their order."""
    return collect(read_batches(file, columns, label=label, header_optional=header_optional), columns)


def read_batches(
    file: Path | bytes,
    columns: Sequence[Column],
    *,
    label: str | None = None,
    header_optional: bool = False,
    row_groups: Sequence[int] | None = None,
) -> Iterator[pa.RecordBatch]:
    """A file of any size, or some row groups of a Parquet file, in bounded memory. Errors call it `label`."""
    label = label or (file.name if isinstance(file, Path) else "The file")

    def stream() -> pa.NativeFile:
        if isinstance(file, bytes):
            copy = pa.BufferOutputStream()  # Arrow's threads must hold nothing of Python's when it exits.
            copy.write(file)
            return pa.BufferReader(copy.getvalue())
        return pa.input_stream(file, compression=_COMPRESSIONS.get(file.suffix.lower()))

    with _reading(label):
        with stream() as opened:
            is_parquet = opened.read(4) == _PARQUET
        table: RawTable = (
            _ParquetFile(label, file, row_groups)
            if is_parquet
            else DelimitedFile(label, stream, columns, header_optional)
        )
        yield from typed_batches(table, columns)


def split(file: Path, most_bytes: int) -> list[tuple[range | None, int]]:
    """The parts of a file that can be read side by side: their row groups, or None for all, and their sizes."""
    with _reading(file.name), pa.OSFile(str(file)) as opened:
        size = opened.size()
        if size <= most_bytes or opened.read(4) != _PARQUET:
            return [(None, size)]
        groups = pq.read_metadata(opened).num_row_groups
    step = max(1, groups * most_bytes // size)
    return [(range(first, min(first + step, groups)), size * step // groups) for first in range(0, groups, step)]


@contextmanager
def _reading(label: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise SourceError(f"{label} cannot be read: {error}") from None


class _ParquetFile:
    def __init__(self, label: str, file: Path | bytes, row_groups: Sequence[int] | None) -> None:
        self.label, self._row_groups = label, row_groups
        # Without a buffer size, a row group is read whole, however large its writer made it.
        self._file = pq.ParquetFile(
            pa.BufferReader(file) if isinstance(file, bytes) else file, buffer_size=1 << 20, pre_buffer=False
        )
        self.names = self._file.schema_arrow.names

    def batches(self, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        yield from self._file.iter_batches(BATCH_ROWS, self._row_groups, names, use_threads=False)
