"""Puts Arrow tables into databases, typed as their users have them."""

import sqlite3
from contextlib import closing
from datetime import date, datetime

import duckdb
import psycopg
import pyarrow as pa

EPOCH = datetime(1970, 1, 1)


def write_duckdb(path, tables, schema="main"):
    with duckdb.connect(path) as connection:
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS {path.stem}.{schema}; USE {path.stem}.{schema}")
        for name, table in tables.items():
            connection.from_arrow(table).create(name)
    return path


def write_sqlite(path, tables):
    """As R does: names in upper case, dates as seconds since 1970, and empty text for NULL."""

    def stored(value):
        if isinstance(value, date):
            return (datetime.fromisoformat(value.isoformat()) - EPOCH).total_seconds()
        return "" if value is None else value

    with closing(sqlite3.connect(path)) as connection, connection:
        for name, table in tables.items():
            connection.execute(f"CREATE TABLE {name.upper()} ({', '.join(table.column_names).upper()})")
            rows = ([*map(stored, row.values())] for row in table.to_pylist())
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * table.num_columns)})", rows)
    return path


def write_postgresql(url, tables, schema="public"):
    types = {pa.int64(): "bigint", pa.float64(): "numeric", pa.date32(): "date", pa.timestamp("us"): "timestamp"}
    with psycopg.connect(url) as connection:
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
        for name, table in tables.items():
            columns = ", ".join(f"{field.name} {types.get(field.type, 'varchar(255)')}" for field in table.schema)
            connection.execute(f"CREATE TABLE {schema}.{name} ({columns})")
            with connection.cursor().copy(f"COPY {schema}.{name} FROM STDIN") as copy:
                for row in table.to_pylist():
                    copy.write_row(list(row.values()))
    return url


def execute(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)
