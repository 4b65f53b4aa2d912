"""On a worker's PYTHONPATH, this lets a test catch a real handler at a chosen moment. See `Gates`."""

import os
import resource
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path


def _hold(gate):
    """Once for each time that the gate is set, until the test opens it."""
    held = gate.with_suffix(".held")
    with suppress(FileNotFoundError):
        gate.rename(held)
        held.write_text(str(os.getpid()))
        while held.exists() and held.read_text() == str(os.getpid()):
            time.sleep(0.02)


def _gated(find_handler, folder):
    def find(queue, kind):
        handler = find_handler(queue, kind)

        def handle(task, job):
            with (folder / f"{job.id}.runs").open("a") as runs:
                runs.write("x")
            if (folder / f"{kind}-poison").exists():
                os.kill(os.getpid(), signal.SIGKILL)
            _hold(folder / f"{kind}-before")
            limits = resource.getrlimit(resource.RLIMIT_FSIZE)
            if (folder / f"{kind}-no-space").exists():
                resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
            try:
                result = handler(task, job)
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            _hold(folder / f"{kind}-after")
            return result

        return handle

    return find


if "likemine_cli.serving.child" in sys.orig_argv:
    from likemine_cli import bootstrap

    bootstrap.find_handler = _gated(bootstrap.find_handler, Path(os.environ["GATES"]))
