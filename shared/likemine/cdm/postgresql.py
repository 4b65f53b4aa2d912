"""Tables and views in PostgreSQL, streamed as binary COPY by ADBC."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any
from urllib.parse import quote

import pyarrow as pa
from sqlalchemy import URL

from likemine.cdm.databases import DatabaseTables, Relation, explained, quoted, stored_schema
from likemine.cdm.location import Location
from likemine.cdm.tables import Part, Tables

PART_ROWS = 4_000_000
# A server that has vanished without closing its connections is noticed in about 20 seconds.
_DEFAULTS = {
    "application_name": "likemine",
    "connect_timeout": "10",
    "keepalives_idle": "5",
    "keepalives_interval": "5",
    "keepalives_count": "3",
}
# ADBC has no fast or exact Arrow type for the others, such as NUMERIC, so they travel as text.
_NATIVE = ("smallint", "integer", "bigint", "real", "double precision", "date", "timestamp without time zone")
_CASTS = dict.fromkeys(_NATIVE, "") | {"timestamp with time zone": "::timestamp"}
_RELATIONS = """
    SELECT nspname::text, relname::text, c.oid::int8, pg_table_is_visible(c.oid)
    FROM pg_namespace n LEFT JOIN pg_class c ON n.oid = relnamespace AND relkind IN ('r', 'p', 'v', 'm', 'f')"""
_TYPES = "SELECT attname::text, atttypid::regtype::text FROM pg_attribute WHERE attrelid = {} AND attnum > 0"
# Only a table that is indexed and stored by person, as the CDM's own DDL has it, gives a range without a full scan.
_PERSON_QUANTILES = """
    SELECT reltuples::float8, histogram_bounds::text
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    JOIN pg_attribute a ON attrelid = c.oid AND attname = 'person_id' AND atttypid::regtype IN ('int4', 'int8')
    JOIN pg_stats s ON (schemaname, tablename, s.attname) = (nspname, relname, a.attname)
    WHERE c.oid = {} AND correlation > 0.9 AND histogram_bounds IS NOT NULL
    AND EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indkey[0] = attnum AND indpred IS NULL)"""


@contextmanager
def open_postgresql(location: Location, schema: str | None) -> Iterator[Tables]:
    from adbc_driver_postgresql import dbapi

    guard = partial(explained, location, (dbapi.Error, OSError, pa.ArrowException))
    with guard("cannot be reached, or refused the login"):
        connection = dbapi.connect(_libpq_url(location), autocommit=True)

    def rows(sql: str) -> list[tuple[Any, ...]]:
        with connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def describe(name: str, part: Part) -> Relation:
        home, oid = relations[name]
        types = dict(rows(_TYPES.format(oid)))

        def select(names: Sequence[str]) -> Iterator[pa.RecordBatch]:
            values = ", ".join(f"{quoted(n)}{_CASTS.get(types[n], '::text')} AS {quoted(n)}" for n in names)
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT {values} FROM {quoted(home)}.{quoted(name)} WHERE {_holds(part)}")
                yield from cursor.fetch_record_batch()

        return Relation(f"Table {name}", list(types), select)

    def split(name: str) -> list[Part]:
        """Ranges of person ids, cut where the planner's statistics say that they hold equally many rows."""
        for size, histogram in rows(_PERSON_QUANTILES.format(relations[name][1])):
            quantiles, count = histogram.strip("{}").split(","), int(size // PART_ROWS) + 1
            cuts = sorted({int(quantiles[len(quantiles) * part // count]) for part in range(1, count)})
            return [[low, high] for low, high in pairwise([None, *cuts, None])]
        return [None]

    with connection:
        with guard("cannot be read"):
            rows("SELECT set_config('default_transaction_read_only', 'on', false)")
            found = rows(_RELATIONS)
        wanted = schema and stored_schema(location, schema, {home for home, *_ in found})
        relations = {
            name: (home, oid) for home, name, oid, visible in found if name and (home == wanted if wanted else visible)
        }
        everything = [(home, name) for home, name, *_ in found if name]
        yield DatabaseTables(location, list(relations), describe, guard, everything, split)


def _libpq_url(location: Location) -> str:
    options = _DEFAULTS | {key: values[-1] for key, values in location.url.normalized_query.items()}
    options |= {"password": location.url.password} if location.url.password else {}
    query = "&".join(f"{key}={quote(value, safe='')}" for key, value in options.items())
    url = location.url
    return f"{URL.create('postgresql', url.username, None, url.host, url.port, url.database)}?{query}"


def _holds(part: Part) -> str:
    low, high = part or (None, None)
    if low is None:
        return "true" if high is None else f"person_id < {high:d} OR person_id IS NULL"
    return f"person_id >= {low:d}" + ("" if high is None else f" AND person_id < {high:d}")
