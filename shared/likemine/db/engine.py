"""Opens the app database, and brings it up to date."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, inspect, make_url, text

from likemine.errors import ConflictError
from likemine.settings import Settings

MIGRATIONS = Path(__file__).with_name("migrations")
LATEST_REVISION = "0001"  # Known here so that an up-to-date database never pays for importing Alembic.
MIGRATION_LOCK = 0x11CE_311E


def connect(settings: Settings) -> Engine:
    if settings.database_url:
        url = make_url(settings.database_url.get_secret_value())
    else:
        url = URL.create("sqlite", database=str(settings.home / "likemine.db"))
    # Parameters hold patient data, and would otherwise be quoted in errors.
    if url.get_backend_name() == "sqlite":
        Path(url.database or "").touch(mode=0o600)
        engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 30})
        event.listen(engine, "connect", _configure_sqlite)
    else:
        engine = create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args={"connect_timeout": 5})
    if _revision(engine) != LATEST_REVISION:
        migrate(engine, settings.home)
    return engine


def migrate(engine: Engine, home: Path) -> None:
    """Apply the missing migrations in one transaction. Services that start together take turns."""
    from alembic import command
    from alembic.config import Config
    from filelock import FileLock

    if _revision(engine) > LATEST_REVISION:
        raise ConflictError("A newer Likemine has upgraded this database. Upgrade this installation too.")
    with FileLock(home / "migration.lock"), engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def _revision(engine: Engine) -> str:
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return ""
        return connection.scalar(text("SELECT version_num FROM alembic_version")) or ""


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")
