"""Delimited text. The header is the line that names the wanted columns, which also settles the separator."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from likemine.errors import SourceError
from likemine.tabular.columns import Column

_SEPARATORS = "\t,;|"
_HEAD_BYTES = 1 << 16
_HEAD_LINES = 100
_BLOCK_BYTES = 4 << 20


class DelimitedFile:
    def __init__(
        self, label: str, stream: Callable[[], pa.NativeFile], columns: Sequence[Column], header_optional: bool
    ) -> None:
        self.label, self._stream = label, stream
        with stream() as file:
            raw_lines = file.read(_HEAD_BYTES).splitlines(keepends=True)[:_HEAD_LINES]
        if raw_lines and b"\0" in raw_lines[0]:
            raise SourceError(f"{label} is not UTF-8 text; save the file as CSV in UTF-8")
        lines = [line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in raw_lines]
        splits = [(at, sep, _cells(line, sep)) for at, line in enumerate(lines) if line.strip() for sep in _SEPARATORS]
        if not splits:
            raise SourceError(f"{label} is empty: it has no header with {_required(columns)}")

        def named(cells: list[str]) -> int:
            return sum(bool(column.among(cells)) for column in columns)

        # Ties go to the first line that holds as many names, and there to the separator that splits it most.
        at, self._separator, self.names = max(splits, key=lambda s: (named(s[2]), -s[0], len(s[2])))
        self._rows_start = sum(map(len, raw_lines[: at + 1]))
        if not named(self.names):
            if not header_optional or len(self.names) > len(columns):
                raise SourceError(f"{label} has no header with {_required(columns)}")
            self.names = [column.name for column in columns[: len(self.names)]]
            self._rows_start -= len(raw_lines[at])
        # Athena separates by tabs and never quotes, and some of its names begin with a quotation mark.
        self._quoted = self._separator != "\t" or lines[at].startswith('"')

    def batches(self, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        positions = [str(position) for position in range(len(self.names))]
        wanted = [str(self.names.index(name)) for name in names]
        parsing = _parsing(self._separator, self._quoted)
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(positions, pa.binary()),
            include_columns=positions if self._quoted else wanted,
            null_values=[""],
            strings_can_be_null=True,
        )
        reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=_BLOCK_BYTES, column_names=positions)
        with self._stream() as file:
            file.read(self._rows_start)
            try:
                for batch in pyarrow.csv.open_csv(file, reading, parsing, converting):
                    if self._quoted:
                        self._refuse_swallowed_rows(batch)
                    yield pa.record_batch([self._unquoted(batch[position]) for position in wanted], names=names)
            except pa.ArrowInvalid as error:
                if misshapen := re.search(r"Expected (\d+) columns, got (\d+): (.*)", str(error), re.DOTALL):
                    expected, found, row = misshapen.groups()
                    shape = f"{found} fields where the header has {expected}"
                    raise SourceError(f"{self.label} has a row of {shape}: {row!r}") from None
                if "Empty CSV file" not in str(error):
                    raise

    def _refuse_swallowed_rows(self, batch: pa.RecordBatch) -> None:
        """A text may hold line breaks, but one that holds a row's worth of fields too began with a stray quote."""
        for name, values in zip(self.names, batch.columns, strict=True):
            if _holds(values, b"\n") or _holds(values, b"\r"):
                wide = pc.greater_equal(pc.count_substring(values, self._separator), len(self.names) - 1)
                swallowed = values.filter(pc.and_(wide, pc.match_substring_regex(values, r"[\r\n]")))
                if len(swallowed):
                    start = swallowed[0].as_py()[:80].decode(errors="replace")
                    raise SourceError(f"{self.label}, column {name}: the quotation mark before {start!r} is not closed")

    def _unquoted(self, values: pa.Array) -> pa.Array:
        """Take the quotes off whole values that the parser left alone: after a tab, or after a space."""
        if not _holds(values, b'"'):
            return values
        whole = rf'^ {"+" if self._quoted else "*"}"((?:[^"]|"")*)" *$'
        inner = pc.replace_substring(pc.replace_substring_regex(values, whole, r"\1"), '""', '"')
        return pc.if_else(pc.match_substring_regex(values, whole), inner, values)


@cache
def _parsing(separator: str, quoted: bool) -> pyarrow.csv.ParseOptions:
    """Kept for good: if one of Arrow's threads were the last to hold the handler, it could abort Python at exit."""
    return pyarrow.csv.ParseOptions(
        delimiter=separator,
        quote_char='"' if quoted else False,
        newlines_in_values=quoted,
        invalid_row_handler=lambda row: "error" if row.text.replace(separator, "").strip() else "skip",
    )


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _holds(values: pa.Array, byte: bytes) -> bool:
    data = values.buffers()[2]
    return data is not None and bool((np.frombuffer(data, np.uint8) == ord(byte)).any())


def _required(columns: Sequence[Column]) -> str:
    return ", ".join(column.name for column in columns if column.required)
