"""A source's tables, read-only, wherever they are kept."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from likemine.cdm.databases import open_duckdb, open_postgresql, open_sqlalchemy
from likemine.cdm.folders import open_file, open_folder, open_zip
from likemine.cdm.location import Location, Storage
from likemine.cdm.tables import Tables
from likemine.errors import SourceError

__all__ = ["Location", "Storage", "Tables", "open_tables"]


@contextmanager
def open_tables(location: str, schema: str | None = None, *, file_holds: str | None = None) -> Iterator[Tables]:
    """Open a folder, zip, database file or URL. With `file_holds`, a lone CSV or Parquet file is that table."""
    where = Location.parse(location)
    opened: AbstractContextManager[Tables]
    match where.storage:
        case Storage.FOLDER:
            opened = open_folder(where.path)
        case Storage.ZIP:
            opened = open_zip(where.path)
        case Storage.DUCKDB:
            opened = open_duckdb(where, schema)
        case Storage.POSTGRESQL:
            opened = open_postgresql(where, schema)
        case Storage.SQLITE | Storage.OTHER_DATABASE:
            opened = open_sqlalchemy(where, schema)
        case Storage.FILE if file_holds:
            opened = open_file(where.path, file_holds)
        case _:
            raise SourceError(f"{where} is not a folder, a zip, a DuckDB file or a SQLite file")
    with opened as tables:
        yield tables
