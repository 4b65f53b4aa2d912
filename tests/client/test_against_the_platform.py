"""The client, and the examples of its manual, against running services."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from likemine import Client, errors
from likemine.api.batch import BatchRequest
from likemine.api.cohorts import ChosenHits, NewCohortRequest, RestrictedCohort
from likemine.api.jobs import JobQuery
from likemine.api.presets import PresetBody
from likemine.api.profiles import ProfileRequest
from likemine.api.results import RestrictedSearchResponse, SearchResponse
from likemine.api.search import ConceptQuery, SearchRequest
from likemine.api.sources import DimensionChange, RestrictedStatus, Status
from likemine.client.methods import Operation

MANUAL = (Path(__file__).parents[2] / "docs" / "client.md").read_text()
SEARCH = SearchRequest(source_id="demo", person_id="1")


@pytest.fixture
def client(platform):
    with Client(platform.url, platform.full.key, trust_env=False) as connected:
        yield connected


def operations():
    return [name for name in dir(Client) if isinstance(getattr(Client, name), Operation)]


def run_examples(language, command, platform, folder):
    script = "\n".join(re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL))
    settings = {"LIKEMINE_URL": platform.url, "LIKEMINE_KEY": platform.full.key, "no_proxy": "*"}
    ran = subprocess.run([*command, script], cwd=folder, env=os.environ | settings, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout, (folder / "members.csv").read_text()


def test_the_manuals_flow_gives_the_same_in_python_and_with_curl(platform, tmp_path):
    in_python, members = run_examples("python", [sys.executable, "-c"], platform, tmp_path)
    (tmp_path / "members.csv").unlink()
    with_curl, same_members = run_examples("sh", ["bash", "-euo", "pipefail", "-c"], platform, tmp_path)

    best, deaths = with_curl.splitlines()
    assert re.search(
        rf"{best} \[.*'KRAS'.*\]\nWould save: 25\n{deaths}\nCollected: 25\nNearest: .*\nRefused: ", in_python
    )
    assert members == same_members
    assert len(members.splitlines()) == 26


def test_every_route_has_a_method_and_every_method_is_in_the_manual(platform):
    class Anything(str):
        cohort_definition_id = None

        def model_dump(self, **_):
            return {}

    def route_of(name):
        describe = getattr(Client, name)._describe
        call = describe(None, *[Anything("ID")] * (describe.__code__.co_argcount - 1))
        return call.method.lower(), call.path

    paths = platform.get("/openapi.json").json()["paths"]
    served = {
        (method, re.sub(r"\{\w+\}", "ID", path.removeprefix("/api/v1")))
        for path, methods in paths.items()
        for method in methods
        if path.startswith("/api/v1")
    }
    spellings = {("get", "/patient-similarity/compare"), ("post", "/patient-similarity/search-from-cohort")}

    assert {route_of(name) for name in operations()} == served - spellings
    assert [name for name in operations() if f"`{name}`" not in MANUAL] == []


def test_importing_it_loads_none_of_the_engine():
    script = "import sys, likemine; print(*sys.modules); likemine.Client; print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    before, after = (set(line.split()) for line in printed.splitlines())

    assert not before & {"httpx2", "pydantic"}
    assert not after & {"numpy", "sqlalchemy", "celery", "redis", "duckdb", "pyarrow", "fastapi"}


def test_each_tier_gets_its_own_classes(client, platform):
    with Client(platform.url, platform.restricted.key, trust_env=False) as restricted:
        assert restricted.me().restricted
        assert type(restricted.search(SEARCH)) is RestrictedSearchResponse
        assert type(restricted.status("demo")) is RestrictedStatus
        assert {type(cohort) for cohort in restricted.list_cohorts("demo").cohorts} == {RestrictedCohort}
        with pytest.raises(errors.ForbiddenError, match=r"profiles\.view"):
            restricted.download_cohort(1, "demo")
    assert type(client.search(SEARCH)) is SearchResponse
    assert type(client.status("demo")) is Status


def test_an_idempotency_key_gives_the_first_job_and_a_failed_job_raises(client):
    missing = SearchRequest(source_id="demo", person_id="-404")
    first, second = (client.search.submit(missing, idempotency_key="client-test") for _ in range(2))

    assert first.id == second.id
    with pytest.raises(errors.NotFoundError, match="no such person"):
        client.search.result(first.id)
    assert client.job(first.id).status == client.cancel(first.id).status == "failed"
    assert client.list_jobs(JobQuery(status="failed")).jobs[0].id == first.id
    assert client.ops_jobs(JobQuery(status="failed")).jobs[0].error_code == "not-found"


def test_a_cohort_from_start_to_end(client):
    made = client.create_cohort(NewCohortRequest(source_id="demo", name="By the client", person_ids=["1", "2", "3"]))
    number = made.cohort_definition_id
    found = client.search(SearchRequest(source_id="demo", cohort_definition_id=number, limit=4))

    assert client.expand_cohort(number, ChosenHits(job_id=found.job_id)).size == client.cohort(number).size == 7
    first = client.cohort_members(number, limit=5)
    assert len(client.cohort_members(number, cursor=first.next_cursor).members) == 2
    assert client.profile(ProfileRequest(cohort_definition_id=number)).persons == 7
    assert client.upload_cohort("demo", "Copied by the client", client.download_cohort(number)).size == 7
    client.delete_cohort(number)
    with pytest.raises(errors.NotFoundError):
        client.cohort(number)


def test_a_batch_with_a_preset_gives_a_file(client):
    client.save_preset("demo", "by-the-client", PresetBody(weights={"drugs": 4}))
    options = {"source_id": "demo", "preset": "by-the-client", "limit": 3}

    job = client.batch.submit(BatchRequest(**options, person_ids=["1", "2"], format="csv"))

    assert len(client.job_file(job.id).splitlines()) == client.batch.result(job.id).rows + 1 == 7
    assert client.delete_preset("demo", "by-the-client") is None
    assert "by-the-client" not in [preset.name for preset in client.list_presets("demo").presets]


def test_the_listings(client):
    assert "demo" in [source.name for source in client.list_sources().sources]
    assert client.concepts(ConceptQuery(source_id="demo", q="2000026224")).concepts[0].name == "Progression of cancer"
    assert client.change_dimension("drugs", DimensionChange(enabled=True)) in client.list_dimensions().dimensions
    assert "scoring" in [queue.name for queue in client.ops_overview().queues]
    assert sum(interval.jobs for interval in client.ops_activity(15).intervals) > 0
