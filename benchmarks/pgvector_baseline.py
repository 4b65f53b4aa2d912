"""Nearest vectors by pgvector, in a PostgreSQL of the benchmark's own with everything in memory."""

import struct
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psycopg

from likemine.arrays import Floats
from tests.support.servers import PostgresServer

SETTINGS = {"shared_buffers": "2GB", "maintenance_work_mem": "2GB", "work_mem": "256MB", "jit": "off"}
# Each index, with the setting that trades its speed for recall.
INDEXES = {
    "ivfflat": ("WITH (lists = 300)", "probes", [20, 40, 60, 80, 120]),
    "hnsw": ("", "ef_search", [200, 300, 400, 600, 1000]),
}
Search = Callable[[Floats], list[int]]


class _Server(PostgresServer):
    def __init__(self, programs: Path) -> None:
        super().__init__()
        self._programs = programs.resolve()

    def _run(self, program, *arguments):
        settings = [f"--{name}={value}" for name, value in SETTINGS.items() if program == "postgres"]
        return super()._run(str(self._programs / program), *arguments, *settings)


def pgvector_searches(programs: Path, vectors: Floats, count: int) -> Iterator[tuple[str, Search]]:
    """Each search is good until the next is asked for."""
    with _Server(programs) as server, psycopg.connect(server.new_database(), autocommit=True) as connection:
        connection.execute("CREATE EXTENSION vector")
        connection.execute(f"CREATE TABLE persons (id int, v vector({vectors.shape[1]}) STORAGE PLAIN)")
        with connection.cursor().copy("COPY persons FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int4", "bytea"])
            for row, vector in enumerate(vectors):
                copy.write_row((row, struct.pack(">HH", len(vector), 0) + vector.astype(">f4").tobytes()))
        connection.execute("VACUUM ANALYZE persons")

        def search(query: Floats) -> list[int]:
            statement = f"SELECT id FROM persons ORDER BY v <#> %s::real[]::vector LIMIT {count}"
            return [row for (row,) in connection.execute(statement, [query.tolist()], binary=True, prepare=False)]

        yield "pgvector, no index", search
        connection.execute("SET enable_seqscan = off")
        for index, (options, setting, values) in INDEXES.items():
            started = time.perf_counter()
            connection.execute(f"CREATE INDEX near ON persons USING {index} (v vector_ip_ops) {options}")
            print(f"pgvector built its {index} index in {time.perf_counter() - started:.0f} s.")
            for value in values:
                connection.execute(f"SET {index}.{setting} = {value}")
                yield f"pgvector {index}, {setting} {value}", search
            connection.execute("DROP INDEX near")
