"""What a route declares: the permissions that it always needs, and what it answers."""

from typing import Annotated, Any

from fastapi import Depends, Path, Request

from likemine.access import Permission
from likemine.api.jobs import Job

JobId = Annotated[str, Path(pattern=r"^[a-z0-9-]{1,200}$")]

_PREFER = {
    "name": "Prefer",
    "in": "header",
    "description": "`respond-async` answers 202 with the job at once. `wait=N` waits up to N seconds, 60 at most.",
    "schema": {"type": "string"},
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A POST that is repeated with the same key gets the first one's job.",
    "schema": {"type": "string", "maxLength": 200},
}
_ACCEPTED = {
    "model": Job,
    "description": "The job has been accepted. Poll its `Location`.",
    "headers": {name: {"schema": {"type": "string"}} for name in ("Location", "Retry-After")},
}


def route(*permissions: Permission) -> dict[str, Any]:
    """Arguments for a route's decorator. The permissions are checked before the request is, and shown in OpenAPI."""

    async def check(request: Request) -> None:
        request.state.caller.require(*permissions)

    return {"dependencies": [Depends(check)], "openapi_extra": {"security": [{"bearer": [*permissions]}]}}


def job_route(result: Any, *permissions: Permission) -> dict[str, Any]:
    """The same for a route that orders a job. `result` is the model of its 200, or the media type of its file."""
    declared = route(*permissions)
    declared["openapi_extra"]["parameters"] = [_PREFER, _IDEMPOTENCY_KEY]
    ok = {"content": {result: {}}} if isinstance(result, str) else {"model": result}
    return declared | {"response_model": None, "responses": {200: ok, 202: _ACCEPTED}}
