"""The audit trail: who saw which patient data, and when."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, insert, or_, select

from likemine.access import Caller
from likemine.db.tables import audit, now
from likemine.logs import request_id

_INSERT = insert(audit)


class AuditEntry(BaseModel):
    model_config = ConfigDict(defer_build=True)

    id: int
    at: datetime
    caller: str
    end_user: str | None
    restricted: bool
    action: str
    source_id: int | None
    job_id: str | None
    request_id: str | None
    subject: dict[str, Any]


def accesses(
    connection: Connection,
    since: datetime | None = None,
    before: datetime | None = None,
    who: str | None = None,
    latest: int | None = None,
) -> Iterator[AuditEntry]:
    """All entries, oldest first, or the `latest` few, newest first. Times are in UTC."""
    query = select(audit).order_by(audit.c.id.desc() if latest else audit.c.id).limit(latest)
    if since:
        query = query.where(audit.c.at >= since.replace(tzinfo=UTC))
    if before:
        query = query.where(audit.c.at < before.replace(tzinfo=UTC))
    if who:
        query = query.where(or_(audit.c.caller == who, audit.c.end_user == who))
    return (AuditEntry(**row._asdict()) for row in connection.execute(query.execution_options(yield_per=1000)))


def record_access(
    connection: Connection,
    caller: Caller,
    action: str,
    source_id: int | None,
    subject: dict[str, Any],
    job_id: str | None = None,
) -> None:
    """`subject` says whose data it was: the seed, the pair or the cohort."""
    connection.execute(
        _INSERT,
        {
            "at": now(),
            "caller": caller.name,
            "end_user": caller.end_user,
            "restricted": caller.is_restricted,
            "action": action,
            "source_id": source_id,
            "job_id": job_id,
            "request_id": request_id.get(),
            "subject": subject,
        },
    )
