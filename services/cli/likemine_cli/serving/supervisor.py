"""Keeps a set of child processes running."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from likemine.jobs.kinds import Queue
from likemine.metrics import SHARED_FOLDER
from likemine.settings import Settings

logger = logging.getLogger("likemine.supervisor")

GRACE_SECONDS = 8  # For a child to finish its job. A longer job is cut short, and runs again elsewhere.
SHORTEST_LIFE_SECONDS = 1  # A child that cannot start is not restarted faster than this.


@dataclass
class Child:
    role: str  # A queue, "gateway" or "redis".
    process: subprocess.Popen[bytes]
    started_at: float


class Supervisor:
    """Leaving its block, which Ctrl-C and SIGTERM do, stops the children."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.metrics_folder = tempfile.TemporaryDirectory(prefix="likemine-metrics-")
        self.environment = os.environ | environment | {SHARED_FOLDER: self.metrics_folder.name}
        self.children: list[Child] = []
        self._is_stopping = False

    def __enter__(self) -> Self:
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, self._interrupt)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self._is_stopping = True
        _stop([child.process for child in self.children if child.role != "redis"])
        _stop([child.process for child in self.children])
        self.metrics_folder.cleanup()
        return kind is KeyboardInterrupt

    def start(self, *roles: str) -> None:
        self.children += map(self._spawn, roles)

    def watch(self) -> None:
        """Restart children that die, until interrupted."""
        while True:
            time.sleep(0.2)
            for position, child in enumerate(self.children):
                status = child.process.poll()
                if status is not None and time.monotonic() - child.started_at > SHORTEST_LIFE_SECONDS:
                    logger.warning("restarting a process", extra={"fields": {"role": child.role, "status": status}})
                    self.children[position] = self._spawn(child.role)

    def _spawn(self, role: str) -> Child:
        # The child ends when its stdin closes, which happens however this process dies.
        command = [sys.executable, "-P", "-m", "likemine_cli.serving.child", role]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, env=self.environment, start_new_session=True)
        return Child(role, process, time.monotonic())

    def _interrupt(self, *_: object) -> None:
        if not self._is_stopping:
            raise KeyboardInterrupt
        for child in self.children:  # The second Ctrl-C does not wait.
            _kill(child.process)


def worker_roles(settings: Settings, queues: Iterable[Queue]) -> list[str]:
    return [queue for queue in queues for _ in range(settings.workers.get(queue, 1))]


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            _kill(process)
            process.wait()


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
