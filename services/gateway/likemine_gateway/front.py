"""What every request passes before its route: an id, limits, its key, and a line in the log."""

import logging
import re
import time
import uuid

from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likemine.errors import UnavailableError
from likemine.logs import request_id
from likemine.metrics import REQUEST_SECONDS
from likemine_gateway.calls import API
from likemine_gateway.gateway import Gateway
from likemine_gateway.identity import Identifier
from likemine_gateway.problems import problem_for
from likemine_gateway.rates import RateLimiter

logger = logging.getLogger("likemine.gateway")

SMALL_BODY_BYTES = 2**16
LARGE_BODIES_AT_ONCE = 2

# Only an opaque id is taken over from a caller, so that the header cannot put anything else in the logs.
_OPAQUE_ID = re.compile(r"[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_PROBES = {"/healthz", "/readyz", "/metrics"}


class Front:
    def __init__(self, app: ASGIApp, gateway: Gateway) -> None:
        self.app = app
        self.settings = gateway.settings
        self.identifier = Identifier(gateway.workspace)
        self.rates = RateLimiter(self.settings.requests_per_second)
        self.open_requests = 0
        self.open_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status = time.perf_counter(), 0
        headers = Headers(scope=scope)
        given = headers.get("x-request-id", "")
        request_id.set(this_id := given if _OPAQUE_ID.fullmatch(given) else uuid.uuid4().hex)
        is_api = scope["path"].startswith(API)
        added = [(b"x-request-id", this_id.encode()), (b"x-content-type-options", b"nosniff")]
        added += [(b"cache-control", b"no-store")] * is_api

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        try:
            if is_api:
                await self._admit(scope, headers, receive, send_marked)
            else:
                await self.app(scope, receive, send_marked)
        except Exception as error:  # noqa: BLE001 - problem_for logs what is unexpected
            problem = problem_for(error)
            if not status:
                await problem(scope, receive, send_marked)
        return _record(scope, status, time.perf_counter() - started)

    async def _admit(self, scope: Scope, headers: Headers, receive: Receive, send: Send) -> None:
        size = 0

        async def receive_counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self.open_bytes += len(message.get("body", b""))
            self._check_size(size)
            return message

        if self.open_requests >= self.settings.max_open_requests:
            raise UnavailableError("The gateway has too many open requests. Try again shortly.")
        self.open_requests += 1
        try:
            caller = await run_in_threadpool(self.identifier.identify, headers.get("authorization", ""))
            scope.setdefault("state", {})["caller"] = caller
            self.rates.take(caller.name)
            self._check_size(int(headers.get("content-length", 0)))
            await self.app(scope, receive_counted, send)
        finally:
            self.open_requests -= 1
            self.open_bytes -= size

    def _check_size(self, size: int) -> None:
        """FastAPI turns any error but an HTTPException into a 400 while it reads a body."""
        limit = self.settings.max_body_bytes
        if size > limit:
            raise HTTPException(413, f"The body is over the limit of {limit:,} bytes.")
        if size > SMALL_BODY_BYTES and self.open_bytes > LARGE_BODIES_AT_ONCE * limit:
            raise HTTPException(503, "The gateway is busy with other large requests. Try again shortly.")


def _record(scope: Scope, status: int, seconds: float) -> None:
    """The route's pattern stands for the path, which, like the query, may hold a person id."""
    route = getattr(scope.get("route"), "path", "(none)")
    method = scope["method"] if scope["method"] in _METHODS else "(other)"
    REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
    logger.log(logging.DEBUG if route in _PROBES else logging.INFO, "request", extra={"fields": fields})
