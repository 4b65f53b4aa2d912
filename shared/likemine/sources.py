"""The registered sources, and which snapshot each feature set is on."""

import re
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from likemine.access import Caller
from likemine.api.common import Name
from likemine.api.sources import DEFAULT_FEATURE_SET, SnapshotSummary, VectorStatus
from likemine.db.tables import cohorts, now, snapshots, sources
from likemine.dimensions import PUBLIC_KINDS, SourceKind
from likemine.errors import ConflictError, ForbiddenError, InvalidRequestError, NotFoundError


class SourceSpec(BaseModel):
    """Where a source is. A location is an absolute path or a database URL, which may hold a password."""

    kind: SourceKind = "omop"
    location: str = Field(repr=False)
    cdm_schema: str | None = None
    variants: str | None = Field(None, repr=False)
    vocabulary: str | None = Field(None, repr=False)
    vocabulary_schema: str | None = None
    results_schema: str | None = None
    ontology: str | None = None


@dataclass(frozen=True)
class Source:
    id: int
    name: str
    spec: SourceSpec
    default_preset: str | None

    @property
    def is_public(self) -> bool:
        return self.spec.kind in PUBLIC_KINDS


@dataclass(frozen=True)
class Published:
    """The snapshot that searches of a feature set use now."""

    id: str
    anchored: bool
    vectors: VectorStatus


_SOURCES = select(sources.c.id, sources.c.name, sources.c.spec, sources.c.default_preset).order_by(sources.c.id)
_BY_ID = _SOURCES.where(sources.c.id == bindparam("reference"))
_BY_NAME = _SOURCES.where(sources.c.name == bindparam("reference"))
IS_CURRENT = snapshots.c.retired_at.is_(None)
_PUBLISHED = select(snapshots.c.id, snapshots.c.anchored, snapshots.c.vectors).where(
    snapshots.c.source_id == bindparam("source_id"), snapshots.c.feature_set == bindparam("feature_set"), IS_CURRENT
)


def add_source(connection: Connection, name: str, spec: SourceSpec) -> Source:
    try:
        TypeAdapter(Name).validate_python(name)
        connection.execute(insert(sources).values(name=name, spec=spec.model_dump(), created_at=now()))
    except ValidationError:
        rule = "starts with a letter, and holds up to 64 letters, digits, dots, - and _"
        raise InvalidRequestError(f"A source's name {rule}.") from None
    except IntegrityError:
        raise ConflictError(f"There is already a source named {name}.") from None
    return find_source(connection, name)


def remove_source(connection: Connection, source: Source) -> list[str]:
    """Forget a source, and return its snapshots. Its own data is never touched."""
    if count := connection.scalar(select(func.count()).where(cohorts.c.source_id == source.id)):
        raise ConflictError(f"The source {source.name} has {count} stored cohorts. Delete them first.")
    snapshot_ids = list(connection.scalars(select(snapshots.c.id).where(snapshots.c.source_id == source.id)))
    connection.execute(delete(sources).where(sources.c.id == source.id))
    return snapshot_ids


def all_sources(connection: Connection) -> list[Source]:
    return [
        Source(row.id, row.name, SourceSpec(**row.spec), row.default_preset) for row in connection.execute(_SOURCES)
    ]


def find_source(connection: Connection, reference: int | str, caller: Caller | None = None) -> Source:
    """A source by number or name; with a caller, only one that the caller may use."""
    if re.fullmatch(r"[0-9]{1,9}", str(reference)):
        row = connection.execute(_BY_ID, {"reference": int(reference)}).first()
    else:
        row = connection.execute(_BY_NAME, {"reference": reference}).first()
    if row is None:
        raise NotFoundError(f"There is no source {reference}.")
    if caller and not caller.may_use(row.id):
        raise ForbiddenError(f"This key may not use the source {reference}.")
    return Source(row.id, row.name, SourceSpec(**row.spec), row.default_preset)


def published_snapshot(connection: Connection, source: Source, feature_set: str = DEFAULT_FEATURE_SET) -> Published:
    row = connection.execute(_PUBLISHED, {"source_id": source.id, "feature_set": feature_set}).first()
    if row is not None:
        return Published(row.id, row.anchored, VectorStatus(**row.vectors))
    if feature_set == DEFAULT_FEATURE_SET:
        what, command = f"The source {source.name}", source.name
    else:
        what, command = f"The feature set {feature_set} of {source.name}", f"{source.name} --feature-set {feature_set}"
    raise ConflictError(
        f"{what} has not been computed. Run `likemine compute {command}`, or POST /api/v1/patient-similarity/compute."
    )


def publish_snapshot(
    connection: Connection,
    source_id: int,
    feature_set: str,
    snapshot_id: str,
    summary: SnapshotSummary,
    requested_at: datetime,
) -> None:
    """Switch a feature set to a sealed snapshot. Of two computes that overlap, the one asked for last wins."""
    # Writing the source's row makes publishers take turns.
    if not connection.execute(update(sources).where(sources.c.id == source_id).values(name=sources.c.name)).rowcount:
        raise NotFoundError("The source was removed while it was being computed.")
    if connection.scalar(select(snapshots.c.id).where(snapshots.c.id == snapshot_id)):
        return
    current = (snapshots.c.source_id == source_id, snapshots.c.feature_set == feature_set, IS_CURRENT)
    connection.execute(
        update(snapshots).where(*current, snapshots.c.requested_at <= requested_at).values(retired_at=now())
    )
    overtaken = connection.scalar(select(snapshots.c.id).where(*current))
    connection.execute(
        insert(snapshots).values(
            id=snapshot_id,
            source_id=source_id,
            feature_set=feature_set,
            anchored=summary.rules.anchor is not None,
            summary=summary.model_dump(mode="json"),
            vectors=VectorStatus().model_dump(),
            requested_at=requested_at,
            computed_at=now(),
            retired_at=now() if overtaken else None,
        )
    )


def set_vector_status(connection: Connection, snapshot_id: str, status: VectorStatus) -> None:
    connection.execute(update(snapshots).where(snapshots.c.id == snapshot_id).values(vectors=status.model_dump()))
