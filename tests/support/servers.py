"""A real Redis and a real PostgreSQL, each on a free loopback port.

PYTEST_DONT_REWRITE: another plugin imports this one first.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, what=None, pause=0.05):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what or condition}"
        time.sleep(pause)
    return value


class RedisServer:
    """It keeps nothing on disk, so it starts empty every time."""

    def __init__(self):
        self.port, self.password = free_port(), secrets.token_hex(12)
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", self.password, "--save", ""]
        self.process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        wait_until(self._listens, what="Redis")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def client(self):
        from redis import Redis

        return Redis.from_url(self.url, decode_responses=True)

    def _listens(self):
        assert self.process.poll() is None, "Redis stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class PostgresServer:
    def __init__(self, durable=False):
        self.port, self.password = free_port(), secrets.token_hex(12)
        self.folder = Path(tempfile.mkdtemp(prefix="likemine-postgres-"))
        self._durable = durable
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.

    def __enter__(self):
        (self.folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self.folder, self._user)
        options = ["-U", "likemine", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--locale=C", "-N"]
        assert self._run("initdb", "-D", "data", *options).wait() == 0, (self.folder / "log").read_text()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        settings = [
            "listen_addresses=127.0.0.1",
            f"port={self.port}",
            "unix_socket_directories=",
            "max_connections=200",
        ]
        settings += [] if self._durable else ["fsync=off"]
        self.process = self._run("postgres", "-D", "data", *(f"--{setting}" for setting in settings))
        wait_until(
            lambda: self._run("pg_isready", "-h", "127.0.0.1", "-p", str(self.port)).wait() == 0, what="PostgreSQL"
        )

    def stop(self):
        """At once, as in a crash: open connections break, and the next start recovers."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def url(self, database):
        return f"postgresql://likemine:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of a new, empty database."""
        import psycopg

        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [postgres_program(program), *arguments]
            return subprocess.Popen(command, cwd=self.folder, user=self._user, stdout=log, stderr=log)


def postgres_program(name):
    """Debian and Homebrew keep the server's programs off the PATH."""
    patterns = ["usr/lib/postgresql/*/bin", "opt/homebrew/opt/postgresql*/bin", "usr/local/opt/postgresql*/bin"]
    folders = [str(folder) for pattern in patterns for folder in sorted(Path("/").glob(pattern), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    assert found, "PostgreSQL is not installed; `make test` installs it"
    return found


@pytest.fixture(scope="session")
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with PostgresServer() as server:
        yield server
