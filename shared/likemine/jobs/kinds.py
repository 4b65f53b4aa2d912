"""Kinds of job, and the order for one."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from likemine.api.common import Result


class Queue(StrEnum):
    """Each queue has worker processes of its own, so a long job never stands in front of a short one."""

    EXTRACTION = "extraction"
    EMBEDDING = "embedding"
    EMBEDDING_BULK = "embedding.bulk"
    SCORING = "scoring"
    SCORING_BULK = "scoring.bulk"
    COHORT = "cohort"

    @property
    def service(self) -> str:
        return self.partition(".")[0]


class Task(BaseModel):
    """A job's input, with every name resolved: equal tasks give equal results."""

    model_config = ConfigDict(defer_build=True)


TaskT = TypeVar("TaskT", bound=Task)
ResultT = TypeVar("ResultT", bound=Result)

KINDS: dict[str, "JobKind[Any, Any]"] = {}


@dataclass(frozen=True)
class JobKind(Generic[TaskT, ResultT]):
    """Run by `handle(task, job)` in the module `likemine_<service>.jobs.<name>`, with - in the name as _."""

    name: str
    queue: Queue
    task: type[TaskT]
    result: type[ResultT]
    cached: bool = False
    interactive: bool = True  # Somebody waits for it, so it is refused when no worker is up.
    threaded: bool = False  # Its handler releases the GIL, so the command line runs several at once.

    def __post_init__(self) -> None:
        KINDS[self.name] = self


class Access(BaseModel):
    """What a caller needs to order a job, and needs again each time it reads the result."""

    permissions: list[str]
    source_ids: list[int]
    public: bool = False  # No patient is involved, so both tiers see everything.
    subject: dict[str, Any] | None = None  # Whose data it is, for the audit trail. None leaves no audit row.


@dataclass(frozen=True)
class Order(Generic[TaskT, ResultT]):
    """What a `plan_…` function makes of a request, for the gateway or the command line to submit."""

    kind: JobKind[TaskT, ResultT]
    task: TaskT
    access: Access = field(repr=False)
