"""Opens the app database, and brings it up to date."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError

from likemine.errors import ConflictError, InvalidRequestError
from likemine.settings import Settings

MIGRATIONS = Path(__file__).with_name("migrations")
LATEST_REVISION = "0001"  # Known here so that an up-to-date database never pays for importing Alembic.
MIGRATION_LOCK = 0x11CE_311E
# A server that vanishes without closing its connections is noticed within half a minute.
_POSTGRES_TIMEOUTS = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 25_000}


def connect(settings: Settings) -> Engine:
    url = _url(settings)
    # Parameters hold patient data, and would otherwise be quoted in errors.
    if url.get_backend_name() == "sqlite":
        Path(url.database or "").touch(mode=0o600)
        engine = create_engine(url, hide_parameters=True, pool_size=10, connect_args={"timeout": 30})
        event.listen(engine, "connect", _configure_sqlite)
    else:
        engine = create_engine(
            url, hide_parameters=True, pool_size=10, pool_pre_ping=True, connect_args=_POSTGRES_TIMEOUTS
        )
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


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / "likemine.db"))
    with suppress(ArgumentError, ValueError):
        url = make_url(settings.database_url.get_secret_value())
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
        if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
    raise InvalidRequestError("LIKEMINE_DATABASE_URL: give postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///FILE.")


def _revision(engine: Engine) -> str:
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return ""
        return connection.scalar(text("SELECT version_num FROM alembic_version")) or ""


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")
