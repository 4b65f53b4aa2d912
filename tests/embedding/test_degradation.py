"""With real processes and a real Redis: nothing but embedding itself depends on the embedding worker."""

import signal

import pytest
from filelock import FileLock

from likemine.jobs.kinds import Queue
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.settings import ModelSettings
from tests.embedding.clinic import COHORT, ID, RARE, SEED, SEED_PROFILE, TWIN, write_clinic
from tests.support.models import SMALL_MODEL
from tests.support.platform import Platform
from tests.support.servers import wait_until

SEARCH = "/patient-similarity/search"


@pytest.fixture(scope="module")
def running(tmp_path_factory, small_cdm):
    """It has encoded names of its own, so that these tests know which are missing."""
    folder = tmp_path_factory.mktemp("degradation")
    services = ("gateway", "extraction", "embedding", "scoring")
    environment = {"LIKEMINE_EMBEDDING_MODEL": SMALL_MODEL}
    platform = Platform(folder, services, environment, lease_seconds=2, cache_seconds=0)
    Encoder.load(ModelSettings(model=SMALL_MODEL), platform.home.folder)
    with platform:
        platform.add_source("clinic", small_cdm, compute=False)
        assert finished(platform, compute(platform, "clinic")["embedding_job_id"])["status"] == "succeeded"
        yield platform


@pytest.fixture
def platform(running):
    running.start("embedding")
    return running


def compute(platform, source):
    accepted = platform.full.post("/patient-similarity/compute", json={"source_id": source, "embed": True})
    return platform.finish(accepted)["result"]


def job(platform, job_id):
    return platform.full.get(f"/jobs/{job_id}").json()


def finished(platform, job_id):
    wait_until(lambda: job(platform, job_id)["finished_at"])
    return job(platform, job_id)


def state(platform, source):
    return platform.full.get(f"/patient-similarity/status/{source}").json()["vectors"]["state"]


def search(platform, source="clinic", **fields):
    response = platform.full.post(SEARCH, json={"source_id": source, "mode": "embedding", **fields})
    assert response.status_code == 200, response.text
    return response.json()


def foreign_seed(platform, tmp_path, name, record):
    platform.home.add(name, write_clinic(tmp_path / name, {1: record}))
    return {"seed_source_id": name, "person_id": 1}


def nearest_concepts(client, phrase):
    return client.get("/concepts/nearest", params={"source_id": "clinic", "q": phrase})


def test_a_phrase_finds_concepts_and_the_restricted_tier_no_rare_one(platform):
    assert nearest_concepts(platform.full, "malaria").json()["concepts"][0]["name"] == RARE
    seen = nearest_concepts(platform.restricted, "malaria").json()["concepts"]
    assert len(seen) == 20
    assert min(concept["persons"] for concept in seen) >= 5


def test_the_restricted_tier_gets_cosines_and_no_ids(platform):
    body = {"source_id": "clinic", "person_id": SEED, "mode": "embedding"}
    hit = platform.restricted.post(SEARCH, json=body).json()["similar_patients"][0]
    assert hit["cosine"] == pytest.approx(1, abs=1e-3)
    assert "person_id" not in hit


def test_without_the_worker_searches_go_on_and_its_jobs_wait_for_it(platform, small_cdm, tmp_path):
    seeds = [{"person_id": SEED}, {"cohort_definition_id": COHORT}, {"profile": SEED_PROFILE}]
    requests = [seed | {"mode": mode} for seed in seeds for mode in ("interpretable", "embedding")]
    requests.append({"person_id": SEED, "mode": "interpretable", "measures": {"conditions": "cosine_bma"}})
    record = {"conditions": [ID["Broken thigh bone"]], "procedures": [ID["Endoscopy of the colon"]]}
    foreign = foreign_seed(platform, tmp_path, "elsewhere", record)

    def answers():
        return [(found["mode"], found["similar_patients"]) for found in (search(platform, **r) for r in requests)]

    before = answers()
    platform.stop("embedding")
    assert answers() == before
    assert [mode for mode, _ in before] == [request["mode"] for request in requests]
    assert nearest_concepts(platform.full, "fever").status_code == 503

    degraded = search(platform, **foreign)
    assert degraded["mode"] == "interpretable"
    assert "the embedding worker is not running" in degraded["metadata"]["warnings"][-1]

    platform.add_source("late", small_cdm, compute=False)
    waiting = compute(platform, "late")["embedding_job_id"]
    assert state(platform, "late") == "queued"
    degraded = search(platform, "late", person_id=SEED)
    assert (degraded["mode"], degraded["similar_patients"]) == before[0]
    assert "no vectors yet" in degraded["metadata"]["warnings"][0]

    platform.start("embedding")
    assert finished(platform, waiting)["status"] == "succeeded"
    assert state(platform, "late") == "ready"
    assert search(platform, "late", person_id=SEED)["mode"] == "embedding"
    assert search(platform, **foreign)["mode"] == "embedding"


def test_a_job_whose_worker_is_killed_finishes_when_it_returns(platform, small_cdm):
    platform.add_source("interrupted", small_cdm)
    folder = platform.home.snapshot("interrupted").columns.folder
    with FileLock(folder / "vectors.lock"):  # Holds the job in mid-course.
        accepted = platform.full.post("/patient-similarity/embed", json={"source_id": "interrupted"})
        wait_until(lambda: job(platform, accepted.json()["id"])["stage"] == "Making vectors")
        assert state(platform, "interrupted") == "running"
        platform.kill("embedding")
    (folder / ".draft-of-the-killed-worker").mkdir()

    assert search(platform, person_id=SEED)["mode"] == "embedding"
    degraded = search(platform, "interrupted", person_id=SEED)
    assert (degraded["mode"], degraded["similar_patients"][0]["person_id"]) == ("interpretable", str(TWIN))

    platform.start("embedding")
    assert platform.finish(accepted)["status"] == "succeeded"
    assert search(platform, "interrupted", person_id=SEED)["mode"] == "embedding"
    assert not [*folder.glob(".draft-*")]


def test_a_search_does_not_wait_for_a_worker_that_hangs(platform, tmp_path):
    foreign = foreign_seed(platform, tmp_path, "afar", {"conditions": [ID["Heart attack"]]})
    (worker,) = platform.workers(Queue.EMBEDDING)
    worker.send_signal(signal.SIGSTOP)
    try:
        degraded = search(platform, **foreign)
    finally:
        worker.send_signal(signal.SIGCONT)
    assert degraded["mode"] == "interpretable"
    assert "embedding worker" in degraded["metadata"]["warnings"][-1]
