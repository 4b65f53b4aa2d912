"""Tables and views in a database. Each driver is imported when it is needed, and only ever reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import sqlalchemy as sa

from likemine.cdm.location import Location, Storage
from likemine.cdm.tables import Tables
from likemine.errors import SourceError
from likemine.tabular import Column
from likemine.tabular.columns import BATCH_ROWS, RawTable, typed_batches

# A server that has vanished without closing its connections is noticed in about 20 seconds.
_POSTGRESQL_DEFAULTS = {
    "application_name": "likemine",
    "connect_timeout": "10",
    "keepalives_idle": "5",
    "keepalives_interval": "5",
    "keepalives_count": "3",
}
# ADBC has no fast or exact Arrow type for the others, such as NUMERIC, so they travel as text.
_POSTGRESQL_NATIVE = {
    "smallint",
    "integer",
    "bigint",
    "real",
    "double precision",
    "date",
    "timestamp without time zone",
}
_DUCKDB_SETTINGS: dict[str, Any] = {"memory_limit": "512MB", "autoinstall_known_extensions": False}


@dataclass(frozen=True)
class _Table:
    label: str
    names: Sequence[str]
    select: Callable[[Sequence[str]], Iterator[pa.RecordBatch]]

    def batches(self, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        return self.select(names)


@dataclass(frozen=True)
class _DatabaseTables(Tables):
    location: Location
    names: Sequence[str]
    describe: Callable[[str], RawTable]
    guard: Callable[[str], AbstractContextManager[None]]

    def has(self, table: str) -> bool:
        return _spelled(table, self.names) is not None

    def batches(self, table: str, columns: Sequence[Column], piece: int | None = None) -> Iterator[pa.RecordBatch]:
        if (name := _spelled(table, self.names)) is None:
            raise SourceError(f"{self.location} has no table {table}")
        with self.guard(f"was lost or failed while its table {name} was being read"):
            yield from typed_batches(self.describe(name), columns)


@contextmanager
def open_duckdb(location: Location, schema: str | None) -> Iterator[Tables]:
    import duckdb

    guard = partial(_explained, location, (duckdb.Error, OSError))
    with guard("cannot be opened. Another program may be writing to it, or another DuckDB release made it"):
        connection = duckdb.connect(location.path, read_only=True, config=_DUCKDB_SETTINGS)

    def describe(name: str) -> RawTable:
        rows = connection.sql(f"FROM {_quoted(stored_schema)}.{_quoted(name)}")

        def select(names: Sequence[str]) -> Iterator[pa.RecordBatch]:
            yield from rows.project(", ".join(map(_quoted, names))).to_arrow_reader(BATCH_ROWS)

        return _Table(f"Table {name}", rows.columns, select)

    with connection:
        with guard("cannot be read"):
            connection.execute("SET TimeZone = 'UTC'")
            found = connection.sql("SELECT table_schema, table_name FROM information_schema.tables").fetchall()
        stored_schema = _schema(location, schema, {home for home, _ in found}) if schema else "main"
        yield _DatabaseTables(location, [name for home, name in found if home == stored_schema], describe, guard)


@contextmanager
def open_postgresql(location: Location, schema: str | None) -> Iterator[Tables]:
    from adbc_driver_postgresql import dbapi

    guard = partial(_explained, location, (dbapi.Error, OSError, pa.ArrowException))
    url = location.url.set(drivername="postgresql", query={}, password=None)
    options = _POSTGRESQL_DEFAULTS | {key: values[-1] for key, values in location.url.normalized_query.items()}
    options |= {"password": location.url.password} if location.url.password else {}
    with guard("cannot be reached, or refused the login"):
        query = "&".join(f"{key}={quote(value, safe='')}" for key, value in options.items())
        connection = dbapi.connect(f"{url}?{query}", autocommit=True)

    def rows(sql: str) -> list[tuple[Any, ...]]:
        with connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def describe(name: str) -> RawTable:
        home, oid = relations[name]
        attributes = f"attrelid = {oid} AND attnum > 0 AND NOT attisdropped"
        types = dict(rows(f"SELECT attname::text, atttypid::regtype::text FROM pg_attribute WHERE {attributes}"))

        def select(names: Sequence[str]) -> Iterator[pa.RecordBatch]:
            values = ", ".join(
                f"{_quoted(column)}{_postgresql_cast(types[column])} AS {_quoted(column)}" for column in names
            )
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT {values} FROM {_quoted(home)}.{_quoted(name)}")
                yield from cursor.fetch_record_batch()

        return _Table(f"Table {name}", list(types), select)

    with connection:
        with guard("cannot be read"):
            rows("SELECT set_config('default_transaction_read_only', 'on', false)")
            found = rows(
                "SELECT nspname::text, relname::text, c.oid::int8, pg_table_is_visible(c.oid) FROM pg_namespace n "
                "LEFT JOIN pg_class c ON n.oid = relnamespace AND relkind IN ('r', 'p', 'v', 'm', 'f')"
            )
        wanted = schema and _schema(location, schema, {home for home, *_ in found})
        relations = {
            name: (home, oid) for home, name, oid, visible in found if name and (home == wanted if wanted else visible)
        }
        yield _DatabaseTables(location, list(relations), describe, guard)


def _postgresql_cast(type_name: str) -> str:
    return (
        ""
        if type_name in _POSTGRESQL_NATIVE
        else "::timestamp"
        if type_name == "timestamp with time zone"
        else "::text"
    )


@contextmanager
def open_sqlalchemy(location: Location, schema: str | None) -> Iterator[Tables]:
    guard = partial(_explained, location, (sa.exc.SQLAlchemyError, ImportError))
    url = location.url
    if location.storage is Storage.SQLITE:
        url = url.set(database=location.path.as_uri(), query={"mode": "ro", "uri": "true"})
    with guard("cannot be reached, refused the login, or needs a driver that is not installed"):
        connection = sa.create_engine(url, poolclass=sa.NullPool).connect()

    def describe(name: str) -> RawTable:
        def select(names: Sequence[str]) -> Iterator[pa.RecordBatch]:
            query = sa.select(sa.table(name, *map(sa.column, names), schema=stored_schema))
            for rows in connection.execution_options(yield_per=BATCH_ROWS // 4).execute(query).partitions():
                yield pa.record_batch([_array(values) for values in zip(*rows, strict=True)], names=names)

        return _Table(
            f"Table {name}", [column["name"] for column in inspector.get_columns(name, stored_schema)], select
        )

    with connection:
        with guard("cannot be read"):
            inspector = sa.inspect(connection)
            stored_schema = _schema(location, schema, inspector.get_schema_names()) if schema else None
            names = inspector.get_table_names(stored_schema) + inspector.get_view_names(stored_schema)
        yield _DatabaseTables(location, names, describe, guard)


def _array(values: Sequence[object]) -> pa.Array:
    """One SQLite column may mix integers, reals and text."""
    try:
        return pa.array(values)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        return pa.array([None if value is None else str(value) for value in values], pa.string())


@contextmanager
def _explained(location: Location, errors: tuple[type[BaseException], ...], what: str) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise SourceError(f"{location} {what}: {location.scrubbed(error)}") from None


def _spelled(wanted: str, names: Iterable[str]) -> str | None:
    """The stored name that differs at most in case, an exact one first."""
    return min((name for name in names if name.casefold() == wanted.casefold()), key=wanted.__ne__, default=None)


def _schema(location: Location, wanted: str, schemas: Iterable[str]) -> str:
    if (name := _spelled(wanted, schemas)) is None:
        raise SourceError(f"{location} has no schema {wanted}")
    return name


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
