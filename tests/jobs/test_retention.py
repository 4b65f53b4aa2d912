"""What expires, and what must stay."""

import os
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from likemine.access import OPERATOR
from likemine.api.cohorts import ExportRequest
from likemine.api.search import SearchRequest
from likemine.db.tables import audit, jobs, now, snapshots
from likemine.jobs.retention import remove_expired
from likemine.jobs.submitting import submit
from likemine.work.cohorts import plan_export
from likemine.work.search import plan_search
from tests.embedding.clinic import clinic_patients, write_clinic
from tests.support.home import Home


@pytest.fixture(params=["sqlite", "postgresql"])
def home(request, tmp_path):
    settings = {"database_url": request.getfixturevalue("postgres").new_database()} if request.param != "sqlite" else {}
    home = Home(tmp_path / "home", **settings)
    home.add("demo", write_clinic(tmp_path / "cdm", clinic_patients(60)))
    return home


def let_pass(home, hours):
    with home.workspace.database.begin() as connection:
        for column in (jobs.c.finished_at, snapshots.c.retired_at):
            change = update(column.table).where(column.is_not(None))
            connection.execute(change.values({column: now() - timedelta(hours=hours)}))


def count(home, table):
    with home.workspace.database.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def kept_snapshots(home):
    remove_expired(home.workspace)
    return {folder.name for folder in home.workspace.snapshots_folder.iterdir()}


def test_jobs_and_their_files_expire_but_their_audit_rows_do_not(home):
    folder = home.workspace.job_folder(home.search("demo", person_id=1).job_id)
    folder.mkdir()
    let_pass(home, hours=23)
    assert (remove_expired(home.workspace).jobs, folder.exists()) == (0, True)
    let_pass(home, hours=25)
    assert home.cli("clean").stdout == "Removed 2 jobs and 0 snapshots.\n"
    assert (count(home, jobs), count(home, audit), folder.exists()) == (0, 2, False)


def test_a_replaced_snapshot_stays_while_its_search_can_be_exported(home):
    search = home.search("demo", person_id=1)
    old, new = search.metadata.snapshot, home.compute("demo").snapshot
    let_pass(home, hours=1)
    assert kept_snapshots(home) == {old, new}
    cohort = home.run(plan_export, ExportRequest(job_id=search.job_id, cohort_name="Kept", min_score=0.3))
    let_pass(home, hours=25)
    assert kept_snapshots(home) == {new}
    assert home.search("demo", cohort_definition_id=cohort.cohort_definition_id).seed.members == cohort.size


def test_a_replaced_snapshot_stays_under_a_search_however_long_it_waits(home):
    with home.workspace.database.begin() as connection:
        order = plan_search(connection, OPERATOR, SearchRequest(source_id="demo", person_id="1"))
        submit(connection, home.workspace.settings, OPERATOR, order)
    new = home.compute("demo").snapshot
    let_pass(home, hours=1000)
    assert kept_snapshots(home) == {order.task.snapshot, new}


def test_only_old_drafts_are_removed_and_never_another_databases_snapshot(home):
    for name in (".draft-old", ".draft-new", "foreign"):
        (home.workspace.snapshots_folder / name).mkdir()
    for name in (".draft-old", "foreign"):
        os.utime(home.workspace.snapshots_folder / name, (0, 0))
    assert kept_snapshots(home) == {".draft-new", "foreign", home.snapshot("demo").id}
