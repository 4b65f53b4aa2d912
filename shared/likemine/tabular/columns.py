"""Finding the wanted columns in any table, and giving their values the wanted types."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from likemine.errors import SourceError
from likemine.tabular.dates import Moments
from likemine.tabular.numbers import Ids, Numbers
from likemine.tabular.spellings import BadValueError

BATCH_ROWS = 1 << 18
_NO_TEXT = pa.array(["", "NULL", "null", "NA", "\\N"])


class Kind(Enum):
    """What a column holds, and the Arrow type in which it is returned."""

    ID = pa.int64()
    NUMBER = pa.float64()
    DATE = pa.date32()
    DATETIME = pa.timestamp("us")
    TEXT = pa.string()


@dataclass(frozen=True)
class Column:
    """A wanted column. Case, spaces and punctuation in its name do not matter. An absent optional one is all null."""

    name: str
    kind: Kind = Kind.TEXT
    required: bool = True
    aliases: tuple[str, ...] = ()
    dispensable: bool = False  # No result depends on it, so values that cannot be read are null instead of an error.

    def among(self, names: Iterable[str]) -> list[str]:
        """The names that mean this column: those that spell its own name, or else its first alias found."""
        keyed = [(name_key(name), name) for name in names]
        found = ([name for key, name in keyed if key == name_key(wanted)] for wanted in (self.name, *self.aliases))
        return next(filter(None, found), [])


class RawTable(Protocol):
    """A table as it is stored."""

    @property
    def label(self) -> str: ...

    @property
    def names(self) -> Sequence[str]: ...

    def batches(self, names: Sequence[str]) -> Iterator[pa.RecordBatch]: ...


def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def schema_of(columns: Sequence[Column]) -> pa.Schema:
    return pa.schema([(column.name, column.kind.value) for column in columns])


def collect(batches: Iterable[pa.RecordBatch], columns: Sequence[Column]) -> pa.Table:
    return pa.Table.from_batches(batches, schema_of(columns))


def typed_batches(table: RawTable, columns: Sequence[Column]) -> Iterator[pa.RecordBatch]:
    """The wanted columns under their wanted names and types. Rows that are empty in all of them are left out."""
    stored = {column: _stored_name(table, column) for column in columns}
    if missing := [column.name for column in columns if column.required and stored[column] is None]:
        if _holds_only_its_header(table, columns):
            return
        raise SourceError(f"{table.label} has no column {', '.join(missing)}")
    converters = {column: _converter(column.kind) for column in columns}
    for batch in table.batches(list(dict.fromkeys(filter(None, stored.values())))):
        arrays = []
        for column, name in stored.items():
            try:
                values = converters[column](_decoded(batch[name])) if name else None
            except (BadValueError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                if not column.dispensable:
                    raise SourceError(f"{table.label}, column {column.name}: {error}") from None
                values = None
            arrays.append(pa.nulls(len(batch), column.kind.value) if values is None else values)
        typed = pa.record_batch(arrays, schema=schema_of(columns))
        if all(array.null_count for array in arrays):
            typed = typed.filter(reduce(pc.or_, map(pc.is_valid, arrays)))
        if len(typed):
            yield typed


def _stored_name(table: RawTable, column: Column) -> str | None:
    names = column.among(table.names)
    if len(names) > 1:
        raise SourceError(f"{table.label} has the column {column.name} more than once")
    return names[0] if names else None


def _holds_only_its_header(table: RawTable, columns: Sequence[Column]) -> bool:
    """Loaders that meet an empty CSV file make up names, and store its header as the only row."""
    if not all(re.fullmatch(r"(column|col|c|v|x|f)?\d+", name_key(name)) for name in table.names):
        return False
    rows: list[dict[str, object]] = []
    for batch in table.batches(table.names):
        rows += batch[:2].to_pylist()
        if len(rows) > 1:
            return False
    return bool(rows) and all(column.among(map(str, rows[0].values())) for column in columns if column.required)


def _decoded(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if not (pa.types.is_binary(values.type) or values.type in (pa.large_string(), pa.string_view())):
        return values
    try:
        return values.cast(pa.string())
    except pa.ArrowInvalid:
        raise BadValueError(_first_undecodable(values), "is not UTF-8 text; save the file as UTF-8") from None


def _first_undecodable(values: pa.Array) -> str:
    texts: Iterator[str] = (value.decode(errors="replace") for value in values.drop_null().to_pylist())
    return next(text for text in texts if "\N{REPLACEMENT CHARACTER}" in text)


def _converter(kind: Kind) -> Callable[[pa.Array], pa.Array]:
    match kind:
        case Kind.ID:
            return Ids()
        case Kind.NUMBER:
            return Numbers()
        case Kind.DATE | Kind.DATETIME:
            return Moments(with_time=kind is Kind.DATETIME)
        case Kind.TEXT:
            return _text


def _text(values: pa.Array) -> pa.Array:
    text = pc.utf8_trim_whitespace(pc.ascii_rtrim(values.cast(pa.string()), "\0"))
    return pc.if_else(pc.is_in(text, _NO_TEXT), None, text)
