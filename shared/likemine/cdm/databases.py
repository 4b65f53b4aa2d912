"""Tables and views in a database. Each driver is imported when it is needed, and only ever reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from likemine.cdm.location import Location, Storage
from likemine.cdm.tables import Batches, Part, Tables
from likemine.errors import SourceError
from likemine.tabular import Column
from likemine.tabular.columns import BATCH_ROWS, typed_batches

_DUCKDB_SETTINGS: dict[str, Any] = {"memory_limit": "512MB", "autoinstall_known_extensions": False}


@dataclass(frozen=True)
class Relation:
    label: str
    names: Sequence[str]
    select: Callable[[Sequence[str]], Iterator[pa.RecordBatch]]

    def batches(self, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        return self.select(names)


@dataclass(frozen=True)
class DatabaseTables(Tables):
    location: Location
    names: Sequence[str]
    describe: Callable[[str, Part], Relation]
    guard: Callable[[str], AbstractContextManager[None]]
    elsewhere: Iterable[tuple[str, str]] = ()  # The schema and name of every table, to suggest one.
    split: Callable[[str], list[Part]] = lambda name: [None]

    def has(self, table: str) -> bool:
        return spelled(table, self.names) is not None

    def parts(self, table: str) -> list[Part]:
        with self.guard("cannot be read"):
            return self.split(self._stored(table))

    def batches(self, table: str, columns: Sequence[Column], part: Part = None) -> Batches:
        name = self._stored(table)
        with self.guard(f"was lost or failed while its table {name} was being read"):
            yield from typed_batches(self.describe(name, part), columns)

    def _stored(self, table: str) -> str:
        if (name := spelled(table, self.names)) is None:
            schemas = ", ".join(sorted({schema for schema, name in self.elsewhere if name.casefold() == table}))
            hint = f" in the schema that was read. These schemas have one: {schemas}" if schemas else ""
            raise SourceError(f"{self.location} has no table {table}{hint}")
        return name


@contextmanager
def open_duckdb(location: Location, schema: str | None) -> Iterator[Tables]:
    import duckdb

    guard = partial(explained, location, (duckdb.Error, OSError, pa.ArrowException))
    with guard("cannot be opened. Another program may be writing to it, or another DuckDB release made it"):
        connection = duckdb.connect(location.path, read_only=True, config=_DUCKDB_SETTINGS)

    def describe(name: str, part: Part) -> Relation:
        rows = connection.sql(f"FROM {quoted(catalog)}.{quoted(home)}.{quoted(name)}")

        def select(names: Sequence[str]) -> Iterator[pa.RecordBatch]:
            yield from rows.project(", ".join(map(quoted, names))).to_arrow_reader(BATCH_ROWS)

        return Relation(f"Table {name}", rows.columns, select)

    with connection:
        with guard("cannot be read"):
            connection.execute("SET TimeZone = 'UTC'")
            # The catalog is named after the file, and cdm.duckdb often has a schema cdm.
            ((catalog,),) = connection.sql("SELECT current_database()").fetchall()
            found = connection.sql("SELECT table_schema, table_name FROM information_schema.tables").fetchall()
            schemas = connection.sql("SELECT schema_name FROM information_schema.schemata").fetchall()
        home = stored_schema(location, schema, [name for (name,) in schemas]) if schema else "main"
        yield DatabaseTables(location, [name for other, name in found if other == home], describe, guard, found)


@contextmanager
def open_sqlalchemy(location: Location, schema: str | None) -> Iterator[Tables]:
    guard = partial(explained, location, (sa.exc.SQLAlchemyError, ImportError))
    url = location.url
    if location.storage is Storage.SQLITE:
        url = url.set(database=location.path.as_uri(), query={"mode": "ro", "uri": "true"})
    with guard("cannot be reached, refused the login, or needs a driver that is not installed"):
        connection = sa.create_engine(url, poolclass=sa.NullPool).connect()

    def describe(name: str, part: Part) -> Relation:
        def select(names: Sequence[str]) -> Iterator[pa.RecordBatch]:
            query = sa.select(sa.table(name, *map(sa.column, names), schema=home))
            for rows in connection.execution_options(yield_per=BATCH_ROWS // 4).execute(query).partitions():
                yield pa.record_batch([_array(values) for values in zip(*rows, strict=True)], names=names)

        return Relation(f"Table {name}", [column["name"] for column in inspector.get_columns(name, home)], select)

    with connection:
        with guard("cannot be read"):
            inspector = sa.inspect(connection)
            home = stored_schema(location, schema, inspector.get_schema_names()) if schema else None
            names = inspector.get_table_names(home) + inspector.get_view_names(home)
        yield DatabaseTables(location, names, describe, guard)


def _array(values: Sequence[object]) -> pa.Array:
    """One SQLite column may mix integers, reals and text."""
    try:
        return pa.array(values)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        return pa.array([None if value is None else str(value) for value in values], pa.string())


@contextmanager
def explained(location: Location, errors: tuple[type[BaseException], ...], what: str) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise SourceError(f"{location} {what}: {location.scrubbed(error)}") from None


def spelled(wanted: str, names: Iterable[str]) -> str | None:
    """The stored name that differs at most in case, an exact one first."""
    return min((name for name in names if name.casefold() == wanted.casefold()), key=wanted.__ne__, default=None)


def stored_schema(location: Location, wanted: str, schemas: Iterable[str]) -> str:
    if (name := spelled(wanted, schemas)) is None:
        raise SourceError(f"{location} has no schema {wanted}")
    return name


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
