"""Likemine as it is deployed: `likemine serve` processes on a real Redis."""

import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
import pytest

from likemine.access import Permission
from likemine.jobs.broker import Broker, worker_name
from likemine.jobs.kinds import Queue
from likemine.keys import create_key
from likemine.sources import find_source
from tests.support.home import Home
from tests.support.servers import RedisServer, free_port, wait_until

LIKEMINE = str(Path(sys.executable).with_name("likemine"))
SERVICES = ("gateway", "extraction", "embedding", "scoring", "cohort")
RESTRICTED = [permission for permission in Permission if permission != Permission.PROFILES]


class Platform:
    """Settings are given by name, as text or numbers. `home` drives the same state in the test's own process."""

    def __init__(self, folder, services=SERVICES, environment=None, **settings):
        self.folder, self.services = folder, services
        self.redis = RedisServer()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {"requests_per_second": 0, "wait_seconds": 60, "redis_url": self.redis.url} | settings
        self.home = Home(settings.pop("home", folder / "home"), **settings)
        self.workspace = self.home.workspace
        self.cli = self.home.cli
        self.environment = self.home.environment | {"HF_HUB_OFFLINE": "1"} | (environment or {})
        self.broker = Broker(self.workspace.settings)
        self.processes = {}
        self._clients = []
        self.full = self.client(self.key(*Permission))
        self.restricted = self.client(self.key(*RESTRICTED))

    def __enter__(self):
        self.redis.start()
        try:
            self.start(*self.services)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        for service in [*self.processes]:
            self.kill(service)
        self.redis.kill()
        self.workspace.database.dispose()

    def key(self, *permissions, name=None, sources=None):
        with self.workspace.database.begin() as connection:
            source_ids = sources and [find_source(connection, source).id for source in sources]
            return create_key(connection, name or f"caller-{secrets.token_hex(4)}", permissions, source_ids)

    def client(self, key=None):
        """Its paths are relative to /api/v1, and its `key` is the one that it sends."""
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        client = httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=120, trust_env=False)
        client.key = key
        self._clients.append(client)
        return client

    def get(self, path):
        """A page that needs no key."""
        return httpx2.get(self.url + path, trust_env=False, timeout=30)

    def add_source(self, name, location, *options, compute=True):
        """Register a source as the operator does, and compute it through the queue."""
        added = self.cli("source", "add", name, location, *options)
        assert added.status == 0, added.stderr
        if compute:
            job = self.finish(self.full.post("/patient-similarity/compute", json={"source_id": name}))
            assert job["status"] == "succeeded", job["error"]

    def finish(self, accepted, seconds=120):
        """The job of a 202, once it has ended."""
        assert accepted.status_code == 202, accepted.text
        headers = {"Authorization": accepted.request.headers["Authorization"], "Prefer": "wait=5"}

        def ended():
            job = self.full.get(self.url + accepted.headers["Location"], headers=headers).json()
            return job if job.get("finished_at") else None

        return wait_until(ended, seconds, "the job to end")

    def start(self, *services):
        """Start those that are not running, and wait until all are ready."""
        for service in services:
            if service not in self.processes:
                port = ["--port", str(self.port)] if service == "gateway" else []
                with (self.folder / f"{service}.log").open("a") as log:
                    self.processes[service] = psutil.Popen(
                        [LIKEMINE, "serve", service, *port],
                        env=os.environ | self.environment,
                        stdout=log,
                        stderr=subprocess.STDOUT,
                    )
        for service in services:
            wait_until(lambda service=service: self._is_ready(service), 240, service)

    def stop(self, service):
        """Gracefully, so that the gateway knows at once."""
        process = self.processes.pop(service)
        process.terminate()
        process.wait(30)

    def kill(self, service):
        """kill -9 of the whole service. The gateway notices when the heartbeat has been silent for a few seconds."""
        process = self.processes.pop(service)
        with suppress(psutil.NoSuchProcess):
            for victim in (process, *process.children()):
                victim.kill()
        process.wait()

    def workers(self, queue):
        """A queue's processes. Their supervisor restarts one that is killed."""
        found = []
        for child in self.processes[Queue(queue).service].children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if child.cmdline()[-1:] == [queue] else []
        return found

    def logs(self, *services):
        return "".join((self.folder / f"{service}.log").read_text() for service in services or self.services)

    def _is_ready(self, service):
        assert self.processes[service].poll() is None, self.logs(service)
        assert self.logs(service).count("process crashed") < 5, self.logs(service)
        if service == "gateway":
            with suppress(httpx2.TransportError):
                return self.get("/healthz").is_success
            return False
        names = {
            (queue, worker_name(queue, process.pid))
            for queue in Queue
            if queue.service == service
            for process in self.workers(queue)
        }
        return names and all(name in self.broker.live_workers(queue) for queue, name in names)


@pytest.fixture(scope="session")
def platform(tmp_path_factory, synthetic_cdm):
    """Every service, with `synthetic_cdm` computed as "demo". A test that stops a service starts it again."""
    with Platform(tmp_path_factory.mktemp("platform")) as running:
        running.add_source("demo", synthetic_cdm)
        yield running
