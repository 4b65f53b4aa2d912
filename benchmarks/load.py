"""Searches over HTTP, from a client that is light enough to share the machine with the services."""

import json
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from threading import local
from typing import Any, NamedTuple

import psutil

from tests.support.platform import Platform

SEARCH = "/api/v1/patient-similarity/search"


class Answer(NamedTuple):
    status: int
    retry_after: str | None
    body: Any
    seconds: float


class Searcher:
    """Keeps one connection for each thread that uses it."""

    def __init__(self, port: int, key: str, source: str) -> None:
        self.port, self.source = port, source
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._thread = local()

    def search(self, person_id: str) -> Answer:
        started = time.perf_counter()
        if started - getattr(self._thread, "used_at", -10) > 2:  # The gateway closes a connection that is idle.
            self._thread.connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        body = json.dumps({"source_id": self.source, "person_id": person_id}).encode()
        self._thread.connection.request("POST", SEARCH, body, self.headers)
        response = self._thread.connection.getresponse()
        answer = json.loads(response.read())
        self._thread.used_at = time.perf_counter()
        return Answer(response.status, response.getheader("Retry-After"), answer, self._thread.used_at - started)

    def found(self, person_id: str) -> float:
        """The seconds taken by a search that must succeed, without the cache."""
        answer = self.search(person_id)
        assert answer.status == 200, answer.body
        assert not answer.body["metadata"]["cached"]
        return answer.seconds


def per_second(action: Callable[[str], object], inputs: Iterable[str], clients: int) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as threads:
        return len(list(threads.map(action, inputs))) / (time.perf_counter() - started)


def megabytes(platform: Platform) -> dict[str, float]:
    """Each service's memory, and Redis's. Where the system can tell, pages that processes share count once."""

    def size(process: psutil.Process) -> float:
        memory = process.memory_full_info()
        return float(getattr(memory, "pss", memory.rss)) / 1e6

    parents = platform.processes | {"redis": psutil.Process(platform.redis.process.pid)}
    return {name: sum(map(size, (parent, *parent.children()))) for name, parent in parents.items()}
