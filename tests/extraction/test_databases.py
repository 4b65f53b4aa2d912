"""The same tables give the same snapshot from every database, and a failure never shows a password."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import psycopg
import pytest

from likemine.cdm import open_tables, postgresql
from likemine.errors import SourceError
from tests.extraction import cdms
from tests.extraction.cdms import CLEAN, as_arrow, day, read, refusal
from tests.extraction.databases import execute, write_duckdb, write_postgresql, write_sqlite
from tests.support.servers import wait_until

TABLES = {name: as_arrow(name, rows) for name, rows in CLEAN.items()}
VOCABULARY = {name: TABLES[name] for name in ("concept", "concept_ancestor")}
CLINICAL = {name: table for name, table in TABLES.items() if name not in VOCABULARY}


def test_duckdb_with_a_view_and_the_vocabulary_in_another_schema(sources, tmp_path, clean):
    path = write_duckdb(write_duckdb(tmp_path / "cdm.db", CLINICAL, "cdm"), VOCABULARY, "words")
    with duckdb.connect(path) as connection:
        connection.execute("USE cdm.cdm; ALTER TABLE person RENAME TO people; CREATE VIEW PERSON AS FROM people")
    before = path.read_bytes()
    assert read(sources, path, cdm_schema="CDM", vocabulary_schema="words") == clean
    assert path.read_bytes() == before
    assert refusal(sources, path).endswith("These schemas have one: cdm")


def test_sqlite_as_r_writes_it(sources, tmp_path, clean):
    path = write_sqlite(tmp_path / "my cdm?.sqlite", TABLES)
    assert read(sources, path) == clean
    assert read(sources, f"sqlite:///{path.rename(tmp_path / 'cdm.sqlite')}") == clean


def test_postgresql_through_a_login_that_may_only_read(sources, postgres, clean):
    url = write_postgresql(write_postgresql(postgres.new_database(), CLINICAL, "cdm"), VOCABULARY, "words")
    role = f"reader_{url.rpartition('/')[2]}"
    execute(
        url,
        "ALTER TABLE cdm.person RENAME TO people",
        'CREATE VIEW cdm."PERSON" AS SELECT person_id::numeric AS "PERSON_ID", year_of_birth::int2, '
        "gender_concept_id::float8, race_concept_id FROM cdm.people",
        "ALTER TABLE cdm.death ALTER death_date TYPE timestamptz",
        f"CREATE ROLE {role} LOGIN PASSWORD 'p@ss w/rd&' IN ROLE pg_read_all_data",
    )
    reader = url.replace(f"likemine:{postgres.password}", f"{role}:p%40ss%20w%2Frd%26")
    assert read(sources, reader, cdm_schema="cdm", vocabulary_schema="words") == clean
    assert refusal(sources, reader, cdm_schema="other").endswith("has no schema other")


def test_a_postgresql_table_stored_by_person_is_read_in_ranges(sources, postgres, monkeypatch):
    monkeypatch.setattr(postgresql, "PART_ROWS", 100)
    drugs = [(person, 1000 + person + k) for person in range(-5, 250) for k in (0, 1)] + [(None, 5)]
    tables = {"person": cdms.people(240), "drug_exposure": [(*row, day("2020-01-01")) for row in drugs]}
    url = write_postgresql(postgres.new_database(), {name: as_arrow(name, rows) for name, rows in tables.items()})
    whole = sources.snapshot(cdms.extract(sources, url))
    execute(url, "CREATE INDEX ON drug_exposure (person_id)", "ANALYZE")
    with open_tables(url) as opened:
        assert len(opened.parts("drug_exposure")) == 6
    in_ranges = sources.snapshot(cdms.extract(sources, url))
    assert (cdms.contents(in_ranges), cdms.findings(in_ranges)) == (cdms.contents(whole), cdms.findings(whole))


def test_cohorts_of_the_results_schema_join_those_of_the_cdm_and_win(sources, postgres):
    when = day("2020-01-01")
    own = as_arrow("cohort", [(7, 1, when, when), (8, 2, when, when)])
    url = write_postgresql(postgres.new_database(), TABLES | {"cohort": own})
    write_postgresql(url, {"cohort": as_arrow("cohort", [(8, 3, when, when), (9, 4, when, when)])}, "results")
    found = read(sources, url, results_schema="results")["cohorts"]
    assert {cohort: list(members) for cohort, members in found.items()} == {7: [1], 8: [3], 9: [4]}


def test_a_wrong_password_is_named_and_not_shown(sources, postgres):
    message = refusal(sources, postgres.url("postgres").replace(postgres.password, "hunter2"))
    assert "password authentication failed" in message
    assert "hunter2" not in message


def test_a_database_lost_mid_extraction_leaves_the_last_snapshot_and_no_scratch(home, postgres, clean):
    url = write_postgresql(postgres.new_database(), TABLES)
    name = cdms.extract(home, url)
    execute(
        url,
        "ALTER TABLE drug_exposure RENAME TO drugs",
        "CREATE VIEW drug_exposure AS SELECT drugs.* FROM drugs, generate_series(1, 20000) "
        "UNION ALL SELECT drugs.* FROM drugs, pg_sleep(60)",
    )
    cut_off = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = %s"
    with ThreadPoolExecutor() as pool, psycopg.connect(url, autocommit=True) as connection:
        computing = pool.submit(home.compute, name)
        wait_until(lambda: connection.execute(cut_off, [connection.info.dbname]).fetchall())
        with pytest.raises(SourceError, match="was lost or failed while its table drug_exposure") as lost:
            computing.result()
    assert postgres.password not in str(lost.value)
    assert cdms.contents(home.snapshot(name)) == clean
    assert not list(home.workspace.jobs_folder.iterdir())
    assert len(list(home.workspace.snapshots_folder.iterdir())) == 1


def test_a_duckdb_file_that_another_process_holds(sources, tmp_path):
    path = write_duckdb(tmp_path / "cdm.duckdb", TABLES)
    holding = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", holding, path], stdin=-1, stdout=-1, text=True) as holder:
        holder.stdout.readline()
        message = refusal(sources, path)
        holder.communicate("\n")
    assert "Another program may be writing to it" in message
    assert "lock" in message


def test_a_duckdb_file_of_an_old_release(sources, tmp_path):
    (path := tmp_path / "old.duckdb").write_bytes((bytes(8) + b"DUCK" + (39).to_bytes(8, "little")).ljust(12288, b"\0"))
    assert "another DuckDB release made it" in refusal(sources, path)


def test_a_database_whose_driver_is_not_installed(sources):
    message = refusal(sources, "nosuchdialect://user:hunter2@localhost/cdm")
    assert "needs a driver that is not installed" in message
    assert "hunter2" not in message
