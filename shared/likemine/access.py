"""Who is asking, and what they may do."""

from dataclasses import dataclass
from enum import StrEnum

from likemine.errors import ForbiddenError


class Permission(StrEnum):
    VIEW = "patient-similarity.view"
    COMPUTE = "patient-similarity.compute"
    PROFILES = "profiles.view"
    VIEW_COHORTS = "cohorts.view"
    CREATE_COHORTS = "cohorts.create"
    VIEW_OPS = "ops.view"
    MANAGE_OPS = "ops.manage"
    ADMIN = "admin"


@dataclass(frozen=True)
class Caller:
    name: str
    permissions: frozenset[str]
    source_ids: frozenset[int] | None = None  # None is every source.
    end_user: str | None = None  # The person behind a platform's token.

    @property
    def is_restricted(self) -> bool:
        return Permission.PROFILES not in self.permissions

    def may_use(self, source_id: int) -> bool:
        return self.source_ids is None or source_id in self.source_ids

    def require(self, *permissions: str, reason: str = "This") -> None:
        if missing := [permission for permission in permissions if permission not in self.permissions]:
            raise ForbiddenError(f"{reason} needs the permission {' and '.join(missing)}.")


# The command line can read the data directly, so it is trusted with everything. No key can have this name.
OPERATOR = Caller("(operator)", frozenset(Permission))
