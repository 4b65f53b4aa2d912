"""The app database's tables. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so it is put back on reading."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


sources = Table(
    "sources",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("spec", JSON, nullable=False),
    Column("default_preset", Text),
    Column("created_at", Moment, nullable=False),
    sqlite_autoincrement=True,  # Keys are limited to source ids, so an id is never given out twice.
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("id", Text, primary_key=True),
    Column("source_id", ForeignKey("sources.id", ondelete="CASCADE"), nullable=False),
    Column("feature_set", Text, nullable=False),
    Column("anchored", Boolean, nullable=False),
    Column("summary", JSON, nullable=False),
    Column("vectors", JSON, nullable=False),
    Column("requested_at", Moment, nullable=False),
    Column("computed_at", Moment, nullable=False),
    Column("retired_at", Moment),
    _partial_index("ix_snapshots_current", "source_id", "feature_set", where="retired_at IS NULL", unique=True),
)

dimensions = Table(
    "dimensions",
    metadata,
    Column("key", Text, primary_key=True),
    Column("default_weight", Float, nullable=False),
    Column("enabled", Boolean, nullable=False),
)

presets = Table(
    "presets",
    metadata,
    Column("source_id", ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("weights", JSON, nullable=False),
    Column("measures", JSON, nullable=False),
    Column("report", JSON),
    Column("created_by", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

cohorts = Table(
    "cohorts",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("source_id", ForeignKey("sources.id", ondelete="RESTRICT"), nullable=False),
    Column("name", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("version", Integer, nullable=False),
    Column("origin", Text, nullable=False),
    Column("timing", Text, nullable=False),
    Column("feature_set", Text, nullable=False),
    Column("write_back", Text, nullable=False),
    Column("request_key", Text, nullable=False, unique=True),
    Column("created_by", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("provenance", JSON, nullable=False),
    Column("members", LargeBinary, nullable=False),
)

# Every id ever given out, so that a deleted cohort's is never used again.
cohort_ids = Table("cohort_ids", metadata, Column("id", BigInteger, primary_key=True, autoincrement=False))

keys = Table(
    "keys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("caller", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("permissions", JSON, nullable=False),
    Column("source_ids", JSON(none_as_null=True)),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("queue", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("caller", Text, nullable=False),
    Column("request_id", Text),
    Column("source_id", Integer),
    Column("access", JSON, nullable=False),
    Column("task", Text, nullable=False),
    Column("cache_key", Text),
    Column("cached", Boolean, nullable=False, default=False),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),
    Column("parent_id", Text),
    Column("step", Text),
    Column("position", Integer),
    Column("share", Float),  # Of its parent's progress.
    Column("progress", Float, nullable=False, default=0),
    Column("stage", Text),
    Column("attempts", Integer, nullable=False, default=0),
    Column("lease", Text),
    Column("lease_until", Moment),
    Column("deadline", Moment),
    Column("created_at", Moment, nullable=False),
    Column("queued_at", Moment),
    Column("sent_at", Moment),
    Column("started_at", Moment),
    Column("finished_at", Moment),
    Column("error_code", Text),
    Column("error_message", Text),
    Column("result", Text),  # Last, so that SQLite reaches the other columns without reading past it.
    Index(None, "caller", "created_at"),
    Index(None, "created_at"),
    Index(None, "finished_at"),
    _partial_index("ix_jobs_cache_key", "cache_key", where="cache_key IS NOT NULL"),
    _partial_index("ix_jobs_parent_id", "parent_id", where="parent_id IS NOT NULL"),
    _partial_index(
        "ix_jobs_idempotency", "caller", "idempotency_key", where="idempotency_key IS NOT NULL", unique=True
    ),
)

audit = Table(
    "audit",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("at", Moment, nullable=False, index=True),
    Column("caller", Text, nullable=False),
    Column("end_user", Text),
    Column("restricted", Boolean, nullable=False),
    Column("action", Text, nullable=False),
    Column("source_id", Integer),
    Column("job_id", Text),
    Column("request_id", Text),
    Column("subject", JSON, nullable=False),
)
