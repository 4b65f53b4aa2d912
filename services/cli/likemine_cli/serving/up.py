"""Everything on one machine, under one supervisor."""

import secrets
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import httpx2
from pydantic import SecretStr

from likemine.access import Permission
from likemine.api.results import SearchResponse
from likemine.errors import LikemineError, NotFoundError, UnavailableError
from likemine.jobs.broker import Broker
from likemine.jobs.kinds import Queue
from likemine.keys import create_key, revoke_keys
from likemine.logs import configure_logging
from likemine.settings import Settings
from likemine.workspace import Workspace
from likemine_cli.output import say
from likemine_cli.serving.supervisor import Supervisor, worker_roles

DEMO_CALLER = "(demo)"  # No key that the operator makes can have this name.
START_SECONDS = 300  # The first start compiles the kernels.
NO_REDIS = (
    "`likemine up` needs redis-server. Install it with `sudo apt-get install redis-server` (Debian, Ubuntu), "
    "`brew install redis` (macOS) or `conda install -c conda-forge redis-server`, or set LIKEMINE_REDIS_URL. "
    "`likemine demo` and the other commands work without it."
)


def run_everything(settings: Settings, demo_persons: int | None) -> None:
    needs_redis = "redis_url" not in settings.model_fields_set
    if needs_redis and not shutil.which("redis-server"):
        raise UnavailableError(NO_REDIS)
    port = free_port(settings.host, settings.port)
    workspace = Workspace(settings)
    if demo_persons:
        from likemine_cli.demo import ensure_demo

        ensure_demo(workspace, demo_persons)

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
        if demo_persons:
            with _demo_key(workspace) as key:
                _show_demo(client, url, key)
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


@contextmanager
def _demo_key(workspace: Workspace) -> Iterator[str]:
    """It allows everything and is shown on the screen, so it lasts only for this run."""
    with workspace.database.begin() as connection:
        with suppress(NotFoundError):  # There is one if the last run was killed.
            revoke_keys(connection, DEMO_CALLER)
        key = create_key(connection, DEMO_CALLER, [*Permission])
    try:
        yield key
    finally:
        with workspace.database.begin() as connection, suppress(NotFoundError):
            revoke_keys(connection, DEMO_CALLER)


def _show_demo(client: httpx2.Client, url: str, key: str) -> None:
    from likemine_cli.rendering import show_search
    from likemine_extraction.synthetic import EXAMPLE_PERSON_ID

    body = {"source_id": "demo", "person_id": EXAMPLE_PERSON_ID, "limit": 10}
    headers = {"Authorization": f"Bearer {key}", "Prefer": "wait=60"}
    response = client.post("/api/v1/patient-similarity/search", json=body, headers=headers)
    if response.status_code != 200:
        raise LikemineError(f"The demo search answered {response.status_code}: {response.text}")
    say("This search went through the gateway and the queue:\n")
    show_search(SearchResponse.model_validate_json(response.content))
    say(f"\nOpen       {url}/#source=demo&person={EXAMPLE_PERSON_ID}&key={key}")
    say(f"Dashboard  {url}/ops\nAPI        {url}/docs\nKey        {key}")
    say("\nCtrl-C stops everything, and revokes this key. `likemine key create NAME` makes a lasting one.")
