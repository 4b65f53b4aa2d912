"""The usual way to extract features: SQL inside PostgreSQL, 500 persons to a statement, into a table of arrays."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psycopg
import pyarrow.dataset
from adbc_driver_postgresql import dbapi

BATCH = 500
BY_PERSON = [
    "person",
    "observation_period",
    "death",
    "condition_occurrence",
    "drug_exposure",
    "procedure_occurrence",
    "measurement",
    "genomic_variants",
]
TUNING = {"shared_buffers": "2GB", "work_mem": "128MB", "random_page_cost": "1.1", "jit": "off", "max_wal_size": "8GB"}

_LATEST = """
    SELECT DISTINCT ON (person_id, measurement_concept_id, unit_concept_id)
        person_id, measurement_concept_id AS test, unit_concept_id AS unit, value_as_number AS value
    FROM measurement WHERE value_as_number <> 9999999 AND measurement_concept_id <> 0 AND {}
    ORDER BY person_id, measurement_concept_id, unit_concept_id, measurement_date DESC, value_as_number DESC"""
_STATISTICS = f"""
    CREATE TABLE panel AS
    SELECT test, unit, avg(value) AS mean, stddev(value) AS sd,
        percentile_cont(ARRAY[0.25, 0.5, 0.75]) WITHIN GROUP (ORDER BY value) AS quartiles
    FROM ({_LATEST.format("true")}) latest
    GROUP BY test, unit HAVING count(*) >= 10 AND stddev(value) > 0 ORDER BY count(*) DESC, test, unit LIMIT 50"""
_FEATURES = """
    CREATE UNLOGGED TABLE features (person_id int8 PRIMARY KEY, age int, gender int8, race int8, conditions int8[],
        drugs int8[], procedures int8[], labs jsonb, genes jsonb)"""
_IN_BATCH = "person_id BETWEEN %(first)s AND %(last)s"
_EXTRACT = f"""
    WITH conditions AS (
        SELECT person_id, array_agg(DISTINCT coalesce(ancestor_concept_id, id)) AS ids
        FROM (SELECT DISTINCT person_id, condition_concept_id AS id FROM condition_occurrence WHERE {_IN_BATCH}) found
        LEFT JOIN concept_ancestor ON descendant_concept_id = id AND min_levels_of_separation <= 3
        WHERE id <> 0 GROUP BY person_id
    ), drugs AS (
        SELECT person_id, array_agg(DISTINCT coalesce(ancestor_concept_id, id)) AS ids
        FROM (SELECT DISTINCT person_id, drug_concept_id AS id FROM drug_exposure WHERE {_IN_BATCH}) found
        LEFT JOIN (concept_ancestor JOIN concept ON concept_id = ancestor_concept_id)
            ON descendant_concept_id = id AND concept_class_id = 'Ingredient'
        WHERE id <> 0 GROUP BY person_id
    ), procedures AS (
        SELECT person_id, array_agg(DISTINCT procedure_concept_id) AS ids
        FROM procedure_occurrence WHERE {_IN_BATCH} AND procedure_concept_id <> 0 GROUP BY person_id
    ), labs AS (
        SELECT person_id, jsonb_object_agg(test, greatest(-5, least(5, (value - mean) / sd))) AS z
        FROM ({_LATEST.format(_IN_BATCH)}) latest JOIN panel USING (test, unit) GROUP BY person_id
    ), genes AS (
        SELECT person_id, jsonb_object_agg(gene_symbol, clinvar_significance) AS tiers
        FROM genomic_variants WHERE {_IN_BATCH} AND clinvar_significance <> 'Benign' GROUP BY person_id
    ), seen AS (
        SELECT person_id, max(observation_period_end_date) AS day FROM observation_period WHERE {_IN_BATCH} GROUP BY 1
    ), died AS (
        SELECT person_id, max(death_date) AS day FROM death WHERE {_IN_BATCH} GROUP BY 1
    )
    INSERT INTO features
    SELECT person_id, extract(year FROM least(seen.day, died.day)) - year_of_birth, gender_concept_id, race_concept_id,
        conditions.ids, drugs.ids, procedures.ids, labs.z, genes.tiers
    FROM person LEFT JOIN conditions USING (person_id) LEFT JOIN drugs USING (person_id)
        LEFT JOIN procedures USING (person_id) LEFT JOIN labs USING (person_id) LEFT JOIN genes USING (person_id)
        LEFT JOIN seen USING (person_id) LEFT JOIN died USING (person_id)
    WHERE {_IN_BATCH}"""


def tune(url: str) -> None:
    """Takes effect when the server next starts."""
    with psycopg.connect(url, autocommit=True) as connection:
        for name, value in TUNING.items():
            connection.execute(f"ALTER SYSTEM SET {name} = '{value}'")


def load(url: str, cdm: Path) -> None:
    """With the indexes that the CDM's own DDL gives these queries."""

    def load_table(table: str) -> None:
        files = pyarrow.dataset.dataset(cdm / (table if (cdm / table).is_dir() else f"{table}.parquet"))
        key = {"concept": "concept_id", "concept_ancestor": "descendant_concept_id"}.get(table, "person_id")
        with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
            cursor.adbc_ingest(table, files.scanner().to_reader())
            cursor.execute(f"CREATE INDEX ON {table} ({key})")
            cursor.execute(f"VACUUM ANALYZE {table}")

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(load_table, [*BY_PERSON[::-1], "concept", "concept_ancestor"]))
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CHECKPOINT")


def time_statistics(url: str) -> float:
    with psycopg.connect(url, autocommit=True) as connection:
        started = time.perf_counter()
        connection.execute(f"{_STATISTICS}; ANALYZE panel; {_FEATURES}")
        return time.perf_counter() - started


def time_batches(url: str, first_ids: range, connections: int) -> float:
    def extract(share: int) -> None:
        with psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection:
            for first in first_ids[share::connections]:
                connection.execute(_EXTRACT, {"first": first, "last": first + BATCH - 1})

    started = time.perf_counter()
    with ThreadPoolExecutor(connections) as threads:
        list(threads.map(extract, range(connections)))
    return time.perf_counter() - started


def set_sizes(url: str) -> list[tuple[Any, ...]]:
    """For each extracted person: the id, and how many conditions, drugs and procedures they have."""
    sizes = ", ".join(f"coalesce(cardinality({key}), 0)" for key in ("conditions", "drugs", "procedures"))
    with psycopg.connect(url) as connection:
        return connection.execute(f"SELECT person_id, {sizes} FROM features").fetchall()
