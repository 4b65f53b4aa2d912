"""The app database, on both of its engines."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from likemine.db.engine import LATEST_REVISION, MIGRATIONS, connect
from likemine.db.tables import metadata
from likemine.errors import ConflictError
from likemine.settings import Settings


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    return Settings(home=tmp_path, database_url=url)


def test_the_migrations_make_exactly_the_declared_tables(settings):
    with connect(settings).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == LATEST_REVISION


def test_services_that_start_together_migrate_once(settings):
    with ThreadPoolExecutor(4) as threads:
        engines = list(threads.map(connect, [settings] * 4))
    with engines[0].connect() as connection:
        assert connection.scalars(text("SELECT version_num FROM alembic_version")).all() == [LATEST_REVISION]


def test_an_older_likemine_refuses_a_newer_database(settings):
    with connect(settings).begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="newer Likemine"):
        connect(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/app"),
        ("DATABASE_URL", "hunter2"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("WORKERS", '{"scorring": 2}'),
        ("WORKERS", "4"),
        ("WORKERS", "scoring=4"),
        ("LEASE_SECONDS", "0"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(home, monkeypatch, name, value):
    monkeypatch.setenv(f"LIKEMINE_{name}", value)
    finished = home.cli("migrate")
    assert (finished.status, f"LIKEMINE_{name}" in finished.stderr, "hunter2" in finished.stderr) == (1, True, False)
