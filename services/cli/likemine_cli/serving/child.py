"""One process under a supervisor: the gateway, a worker for one queue, or a private Redis."""

import logging
import os
import signal
import subprocess
import sys
import threading
from importlib import import_module
from importlib.util import find_spec
from urllib.parse import urlsplit

from likemine_cli.collector import collect_seldom


def run_gateway() -> None:
    from likemine_cli.bootstrap import open_workspace
    from likemine_gateway.app import serve

    serve(open_workspace())


def run_worker(name: str) -> None:
    from likemine.jobs.kinds import Queue
    from likemine.jobs.worker import Worker
    from likemine_cli.bootstrap import find_handler, open_workspace

    queue = Queue(name)
    worker = Worker(open_workspace(), queue, find_handler)
    # Nobody waits for a bulk job, so its process need not hold an engine in memory before its first one.
    if queue == queue.service and find_spec(module := f"likemine_{queue.service}.warm_up"):
        try:
            import_module(module).warm_up(worker.workspace)
        except Exception:  # Serving slowly beats not serving. A job that meets the same fault will report it.
            logging.exception("could not warm up")
    worker.serve()


def run_redis() -> None:
    """The settings go through stdin, since anybody can read a command line. Nothing is saved to disk."""
    url = urlsplit(os.environ["LIKEMINE_REDIS_URL"])
    settings = (
        f'bind 127.0.0.1\nport {url.port}\nrequirepass {url.password}\nsave ""\ndir {os.environ["LIKEMINE_HOME"]}\n'
    )
    redis = subprocess.Popen(["redis-server", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    signal.signal(signal.SIGTERM, lambda *_: redis.terminate())
    redis.communicate(settings.encode())
    sys.exit(redis.returncode)


def _die_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def main(role: str) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    collect_seldom()
    if role == "redis":
        run_redis()
    from likemine.logs import configure_logging
    from likemine_cli.bootstrap import read_settings

    configure_logging(role, read_settings().log_level)
    if role == "gateway":
        run_gateway()
    else:
        run_worker(role)


if __name__ == "__main__":
    main(sys.argv[1])
