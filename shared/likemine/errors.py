"""Every error that Likemine means a user to read.

An error travels as its `code` and message: from a worker into the job row, from the gateway as a problem
document, and out of the client as the same class again.
"""

from typing import ClassVar


class LikemineError(Exception):
    """A failure whose message names the cause. Messages may quote data, so they are never logged."""

    code: ClassVar[str] = "internal-error"
    by_code: ClassVar[dict[str, type["LikemineError"]]] = {}

    def __init_subclass__(cls) -> None:
        cls.by_code.setdefault(cls.code, cls)

    @classmethod
    def revive(cls, code: str, message: str) -> "LikemineError":
        return cls.by_code.get(code, LikemineError)(message)


class InvalidRequestError(LikemineError):
    """The request cannot be answered as asked."""

    code = "invalid-request"


class TooLargeError(LikemineError):
    """The input is past a stated limit."""

    code = "too-large"


class UnauthenticatedError(LikemineError):
    """The key or token is missing, unknown or revoked."""

    code = "unauthenticated"


class ForbiddenError(LikemineError):
    """The caller lacks a permission."""

    code = "forbidden"


class NotFoundError(LikemineError):
    """There is no such source, person, cohort or job."""

    code = "not-found"


class ConflictError(LikemineError):
    """Something else has to happen first, such as computing the source."""

    code = "conflict"


class JobCancelledError(LikemineError):
    """The job was cancelled."""

    code = "cancelled"


class RateLimitedError(LikemineError):
    """The caller is over its rate limit."""

    code = "rate-limited"


class UnavailableError(LikemineError):
    """A worker, Redis or the database is down or full; trying again later may work."""

    code = "unavailable"


class SourceError(LikemineError):
    """A source, file or table cannot be read or written."""

    code = "unreadable-source"


class DamagedSnapshotError(LikemineError):
    """A snapshot's files are not as they were written."""

    code = "damaged-snapshot"


class ModelError(LikemineError):
    """The embedding model cannot be loaded."""

    code = "unusable-model"
