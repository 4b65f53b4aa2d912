"""A source's tables, read-only, wherever they are kept."""

from contextlib import AbstractContextManager
from pathlib import Path

from likemine.cdm.databases import open_duckdb, open_sqlalchemy
from likemine.cdm.folders import open_file, open_folder, open_zip
from likemine.cdm.location import Location, Storage
from likemine.cdm.postgresql import open_postgresql
from likemine.cdm.tables import Batches, Tables
from likemine.errors import SourceError

__all__ = ["Batches", "Location", "Storage", "Tables", "open_tables"]


def open_tables(
    location: str, schema: str | None = None, *, holds: str | None = None, scratch: Path | None = None
) -> AbstractContextManager[Tables]:
    """Open a folder, zip, database file or URL. A zip is unpacked in `scratch`, a file at a time.

    With `holds`, the location is there for that one table, so its files may have any names.
    """
    where = Location.parse(location)
    match where.storage:
        case Storage.FOLDER:
            return open_folder(where.path, holds)
        case Storage.ZIP:
            return open_zip(where.path, holds, scratch)
        case Storage.DUCKDB:
            return open_duckdb(where, schema)
        case Storage.POSTGRESQL:
            return open_postgresql(where, schema)
        case Storage.SQLITE | Storage.OTHER_DATABASE:
            return open_sqlalchemy(where, schema)
        case Storage.FILE if holds:
            return open_file(where.path, holds)
    raise SourceError(f"{where} is not a folder, a zip, a DuckDB file or a SQLite file")
