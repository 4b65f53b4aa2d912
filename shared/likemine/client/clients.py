"""The two clients. They differ only in how they send and sleep."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, Self, TypeVar

import httpx2

from likemine.client.calls import Waiting
from likemine.client.exchange import Exchange, Reply, Steps
from likemine.client.operations import Operations
from likemine.errors import InvalidRequestError, UnauthenticatedError

API = "/api/v1"

T = TypeVar("T")


class Client(Operations):
    def __init__(self, url: str, key: str, *, timeout: float = 600, retries: int = 3, **http: Any) -> None:
        """`timeout` is in seconds for a whole call, polling included. `http` goes to httpx2: `verify`, `proxy`…"""
        self._http = httpx2.Client(**_connection(url, key, http))
        self._timeout, self._retries = timeout, retries

    def run(self, begin: Callable[[Exchange], Steps[T]], options: Waiting) -> T:
        deadline = time.monotonic() + options.get("timeout", self._timeout)
        steps = begin(Exchange(self._http, self._retries, deadline, options))
        reply: Reply = None
        while True:
            try:
                step = steps.send(reply)
                if isinstance(step, httpx2.Request):
                    reply = self._http.send(step)
                else:
                    time.sleep(step)
            except httpx2.TransportError as error:
                reply = error
            except StopIteration as finished:
                answer: T = finished.value
                return answer

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(Operations):
    def __init__(self, url: str, key: str, *, timeout: float = 600, retries: int = 3, **http: Any) -> None:
        """The arguments are those of `Client`."""
        self._http = httpx2.AsyncClient(**_connection(url, key, http))
        self._timeout, self._retries = timeout, retries

    async def run(self, begin: Callable[[Exchange], Steps[T]], options: Waiting) -> T:
        deadline = time.monotonic() + options.get("timeout", self._timeout)
        steps = begin(Exchange(self._http, self._retries, deadline, options))
        reply: Reply = None
        while True:
            try:
                step = steps.send(reply)
                if isinstance(step, httpx2.Request):
                    reply = await self._http.send(step)
                else:
                    await asyncio.sleep(step)
            except httpx2.TransportError as error:
                reply = error
            except StopIteration as finished:
                answer: T = finished.value
                return answer

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _connection(url: str, key: str, http: dict[str, Any]) -> dict[str, Any]:
    if not url.lower().startswith(("http://", "https://")):
        raise InvalidRequestError("The URL must begin with http:// or https://.")
    key = key.strip()
    if not key or not key.isascii() or not key.isprintable():  # The HTTP library's own error would quote the key.
        raise UnauthenticatedError("The key is empty, or has characters that no key has.")
    headers = {**http.get("headers", {}), "Authorization": f"Bearer {key}"}
    return http | {"base_url": url.rstrip("/").removesuffix(API) + API, "headers": headers}
