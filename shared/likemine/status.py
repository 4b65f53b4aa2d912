"""What is known about sources without opening their snapshots."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, select

from likemine.access import Caller
from likemine.api.common import shown_count
from likemine.api.sources import DEFAULT_FEATURE_SET, FeatureSetInfo, SourceInfo, SourceList, Status, VectorStatus
from likemine.db.tables import jobs, now, snapshots
from likemine.dimensions import DIMENSIONS_OF_KIND
from likemine.errors import NotFoundError
from likemine.jobs.store import IS_OPEN
from likemine.settings import Settings
from likemine.sources import IS_CURRENT, Source, all_sources
from likemine.work.compute import COMPUTE, ComputeTask
from likemine.work.embedding import vector_status


def source_status(
    connection: Connection, settings: Settings, source: Source, feature_set: str = DEFAULT_FEATURE_SET
) -> Status:
    current = _current_snapshots(connection, source)
    row = current.get(feature_set)
    computing = _computing_job(connection, source, feature_set)
    if row is None and computing is None and feature_set != DEFAULT_FEATURE_SET:
        raise NotFoundError(f"The source {source.name} has no feature set {feature_set}.")
    facts: dict[str, Any] = {"kind": source.spec.kind}
    if row is not None:
        info = _feature_set(connection, settings, row)
        facts |= row.summary | info.model_dump(exclude={"name"})
    return Status(
        source_id=source.id,
        name=source.name,
        feature_set=feature_set,
        feature_sets=[*current],
        computed=row is not None,
        computing_job_id=computing,
        **facts,
    )


def source_list(connection: Connection, settings: Settings, caller: Caller) -> SourceList:
    """The sources that the caller may use, in the caller's tier."""
    listed = []
    for source in all_sources(connection):
        if not caller.may_use(source.id):
            continue
        sets = [_feature_set(connection, settings, row) for row in _current_snapshots(connection, source).values()]
        if caller.is_restricted and not source.is_public:
            sets = [_restricted(info) for info in sets if info.name == DEFAULT_FEATURE_SET]
        dimensions = DIMENSIONS_OF_KIND[source.spec.kind]
        listed.append(
            SourceInfo(id=source.id, name=source.name, kind=source.spec.kind, dimensions=dimensions, feature_sets=sets)
        )
    return SourceList(sources=listed)


def is_stale(settings: Settings, computed_at: datetime) -> bool:
    return now() - computed_at > timedelta(days=settings.stale_after_days)


def _current_snapshots(connection: Connection, source: Source) -> dict[str, Row[*tuple[Any, ...]]]:
    query = select(snapshots).where(snapshots.c.source_id == source.id, IS_CURRENT)
    order = (snapshots.c.feature_set != DEFAULT_FEATURE_SET, snapshots.c.feature_set)
    return {row.feature_set: row for row in connection.execute(query.order_by(*order))}


def _feature_set(connection: Connection, settings: Settings, row: Row[*tuple[Any, ...]]) -> FeatureSetInfo:
    return FeatureSetInfo(
        name=row.feature_set,
        anchored=row.anchored,
        snapshot=row.id,
        persons=row.summary["persons"],
        computed_at=row.computed_at,
        stale=is_stale(settings, row.computed_at),
        vectors=vector_status(connection, row.id, VectorStatus(**row.vectors)),
    )


def _restricted(info: FeatureSetInfo) -> FeatureSetInfo:
    return info.model_copy(update={"persons": shown_count(info.persons or 0)})


def _computing_job(connection: Connection, source: Source, feature_set: str) -> str | None:
    query = select(jobs.c.id, jobs.c.task).where(IS_OPEN, jobs.c.kind == COMPUTE.name, jobs.c.source_id == source.id)
    running = connection.execute(query.order_by(jobs.c.created_at.desc()))
    return next(
        (job.id for job in running if ComputeTask.model_validate_json(job.task).feature_set == feature_set), None
    )
