"""Errors as RFC 9457 problem documents."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException

from likemine import errors
from likemine.api.common import message_of
from likemine.api.jobs import FieldProblem, Problem

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
MOST_FIELD_PROBLEMS = 20
STATUSES = {
    errors.UnauthenticatedError.code: 401,
    errors.ForbiddenError.code: 403,
    errors.NotFoundError.code: 404,
    errors.ConflictError.code: 409,
    errors.JobCancelledError.code: 409,
    errors.SourceError.code: 409,
    errors.DamagedSnapshotError.code: 409,
    errors.TooLargeError.code: 413,
    errors.InvalidRequestError.code: 422,
    errors.RateLimitedError.code: 429,
    errors.UnavailableError.code: 503,
    errors.ModelError.code: 503,
}
_CODES = {404: errors.NotFoundError.code, 413: errors.TooLargeError.code, 503: errors.UnavailableError.code}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}
EXPECTED = (errors.LikemineError, RequestValidationError, HTTPException)


def problem_for(error: Exception) -> Response:
    match error:
        case errors.LikemineError():
            return _problem(STATUSES.get(error.code, 500), error.code, str(error))
        case RequestValidationError():
            fields = [_field_problem(detail) for detail in error.errors()[:MOST_FIELD_PROBLEMS]]
            detail = "; ".join(f"{field.field}: {field.message}" for field in fields)
            return _problem(422, errors.InvalidRequestError.code, detail, fields)
        case HTTPException(status_code=400):  # FastAPI's word for a body that it cannot decode.
            return problem_for(errors.InvalidRequestError("body: is not JSON in UTF-8"))
        case HTTPException():
            code = _CODES.get(error.status_code, errors.InvalidRequestError.code)
            return _problem(error.status_code, code, error.detail, (), error.headers)
        case OperationalError() | PoolTimeoutError():
            logger.warning("could not use the app database", exc_info=error)
            return problem_for(errors.UnavailableError("The app database is down, busy or full. Try again."))
    logger.error("request crashed", exc_info=error)
    return problem_for(errors.LikemineError(f"Unexpected {type(error).__name__}. The gateway's log shows where."))


def _field_problem(detail: Mapping[str, Any]) -> FieldProblem:
    if detail["type"] == "json_invalid":
        return FieldProblem(field="body", message=f"is not JSON: {detail['ctx']['error']}")
    if isinstance(detail["input"], bytes) and detail["loc"] == ("body",):
        return FieldProblem(field="body", message="send JSON, with `Content-Type: application/json`")
    path = [str(part) for part in detail["loc"] if part != "[key]"]
    field = ".".join(path[1:]) or path[0]
    # A name that the caller made up is quoted back, and JSON can spell one that is not valid Unicode.
    field = field.encode(errors="replace").decode()
    return FieldProblem(field=field, message=message_of(detail))


def _problem(
    status: int, code: str, detail: str, fields: Sequence[FieldProblem] = (), headers: Mapping[str, str] | None = None
) -> Response:
    title = HTTPStatus(status).phrase
    problem = Problem(
        type=f"urn:likemine:problem:{code}", title=title, status=status, detail=detail, code=code, errors=[*fields]
    )
    return Response(problem.model_dump_json(), status, headers or _HEADERS.get(status), MEDIA_TYPE)
