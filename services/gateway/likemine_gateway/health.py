"""How the services, queues and sources are doing."""

from sqlalchemy import Connection, func, literal, select
from sqlalchemy.exc import OperationalError

from likemine.access import Caller
from likemine.api.ops import Freshness, Health, QueueLoad, Readiness, ServiceHealth
from likemine.api.sources import DEFAULT_FEATURE_SET
from likemine.db.tables import jobs, now
from likemine.jobs.kinds import Queue
from likemine.jobs.store import IS_OPEN, State
from likemine.settings import Settings
from likemine.status import source_list
from likemine_gateway.gateway import Gateway


def count_workers(gateway: Gateway) -> dict[Queue, int] | None:
    """None if Redis is down."""
    if not gateway.broker.is_up():
        return None
    return {queue: len(gateway.broker.live_workers(queue)) for queue in Queue}


def readiness(gateway: Gateway, workers: dict[Queue, int] | None) -> Readiness:
    has_database = _database_is_up(gateway)
    services = [
        ServiceHealth(name="gateway", status="up"),
        ServiceHealth(name="database", status=_health([has_database])),
        ServiceHealth(name="redis", status=_health([workers is not None])),
    ]
    workers = workers or dict.fromkeys(Queue, 0)
    for name in dict.fromkeys(queue.service for queue in Queue):
        counts = [count for queue, count in workers.items() if queue.service == name]
        services.append(ServiceHealth(name=name, status=_health([*map(bool, counts)]), workers=sum(counts)))
    if not has_database or not workers[Queue.SCORING]:
        return Readiness(status="down", services=services)
    return Readiness(status=_health([service.status == "up" for service in services]), services=services)


def queue_loads(connection: Connection, workers: dict[Queue, int] | None) -> list[QueueLoad]:
    query = select(jobs.c.queue, jobs.c.state, func.count().label("jobs"), func.min(jobs.c.queued_at).label("since"))
    groups = {(g.queue, g.state): g for g in connection.execute(query.where(IS_OPEN).group_by("queue", "state"))}
    loads = []
    for queue in Queue:
        queued, running = groups.get((queue, State.QUEUED)), groups.get((queue, State.RUNNING))
        loads.append(
            QueueLoad(
                name=queue,
                service=queue.service,
                workers=workers[queue] if workers else 0,
                queued=queued.jobs if queued else 0,
                running=running.jobs if running else 0,
                oldest_wait_seconds=max((now() - queued.since).total_seconds(), 0) if queued else None,
            )
        )
    return loads


def freshness(connection: Connection, settings: Settings, caller: Caller) -> list[Freshness]:
    found = []
    for source in source_list(connection, settings, caller).sources:
        never = Freshness(
            source_id=source.id,
            name=source.name,
            feature_set=DEFAULT_FEATURE_SET,
            computed_at=None,
            stale=False,
            vectors="missing",
        )
        changes = [
            {"feature_set": s.name, "computed_at": s.computed_at, "stale": s.stale, "vectors": s.vectors.state}
            for s in source.feature_sets
        ]
        found += [never.model_copy(update=change) for change in changes] or [never]
    return found


def _health(parts: list[bool]) -> Health:
    return "up" if all(parts) else "degraded" if any(parts) else "down"


def _database_is_up(gateway: Gateway) -> bool:
    try:
        with gateway.database.connect() as connection:
            return bool(connection.scalar(select(literal(1))))
    except OperationalError:
        return False
