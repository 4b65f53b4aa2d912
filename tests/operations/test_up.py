"""`likemine up`, as a newcomer runs it."""

import os
import re
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx2
import psutil
import pytest
from redis import AuthenticationError, Redis

from tests.support.platform import LIKEMINE
from tests.support.servers import wait_until


@contextmanager
def up(home, log, *options, **variables):
    environment = os.environ | home.environment | {"HF_HUB_OFFLINE": "1"} | variables
    with log.open("w") as output:
        process = psutil.Popen(
            [LIKEMINE, "up", "--port", "0", *options], env=environment, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        wait_until(lambda: "Ctrl-C stops" in log.read_text() or process.poll() is not None, 240)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_demo_serves_on_loopback_until_ctrl_c(home, tmp_path):
    log = tmp_path / "log"
    with up(home, log, "--demo", "--persons", "200", LIKEMINE_EMBEDDING_MODEL=str(tmp_path / "no-model")) as process:
        url, key = wait_until(
            lambda: re.search(r"(http://\S+)/#source=demo&person=1&key=(\S+)", log.read_text())
        ).groups()
        assert "Similar to person 1" in log.read_text()
        client = httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, trust_env=False)
        assert client.get("/readyz").json()["status"] == "up"
        assert client.get("/api/v1/jobs", params={"kind": "search"}).json()["jobs"][0]["status"] == "succeeded"
        wait_until(lambda: "Searches run in interpretable mode: " in log.read_text())
        assert 'likemine_job_seconds_count{kind="search",outcome="succeeded"' in client.get("/metrics").text

        children = process.children(recursive=True)
        listening = {c.laddr: p.name() for p in children for c in p.net_connections() if c.status == psutil.CONN_LISTEN}
        assert [address.ip for address in listening] == ["127.0.0.1"] * 2
        with pytest.raises(AuthenticationError):
            Redis(*next(address for address, name in listening.items() if "redis" in name)).ping()

        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert not any(map(is_running, children))
    assert "Traceback" not in log.read_text()


def test_a_dead_child_is_replaced_and_all_die_with_their_parent(home, tmp_path):
    workers = '{"extraction": 0, "embedding": 0, "embedding.bulk": 0, "scoring": 0, "scoring.bulk": 0, "cohort": 0}'
    with up(home, tmp_path / "log", LIKEMINE_WORKERS=workers) as process:

        def redis_servers():
            return [
                child for child in process.children(recursive=True) if is_running(child) and "redis" in child.name()
            ]

        (first,) = redis_servers()
        first.kill()
        wait_until(lambda: set(redis_servers()) - {first}, 30)
        children = process.children(recursive=True)
        process.kill()
        wait_until(lambda: not any(map(is_running, children)), 10)


def test_without_redis_it_says_how_to_get_it(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    finished = home.cli("up")
    assert (finished.status, "apt-get install redis-server" in finished.stderr) == (1, True)
    assert "Set LIKEMINE_REDIS_URL" in home.cli("serve", "scoring").stderr


def test_a_port_in_use_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1:{port}" in home.cli("up", "--port", port).stderr
