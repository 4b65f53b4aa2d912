"""The `cohort` table of a source's results schema: the one place where Likemine writes to a source."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import sqlalchemy as sa

from likemine.cdm import Location, Storage
from likemine.cdm.databases import quoted, spelled
from likemine.errors import SourceError
from likemine.sources import SourceSpec

COLUMNS = ("cohort_definition_id", "subject_id", "cohort_start_date", "cohort_end_date")
_DEFINITION = "cohort_definition_id BIGINT NOT NULL, subject_id BIGINT NOT NULL, " + ", ".join(
    f"{name} DATE NOT NULL" for name in COLUMNS[2:]
)
_LOCK_TIMEOUT = "30s"
_DAY = 86_400


class Connected(ABC):
    """One open transaction. Statements hold only our own words, whole numbers and the quoted `table`."""

    table: str

    @abstractmethod
    def select(self, sql: str) -> Sequence[Sequence[Any]]: ...

    @abstractmethod
    def change(self, sql: str) -> int:
        """Gives the number of rows changed."""

    @abstractmethod
    def insert(self, rows: pa.Table) -> None: ...


@contextmanager
def open_results_schema(spec: SourceSpec) -> Iterator[Connected]:
    """Commits when the block ends, or else changes nothing. A missing table is made; a missing schema is not."""
    assert spec.results_schema is not None
    location = Location.parse(spec.location)
    if location.storage in (Storage.FOLDER, Storage.ZIP, Storage.FILE):
        raise SourceError(f"{location} is not a database, so it cannot have a results schema.")
    opening = _open_duckdb if location.storage is Storage.DUCKDB else _open_database
    with opening(location, spec.results_schema) as connected:
        yield connected


class _Database(Connected):
    def __init__(self, connection: sa.Connection, location: Location, schema: str) -> None:
        self.connection = connection
        inspector = sa.inspect(connection)
        if (stored_schema := spelled(schema, inspector.get_schema_names())) is None:
            raise SourceError(f"{location} has no schema {schema}")
        name = spelled("cohort", inspector.get_table_names(stored_schema))
        quote = connection.dialect.identifier_preparer.quote
        self.table = f"{quote(stored_schema)}.{quote(name or 'cohort')}"
        if name is None:
            self.change(f"CREATE TABLE {self.table} ({_DEFINITION})")
        self.clause = sa.table(name or "cohort", *map(sa.column, COLUMNS), schema=stored_schema)

    def select(self, sql: str) -> Sequence[Sequence[Any]]:
        return self.connection.exec_driver_sql(sql).all()

    def change(self, sql: str) -> int:
        return self.connection.exec_driver_sql(sql).rowcount

    def insert(self, rows: pa.Table) -> None:
        self.connection.execute(sa.insert(self.clause), rows.to_pylist())


class _PostgreSQL(_Database):
    def insert(self, rows: pa.Table) -> None:
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(rows, text, pyarrow.csv.WriteOptions(include_header=False))
        cursor: Any = self.connection.connection.cursor()
        with cursor, cursor.copy(f"COPY {self.table} ({', '.join(COLUMNS)}) FROM STDIN (FORMAT csv)") as copy:
            copy.write(memoryview(text.getvalue()))


class _SQLite(_Database):
    def insert(self, rows: pa.Table) -> None:
        """SQLite has no date type, so dates are written as the table's others are: R writes seconds since 1970."""
        in_seconds = self.select(f"SELECT typeof(cohort_start_date) != 'text' FROM {self.table} LIMIT 1") == [(1,)]
        dates = [
            pc.multiply(rows[name].cast(pa.int32()).cast(pa.int64()), _DAY) if in_seconds else rows[name].cast("string")
            for name in COLUMNS[2:]
        ]
        super().insert(pa.table([*rows.columns[:2], *dates], names=COLUMNS))


@contextmanager
def _open_database(location: Location, schema: str) -> Iterator[Connected]:
    kind = {Storage.POSTGRESQL: _PostgreSQL, Storage.SQLITE: _SQLite}.get(location.storage, _Database)
    url = location.url
    if kind is _PostgreSQL:
        url = url.set(query={"connect_timeout": "10", "application_name": "likemine", **url.query})
    with _explained(location, sa.exc.SQLAlchemyError, ImportError):
        engine = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
    driver_error = engine.dialect.loaded_dbapi.Error
    with _explained(location, sa.exc.SQLAlchemyError, driver_error), engine.begin() as connection:
        if kind is _PostgreSQL:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_LOCK_TIMEOUT}'")
        elif kind is _SQLite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield kind(connection, location, schema)


class _DuckDB(Connected):
    def __init__(self, connection: Any, schema: str) -> None:
        self.connection = connection
        self.table = f"{quoted(schema)}.cohort"
        connection.execute(f"CREATE TABLE IF NOT EXISTS {self.table} ({_DEFINITION})")

    def select(self, sql: str) -> Sequence[Sequence[Any]]:
        return list(self.connection.execute(sql).fetchall())

    def change(self, sql: str) -> int:
        return int(self.select(sql)[0][0])

    def insert(self, rows: pa.Table) -> None:
        self.connection.register("new_rows", rows)
        self.change(f"INSERT INTO {self.table} BY NAME FROM new_rows")


@contextmanager
def _open_duckdb(location: Location, schema: str) -> Iterator[Connected]:
    import duckdb

    with _explained(location, duckdb.Error), duckdb.connect(location.path) as connection:
        connection.begin()
        yield _DuckDB(connection, schema)
        connection.commit()


@contextmanager
def _explained(location: Location, *errors: type[BaseException]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise SourceError(f"{location} could not have its cohort table changed: {location.scrubbed(error)}") from None
