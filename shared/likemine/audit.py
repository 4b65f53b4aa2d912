"""The audit trail: who saw which patient data, and when."""

from typing import Any

from sqlalchemy import Connection, insert

from likemine.access import Caller
from likemine.db.tables import audit, now
from likemine.logs import request_id

_INSERT = insert(audit)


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
