"""Everything on one machine, under one supervisor."""

import secrets
import shutil
import socket
import time
from collections.abc import Callable

import httpx2
from pydantic import SecretStr

from likemine.errors import UnavailableError
from likemine.jobs.broker import Broker
from likemine.jobs.kinds import Queue
from likemine.logs import configure_logging
from likemine.settings import Settings
from likemine.workspace import Workspace
from likemine_cli.output import say
from likemine_cli.serving.supervisor import Supervisor, worker_roles

START_SECONDS = 300  # The first start compiles the kernels.
NO_REDIS = (
    "`likemine up` needs redis-server. Install it with `sudo apt-get install redis-server` (Debian, Ubuntu), "
    "`brew install redis` (macOS) or `conda install -c conda-forge redis-server`, or set LIKEMINE_REDIS_URL. "
    "`likemine demo` and the other commands work without it."
)


def run_everything(settings: Settings, demo: bool, persons: int | None) -> None:
    needs_redis = "redis_url" not in settings.model_fields_set
    if needs_redis and not shutil.which("redis-server"):
        raise UnavailableError(NO_REDIS)
    port = free_port(settings.host, settings.port)
    workspace = Workspace(settings)
    if demo:
        from likemine_cli.demo import ensure_demo

        ensure_demo(workspace, persons)

    redis_url = settings.redis_url.get_secret_value()
    if needs_redis:
        redis_url = f"redis://:{secrets.token_hex(24)}@127.0.0.1:{free_port('127.0.0.1')}/0"
    log_level = settings.log_level if "log_level" in settings.model_fields_set else "warning"
    variables = {"home": settings.home.resolve(), "port": port, "redis_url": redis_url, "log_level": log_level}
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    url = str(httpx2.URL(scheme="http", host=host, port=port))
    broker = Broker(settings.model_copy(update={"redis_url": SecretStr(redis_url)}))
    workers = worker_roles(settings, Queue)

    configure_logging("up", log_level)
    with (
        Supervisor({f"LIKEMINE_{name.upper()}": str(value) for name, value in variables.items()}) as supervisor,
        httpx2.Client(base_url=url, trust_env=False, timeout=70) as client,
    ):
        say("Starting the gateway and the workers…")
        if needs_redis:
            supervisor.start("redis")
        _await(supervisor, broker.is_up, "Redis", seconds=10)
        supervisor.start("gateway", *workers)
        _await(supervisor, lambda: all(map(broker.live_workers, workers)), "the workers")
        _await(supervisor, lambda: _answers(client), "the gateway")
        if demo:
            from likemine_cli.serving.tour import demo_key, give_tour

            with demo_key(workspace) as key:
                give_tour(client, url, key)
                supervisor.watch()
        say(f"Likemine is up at {url}, and its API reference at {url}/docs. Ctrl-C stops it.")
        say("`likemine key create NAME` makes a key.")
        supervisor.watch()


def free_port(host: str, port: int = 0) -> int:
    """The port if it is free, or any free one for 0."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise UnavailableError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from None


def _await(supervisor: Supervisor, is_ready: Callable[[], bool], what: str, seconds: float = START_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    while not is_ready():
        if dead := [child.role for child in supervisor.children if child.process.poll() is not None]:
            raise UnavailableError(f"The {dead[0]} process stopped while starting.")
        if time.monotonic() > deadline:
            raise UnavailableError(f"There was no answer from {what} within {seconds} seconds.")
        time.sleep(0.1)


def _answers(client: httpx2.Client) -> bool:
    try:
        return client.get("/healthz").is_success
    except httpx2.TransportError:
        return False
