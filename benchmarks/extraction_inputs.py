"""`likemine compute` on the other forms that a source takes, and with a vocabulary as large as Athena's.

python -m benchmarks.extraction_inputs [--only TEXT]
"""

import argparse
import shutil
import sqlite3
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import duckdb

from benchmarks.extraction import timed
from benchmarks.support import DATA, synthetic_cdm
from likemine_cli.output import print_table

PERSONS, SQLITE_PERSONS = 100_000, 10_000
CONCEPTS, ANCESTOR_ROWS = 5_000_000, 75_000_000
ATHENA = "(DELIMITER '\t', QUOTE '')"
# Real event tables have a dozen more columns, which a CSV reader has to get past.
UNUSED = (
    "NULL AS end_date, NULL AS end_datetime, 32817 AS type_concept_id, hash(person_id) % 9000 AS provider_id, "
    "person_id * 7 AS visit_occurrence_id, NULL AS visit_detail_id, 'Code ' || person_id % 997 AS source_value, "
    "0 AS source_concept_id, NULL AS status_concept_id, NULL AS status_source_value, NULL AS stop_reason"
)


def tables_of(persons: int) -> dict[str, str]:
    """Each table of a synthetic CDM as something for DuckDB to select from."""
    paths = [path for path in synthetic_cdm(persons).iterdir() if path.suffix != ".csv"]
    return {path.stem: f"read_parquet('{path / '*.parquet' if path.is_dir() else path}')" for path in paths}


def write_csv(folder: Path) -> None:
    for name, rows in tables_of(PERSONS).items():
        more = UNUSED if name.endswith(("occurrence", "exposure", "measurement")) else ""
        duckdb.sql(f"COPY (SELECT *, {more} FROM {rows}) TO '{folder / name}.csv'")


def write_shuffled(folder: Path) -> None:
    """Rows in no order, and person ids spread over 64 bits."""
    for name, rows in tables_of(PERSONS).items():
        keys = {"person_id", "subject_id"} & set(duckdb.sql(f"FROM {rows}").columns)
        spread = "".join(f"REPLACE ((hash({key}) >> 1)::BIGINT AS {key})" for key in keys)
        duckdb.sql(f"COPY (SELECT * {spread} FROM {rows} t ORDER BY hash(t)) TO '{folder / name}.parquet'")


def write_duckdb(folder: Path) -> None:
    with duckdb.connect(folder / "cdm") as connection:
        for name, rows in tables_of(PERSONS).items():
            connection.execute(f"CREATE TABLE {name} AS FROM {rows}")


def write_sqlite(folder: Path) -> None:
    with closing(sqlite3.connect(folder / "cdm")) as connection, connection:
        for name, rows in tables_of(SQLITE_PERSONS).items():
            table = duckdb.sql(f"FROM {rows}")
            values = (f"{c}::TEXT" if t == "DATE" else c for c, t in zip(table.columns, table.types, strict=True))
            connection.execute(f"CREATE TABLE {name} ({', '.join(table.columns)})")
            insert = f"INSERT INTO {name} VALUES ({', '.join('?' * len(table.columns))})"
            connection.executemany(insert, table.project(", ".join(values)).fetchall())


def write_vocabulary(folder: Path) -> None:
    """The synthetic vocabulary among concepts that nobody has, as tab-separated text, ordered by ancestor."""
    own = tables_of(PERSONS)
    concepts = f"""
        SELECT concept_id, concept_name, 'Drug' AS domain_id, 'Made up' AS vocabulary_id, concept_class_id,
            concept_id AS concept_code, 19700101 AS valid_start_date, 20991231 AS valid_end_date
        FROM (SELECT concept_id, concept_name, concept_class_id FROM {own["concept"]} UNION ALL
            SELECT 10_000 + 9 * n, 'A made-up product in a box of ' || n, 'Branded Drug' FROM range({CONCEPTS}) t(n))"""
    ancestors = f"""
        SELECT ancestor_concept_id, descendant_concept_id, min_levels_of_separation, 9 AS max_levels_of_separation
        FROM {own["concept_ancestor"]} UNION ALL
        SELECT 10_000 + 9 * (pow(n / {ANCESTOR_ROWS}, 3) * {CONCEPTS - 1})::BIGINT,
            10_000 + 9 * (hash(n) % {CONCEPTS})::BIGINT, n % 7 + 1, 9 FROM range({ANCESTOR_ROWS}) t(n)"""
    duckdb.sql(f"COPY ({concepts}) TO '{folder}/CONCEPT.csv' {ATHENA}")
    duckdb.sql(f"COPY ({ancestors}) TO '{folder}/CONCEPT_ANCESTOR.csv' {ATHENA}")


def made(write: Callable[[Path], None]) -> Path:
    folder = DATA / write.__name__.replace("write_", "cdm-")
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        with ProcessPoolExecutor(1) as other:  # A command's peak memory would include this process's own.
            other.submit(write, draft).result()
        draft.rename(folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="Run the sources whose name holds this text.")
    only = parser.parse_args().only
    sources: dict[str, Callable[[], list[object]]] = {
        "Parquet": lambda: [synthetic_cdm(PERSONS)],
        "Parquet, shuffled, 64-bit ids": lambda: [made(write_shuffled)],
        "CSV, 15 columns": lambda: [made(write_csv)],
        "DuckDB": lambda: [made(write_duckdb) / "cdm"],
        "SQLite": lambda: [made(write_sqlite) / "cdm"],
        "Parquet, full-size vocabulary": lambda: [synthetic_cdm(PERSONS), "--vocabulary", made(write_vocabulary)],
    }
    timed(synthetic_cdm(1000))  # Compiles the kernels.
    runs = {name: timed(*arguments()) for name, arguments in sources.items() if only in name}
    print_table(
        ["Source", "Persons", "Seconds", "CPU seconds", "Peak MB", "Persons a minute"],
        [[name, *run, run.per_minute] for name, run in runs.items()],
    )


if __name__ == "__main__":
    main()
