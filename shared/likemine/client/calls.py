"""A call to the API, described but not yet made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypedDict, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from likemine.api.jobs import Job
from likemine.errors import LikemineError

T = TypeVar("T")


class JobTimeoutError(LikemineError):
    """The client stopped waiting. The job goes on, and can be waited for again or cancelled."""

    code = "client-timeout"

    def __init__(self, message: str, job: Job) -> None:
        super().__init__(message)
        self.job = job

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.job)


class Waiting(TypedDict, total=False):
    timeout: float  # Seconds for the whole call, in place of the client's.
    on_progress: Callable[[Job], object]  # Called about once a second while the job is queued or running.


class Ordering(Waiting, total=False):
    idempotency_key: str  # Your own, to get the same job after a restart. By default, each call makes one up.


@dataclass(frozen=True)
class Call(Generic[T]):
    """`T` is what the answer is read as; `bytes` is a file."""

    method: str
    path: str
    body: BaseModel | bytes | None = None
    query: Mapping[str, Any] = field(default_factory=dict)
    options: Ordering | None = None  # Set if the route makes a job.


def path(pattern: str, *values: str | int) -> str:
    return pattern.format(*(quote(str(value), safe="") for value in values))


def fields_of(request: BaseModel) -> dict[str, Any]:
    """What the caller gave, or changed since. The server tells that apart from what it left to the defaults."""
    return request.model_dump(mode="json", exclude_unset=True) | request.model_dump(mode="json", exclude_defaults=True)
