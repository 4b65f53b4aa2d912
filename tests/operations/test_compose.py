"""docker-compose.yml, checked by Compose, and with its own commands and settings run as local processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest
import yaml

from tests.gateway.requests import search
from tests.support.home import Home
from tests.support.platform import LIKEMINE, SERVICES
from tests.support.servers import free_port, postgres_program, wait_until

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def read_config(tmp_path_factory):
    commands = [["docker", "compose"], [str(ROOT / ".tools/compose/bin/docker-compose")]]
    works = (
        c
        for c in commands
        if shutil.which(c[0]) and not subprocess.run([*c, "version"], capture_output=True).returncode
    )
    if (compose := next(works, None)) is None:
        pytest.skip("Docker Compose is not installed")
    # Another project folder, so that a developer's own .env is not read.
    options = ["-f", ROOT / "docker-compose.yml", "--project-directory", tmp_path_factory.mktemp("project")]

    def read(*profile, **secrets):
        environment = {name: os.environ[name] for name in ("PATH", "HOME")} | secrets
        command = [*compose, *options, *profile, "config", "--format", "json"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return read


@pytest.fixture(scope="module")
def services(read_config, postgres):
    finished = read_config(POSTGRES_PASSWORD=postgres.password, REDIS_PASSWORD="f00dfeed")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)["services"]


@pytest.fixture(scope="module")
def deployed(services, postgres, tmp_path_factory, clinic_cdm):
    """Each container's address becomes a loopback port. Scoring is scaled to two."""
    home, database, redis_port = tmp_path_factory.mktemp("volume"), postgres.new_database(), free_port()
    hosts = {"postgres:5432/likemine": database.partition("@")[2], "@redis:": "@127.0.0.1:", "0.0.0.0": "127.0.0.1"}
    local = re.compile(r"postgres:5432/likemine|@redis:|0\.0\.0\.0|\b8000\b|\b6379\b|\$\$|^python$")

    def in_container(name, command, port=0):
        changes = hosts | {"8000": str(port), "6379": str(redis_port), "$$": "$", "python": sys.executable}
        variables = {
            key: local.sub(lambda m: changes[m[0]], text) for key, text in services[name]["environment"].items()
        }
        command = [local.sub(lambda m: changes[m[0]], str(part)) for part in command]
        return {
            "args": command,
            "env": os.environ | variables | {"LIKEMINE_HOME": str(home), "no_proxy": "*"},
            "cwd": home,
        }

    def is_healthy(name, port):
        form, *command = services[name]["healthcheck"]["test"]
        command = ["sh", "-c", *command] if form == "CMD-SHELL" else command
        return subprocess.run(**in_container(name, command, port), capture_output=True).returncode == 0

    def likemine(*arguments):
        return subprocess.check_output(**in_container("migrate", [LIKEMINE, *arguments]), text=True).strip()

    with ExitStack() as stack:

        def start(name, *entrypoint):
            port = free_port()
            process = subprocess.Popen(**in_container(name, [*entrypoint, *services[name]["command"]], port))
            stack.callback(process.wait)
            stack.callback(process.kill)
            return name, port

        redis = start("redis")
        wait_until(lambda: is_healthy(*redis))
        assert "revision" in likemine(*services["migrate"]["command"])
        running = [start(name, LIKEMINE) for name in (*SERVICES, "scoring")]
        state = Home(home, database_url=database)
        state.add("demo", clinic_cdm, compute=False)
        permissions = [f"--permission=patient-similarity.{name}" for name in ("view", "compute")]
        key = state.cli("key", "create", "portal", *permissions).stdout.strip()
        for container in running:
            wait_until(lambda container=container: is_healthy(*container), 240, container, pause=1)

        urls = [f"http://127.0.0.1:{port}" for _, port in running]
        headers = {"Authorization": f"Bearer {key}", "Prefer": "wait=60"}
        client = stack.enter_context(
            httpx2.Client(base_url=f"{urls[0]}/api/v1", headers=headers, timeout=90, trust_env=False)
        )
        assert client.post("/patient-similarity/compute", json={"source_id": "demo"}).json()["persons"] == 60
        yield client, urls, state


def test_no_secret_has_a_default(read_config):
    for given, missing in (("POSTGRES_PASSWORD", "REDIS_PASSWORD"), ("REDIS_PASSWORD", "POSTGRES_PASSWORD")):
        assert missing in read_config(**{given: "secret"}).stderr
    monitored = read_config("--profile", "monitoring", POSTGRES_PASSWORD="a", REDIS_PASSWORD="b")
    grafana = json.loads(monitored.stdout)["services"]["grafana"]
    command = [part.replace("$$", "$") for part in grafana["entrypoint"]]
    assert (
        "GRAFANA_PASSWORD"
        in subprocess.run(command, env=os.environ | grafana["environment"], capture_output=True, text=True).stderr
    )


def test_only_the_gateway_is_published_and_on_loopback(services):
    published = {
        name: [port["host_ip"] for port in service["ports"]] for name, service in services.items() if "ports" in service
    }
    assert published == {"gateway": ["127.0.0.1"]}
    assert all("healthcheck" in service for name, service in services.items() if name != "migrate")


def test_the_deployment_answers_a_search_with_its_scaled_workers(deployed):
    client, urls, _ = deployed
    assert search(client).json()["similar_patients"][0]["match_score"] == 1  # The seed has a twin.
    ready = client.get(f"{urls[0]}/readyz").json()
    assert (ready["status"], {s["name"]: s["workers"] for s in ready["services"]}["scoring"]) == ("up", 4)


def test_the_dashboard_and_the_alerts_use_metrics_and_labels_that_exist(deployed):
    client, urls, _ = deployed
    search(client)
    pages = [client.get(f"{url}/metrics").raise_for_status().text for url in urls]
    assert 'likemine_job_seconds_count{kind="compute"' in pages[SERVICES.index("extraction")]
    labels = {}
    for name, pairs in re.findall(r"^(likemine_\w+)(\S*)", "\n".join(pages), re.MULTILINE):
        labels.setdefault(name, set()).update(re.findall(r'(\w+)="', pairs))

    rules = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"][0]["rules"]
    panels = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())["panels"]
    for query in [item["expr"] for item in (*rules, *(target for panel in panels for target in panel["targets"]))]:
        names = re.findall(r"likemine_\w+", query)
        used = {
            *re.findall(r'(\w+)(?:=|!=|=~)"', query),
            *re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))),
        }
        assert names
        assert used <= set().union(*(labels[name] for name in names)), query


def test_a_backup_restores_to_the_same_results(deployed, postgres, tmp_path):
    state, restored = deployed[2], postgres.new_database()
    dump = subprocess.check_output([postgres_program("pg_dump"), "-Fc", state.environment["LIKEMINE_DATABASE_URL"]])
    shutil.copytree(state.folder / "snapshots", tmp_path / "snapshots")
    subprocess.run([postgres_program("pg_restore"), "-d", restored], input=dump, check=True)
    before, after = (home.search("demo", person_id=5) for home in (state, Home(tmp_path, database_url=restored)))
    assert before.similar_patients == after.similar_patients != []
