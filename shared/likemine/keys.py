"""API keys. Only a key's hash is stored; with 256 random bits in it, a fast hash is as safe as a slow one."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, insert, select, update

from likemine.access import Caller
from likemine.db.tables import keys, now
from likemine.errors import NotFoundError, UnauthenticatedError

PREFIX = "lm_"
_IS_ACTIVE = keys.c.revoked_at.is_(None)
_BY_DIGEST = select(keys.c.caller, keys.c.permissions, keys.c.source_ids).where(
    keys.c.digest == bindparam("digest"), _IS_ACTIVE
)


class KeyInfo(BaseModel):
    id: int
    caller: str
    permissions: list[str]
    source_ids: list[int] | None
    created_at: datetime
    revoked_at: datetime | None


def create_key(
    connection: Connection, caller: str, permissions: Collection[str], source_ids: Collection[int] | None = None
) -> str:
    """Give the new key, which cannot be recovered later. Without `source_ids` it may use every source."""
    key = PREFIX + secrets.token_urlsafe(32)
    allowed = {"permissions": sorted({*permissions}), "source_ids": None if source_ids is None else sorted(source_ids)}
    connection.execute(insert(keys).values(caller=caller, digest=_digest(key), created_at=now(), **allowed))
    return key


def list_keys(connection: Connection) -> list[KeyInfo]:
    return [KeyInfo(**row._asdict()) for row in connection.execute(select(keys).order_by(keys.c.id))]


def revoke_keys(connection: Connection, caller: str, key_id: int | None = None) -> list[KeyInfo]:
    """Revoke one of a caller's keys, or all of them. Gives them oldest first."""
    chosen = [] if key_id is None else [keys.c.id == key_id]
    change = update(keys).where(keys.c.caller == caller, _IS_ACTIVE, *chosen).values(revoked_at=now())
    revoked = [KeyInfo(**row._asdict()) for row in connection.execute(change.returning(keys))]
    if not revoked:
        raise NotFoundError(f"{caller} has no active key" + ("." if key_id is None else f" with the id {key_id}."))
    return sorted(revoked, key=lambda key: key.id)


def rotate_key(connection: Connection, caller: str) -> str:
    """Replace a caller's keys by one that allows what the newest did. The caller keeps its jobs."""
    newest = revoke_keys(connection, caller)[-1]
    return create_key(connection, caller, newest.permissions, newest.source_ids)


def caller_with_key(connection: Connection, key: str) -> Caller:
    row = connection.execute(_BY_DIGEST, {"digest": _digest(key)}).first()
    if row is None:
        raise UnauthenticatedError("The key is unknown or has been revoked.")
    return Caller(row.caller, frozenset(row.permissions), None if row.source_ids is None else frozenset(row.source_ids))


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
