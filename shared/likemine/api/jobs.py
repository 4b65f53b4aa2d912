"""Jobs and errors as callers see them."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from likemine.api.common import Request, Response, Result

JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class FieldProblem(Response):
    field: str
    message: str


class Problem(Response):
    """An RFC 9457 problem document."""

    type: str = Field(examples=["urn:likemine:problem:conflict"])
    title: str = Field(examples=["Conflict"])
    status: int = Field(examples=[409])
    detail: str = Field(examples=["The source demo has not been computed. Run `likemine compute demo`."])
    code: str = Field(examples=["conflict"])
    errors: list[FieldProblem] = Field([], description="For a 422, what is wrong with each field.")


class FileResult(Result):
    """The result of a job that leaves a file in its folder. Such a kind of job must not be cached."""

    file: str = Field(description="The name of the file at /jobs/{id}/file.")


class JobError(Response):
    code: str
    message: str


class Job(Response):
    id: str
    kind: str
    status: JobStatus
    progress: float = Field(description="From 0 to 1.")
    stage: str | None
    source_id: int | None
    result: dict[str, Any] | None = Field(None, description="The body that a waiting request gets; not in listings.")
    error: JobError | None
    attempts: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    expires_at: datetime | None = Field(description="When a finished job and its result are removed.")


class JobPage(Response):
    jobs: list[Job]
    next_cursor: str | None


class JobQuery(Request):
    status: JobStatus | None = None
    kind: str | None = Field(None, pattern=r"^[a-z-]{1,64}$")
    limit: int = Field(50, ge=1, le=500)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,17}_[a-z0-9-]{1,200}$", description="A `next_cursor`.")
