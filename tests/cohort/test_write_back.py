"""Exports into real databases, read back with plain SQL."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import psycopg
import pytest

from likemine.api.cohorts import ExportRequest
from likemine.errors import NotFoundError
from likemine.work.cohorts import plan_export
from likemine_cohort import saving
from tests.cohort import clinic as c
from tests.cohort.clinic import cohort, refusal

FIRST_ID = 2_000_000_000
# Those who are observed on their index date, and the end of that period.
ENDS = {c.NEGATIVE: 400, 2: 100, 3: 200, 4: 200, 5: 50, 6: 700, 8: 100, c.HUGE: 0}
EXPECTED = [(person, str(c.on(0)), str(c.on(end))) for person, end in ENDS.items()]


class Database:
    def __init__(self, home, location, connect, schema):
        self.home, self.location, self.connect, self.table = home, location, connect, f"{schema}.cohort"
        c.write_sql(self.sql)
        if schema != "main":
            self.sql(f"CREATE SCHEMA {schema}")
        c.add_clinic(home, location, results_schema=schema)
        self.job_id = home.search("clinic", person_id=1, feature_set="at-diagnosis").job_id

    def sql(self, statement):
        with closing(self.connect()) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def rows(self, cohort_id):
        columns = "subject_id, cohort_start_date, cohort_end_date"
        found = self.sql(f"SELECT {columns} FROM {self.table} WHERE cohort_definition_id = {cohort_id} ORDER BY 1")
        return [(person, str(start), str(end)) for person, start, end in found]

    def add_foreign_row(self, cohort_id):
        self.sql(f"INSERT INTO {self.table} VALUES ({cohort_id}, 2, '1999-01-01', '1999-12-31')")

    def export(self, *options, name="Like 1"):
        return cohort(self.home, "export", self.job_id, name, *options)


@pytest.fixture
def postgresql(home, postgres):
    url = postgres.new_database()
    return Database(home, url, lambda: psycopg.connect(url, autocommit=True), "results")


@pytest.fixture
def sqlite(home, tmp_path):
    path = tmp_path / "cdm.sqlite"
    return Database(home, path, lambda: sqlite3.connect(path, isolation_level=None), "main")


@pytest.fixture
def duck(home, tmp_path):
    path = tmp_path / "cdm.duckdb"
    return Database(home, path, lambda: duckdb.connect(path), "results")


@pytest.fixture(params=["postgresql", "sqlite", "duck"])
def database(request):
    return request.getfixturevalue(request.param)


def test_a_cohort_is_written_expanded_and_deleted_and_other_rows_are_left_alone(database):
    home = database.home
    exported = database.export("--min-score", 0.6)
    assert (exported["cohort_definition_id"], exported["write_back"]) == (FIRST_ID, "written")
    assert set() < set(database.rows(FIRST_ID)) < set(EXPECTED)
    grown = cohort(home, "expand", FIRST_ID, database.job_id)
    assert database.rows(FIRST_ID) == EXPECTED
    assert (grown["size"], grown["not_written"]) == (10, 2)
    assert "not observed" in grown["warnings"][0]

    database.add_foreign_row(FIRST_ID + 1)
    assert database.export(name="Second")["cohort_definition_id"] == FIRST_ID + 2
    assert not cohort(home, "delete", FIRST_ID)["warnings"]
    assert database.rows(FIRST_ID) == []
    assert database.rows(FIRST_ID + 1) == [(2, "1999-01-01", "1999-12-31")]
    assert database.rows(FIRST_ID + 2) == EXPECTED
    assert cohort(home, "import", "clinic", FIRST_ID + 1)["size"] == 1


def test_an_id_that_another_tool_has_taken_over_is_never_touched(database):
    size = database.export("--min-score", 0.6)["size"]
    database.add_foreign_row(FIRST_ID)
    before = database.rows(FIRST_ID)
    assert "Likemine did not write" in refusal(database.home, "expand", FIRST_ID, database.job_id)
    assert cohort(database.home, "show", FIRST_ID)["size"] == size
    assert "Likemine did not write" in cohort(database.home, "delete", FIRST_ID)["warnings"][0]
    assert database.rows(FIRST_ID) == before


def test_a_refused_row_leaves_nothing_in_either_database(postgresql):
    postgresql.sql("CREATE TABLE results.cohort (LIKE cohort, CHECK (subject_id <> 6))")
    message = refusal(postgresql.home, "export", postgresql.job_id, "Like 1")
    assert "check constraint" in message
    assert postgresql.location.split(":")[2].split("@")[0] not in message
    assert postgresql.rows(FIRST_ID) == []
    assert cohort(postgresql.home, "list")["cohorts"] == []


@pytest.mark.parametrize("dies_in", [(saving, "_settled"), (psycopg.Connection, "commit")])
def test_an_export_that_died_between_its_commits_is_finished_by_its_retry(postgresql, monkeypatch, dies_in):
    def die(*_):
        raise OSError

    with monkeypatch.context() as patched:
        patched.setattr(*dies_in, die)
        refusal(postgresql.home, "export", postgresql.job_id, "Like 1")
    assert cohort(postgresql.home, "show", FIRST_ID)["write_back"] == "pending"
    again = postgresql.export()
    assert (again["cohort_definition_id"], again["write_back"]) == (FIRST_ID, "written")
    assert postgresql.rows(FIRST_ID) == EXPECTED


def test_exports_at_the_same_moment_make_one_cohort_for_each_request(postgresql):
    def export(name):
        return postgresql.home.run(plan_export, ExportRequest(job_id=postgresql.job_id, cohort_name=name))

    with ThreadPoolExecutor(4) as pool:
        ids = [made.cohort_definition_id for made in pool.map(export, "AABB")]
    assert ids[0] == ids[1] != ids[2] == ids[3]
    assert postgresql.rows(ids[0]) == postgresql.rows(ids[2]) == EXPECTED


def test_an_export_does_not_come_back_as_one_of_the_sources_own(sqlite):
    home = sqlite.home
    cohort(home, "export", home.search("clinic", person_id=1).job_id, "Whole")
    home.compute("clinic")
    assert "no valid time zero" in refusal(home, "outcomes", FIRST_ID, "--source", "clinic")
    assert "stores this cohort already" in refusal(home, "import", "clinic", FIRST_ID)
    cohort(home, "delete", FIRST_ID)
    assert [listed["cohort_definition_id"] for listed in cohort(home, "list", "clinic")["cohorts"]] == [c.DIAGNOSED]
    with pytest.raises(NotFoundError):
        home.search("clinic", cohort_definition_id=FIRST_ID)


def test_sqlite_dates_are_written_as_the_tables_others_are(sqlite):
    sqlite.sql("UPDATE cohort SET cohort_start_date = 1577836800.0, cohort_end_date = 1578700800.0")
    sqlite.export()
    assert sqlite.rows(FIRST_ID)[-1] == (c.HUGE, "1577836800", "1577836800")
    sqlite.home.compute("clinic")
    assert not cohort(sqlite.home, "delete", FIRST_ID)["warnings"]
    assert sqlite.rows(FIRST_ID) == []


def test_without_its_results_schema_a_cohort_is_deleted_only_when_asked_to_keep_rows(postgresql):
    home = postgresql.home
    postgresql.export()
    postgresql.sql("DROP SCHEMA results CASCADE")
    assert "has no schema results" in refusal(home, "export", postgresql.job_id, "Another")
    assert "--keep-rows" in refusal(home, "delete", FIRST_ID)
    cohort(home, "delete", FIRST_ID, "--keep-rows")
    assert cohort(home, "list")["cohorts"] == []
