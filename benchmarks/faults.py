"""Random kills under a load of searches, exports and computes. No job may be lost, doubled or wrong."""

import random
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
import typer
from sqlalchemy import func, select

from benchmarks.support import synthetic_cdm
from likemine.api.cohorts import ExportPreviewRequest
from likemine.db.tables import cohorts, jobs
from likemine.jobs.broker import worker_name
from likemine.work.cohorts import plan_preview
from tests.support.platform import Platform
from tests.support.servers import PostgresServer, wait_until

PERSONS = 5000
MIN_SCORE = 0.25
VICTIMS = {
    "scoring": 7,
    "cohort": 5,
    "extraction": 5,
    "gateway": 1,
    "redis": 1,
    "postgresql": 1,
}  # How often, relatively.


class Load:
    """Callers who repeat a request, with its idempotency key, until it is accepted, and then poll its job."""

    def __init__(self, platform: Platform) -> None:
        self.client = platform.full
        self.stopped = threading.Event()
        self.ended: list[dict[str, Any]] = []
        self.wrong: list[str] = []
        self.hits, self.sizes = {}, {}
        for person in range(1, 11):
            search = platform.home.search("demo", person_id=person)
            preview = platform.home.run(plan_preview, ExportPreviewRequest(job_id=search.job_id, min_score=MIN_SCORE))
            self.hits[person], self.sizes[person] = search.model_dump(mode="json")["similar_patients"], preview.size

    def repeat(self, action: Callable[[int], object]) -> None:
        while not self.stopped.wait(0.05):
            action(random.choice([*self.hits]))

    def search(self, person: int) -> dict[str, Any]:
        return self._run("search", {"source_id": "demo", "person_id": person}, "similar_patients", self.hits[person])

    def export(self, person: int) -> None:
        if (search := self.search(person))["result"]:
            body = {"job_id": search["id"], "cohort_name": uuid.uuid4().hex, "min_score": MIN_SCORE}
            self._run("export-cohort", body, "size", self.sizes[person])

    def compute(self, _: int) -> None:
        self._run("compute", {"source_id": "demo"}, "persons", PERSONS)
        self.stopped.wait(1)

    def _run(self, route: str, body: dict[str, Any], field: str, expected: object) -> dict[str, Any]:
        headers = {"Prefer": "respond-async", "Idempotency-Key": uuid.uuid4().hex}
        job = self._insist("POST", f"/patient-similarity/{route}", json=body, headers=headers)
        deadline = time.monotonic() + 120
        while (job := self._insist("GET", f"/jobs/{job['id']}", headers={"Prefer": "wait=5"}))["finished_at"] is None:
            assert time.monotonic() < deadline, f"lost: {job}"
        self.ended.append(job)
        if job["status"] == "succeeded" and job["result"][field] != expected:
            self.wrong.append(job["id"])
        return job

    def _insist(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        for _ in range(600):
            with suppress(httpx2.TransportError):
                if (response := self.client.request(method, path, **options)).status_code != 503:
                    return dict(response.raise_for_status().json())
            time.sleep(0.2)
        raise TimeoutError(path)


def kill(platform: Platform, postgres: PostgresServer, victim: str) -> None:
    if victim == "gateway":
        platform.kill(victim)
        platform.start(victim)
    elif victim == "redis":
        platform.redis.kill()
        platform.redis.start()
    elif victim == "postgresql":
        postgres.stop()
        postgres.start()
    else:  # One that is serving: killing one that is still starting would prove nothing.

        def serving() -> list[Any]:
            live = platform.broker.live_workers(victim)
            return [process for process in platform.workers(victim) if worker_name(victim, process.pid) in live]

        worker = random.choice(wait_until(serving))
        with suppress(AssertionError), platform.workspace.database.connect() as connection:
            running = select(jobs.c.id).where(jobs.c.finished_at.is_(None), jobs.c.state == "running")
            wait_until(lambda: connection.scalar(running.where(jobs.c.queue == victim)), 0.5, pause=0.005)
        worker.kill()


def main(kills: int = 100, seed: int = 0) -> None:
    victims = random.Random(seed).choices([*VICTIMS], [*VICTIMS.values()], k=kills)
    with tempfile.TemporaryDirectory() as folder, PostgresServer() as postgres:
        settings = {"cache_seconds": 0, "lease_seconds": 2, "workers": '{"scoring": 2, "scoring.bulk": 0}'}
        services = ["gateway", "extraction", "scoring", "cohort"]
        with Platform(Path(folder), services, database_url=postgres.new_database(), **settings) as platform:
            platform.add_source("demo", synthetic_cdm(PERSONS))
            load, started = Load(platform), time.monotonic()
            with ThreadPoolExecutor(8) as threads:
                actions = [load.search, load.search, load.export, load.export, load.export, load.compute]
                callers = [threads.submit(load.repeat, action) for action in actions]
                try:
                    for victim in victims:
                        time.sleep(random.uniform(0.1, 0.5))
                        kill(platform, postgres, victim)
                finally:
                    load.stopped.set()
                last_kill = time.monotonic()
                for caller in callers:
                    caller.result()
            print(f"{kills} kills in {last_kill - started:.0f} s: {dict(Counter(victims))}")
            print(f"The last job ended {time.monotonic() - last_kill:.1f} s after the last kill.")
            report(platform, load)


def report(platform: Platform, load: Load) -> None:
    with platform.workspace.database.connect() as connection:
        names = Counter(connection.scalars(select(cohorts.c.name)))
        count = select(func.count()).select_from(jobs)
        ordered = connection.scalar(count.where(jobs.c.idempotency_key.is_not(None)))
        unfinished = connection.scalar(count.where(jobs.c.finished_at.is_(None)))
    exported = [job["result"]["name"] for job in load.ended if job["kind"] == "export-cohort" and job["result"]]
    faults = {
        "jobs lost": unfinished,
        "jobs doubled": ordered - len(load.ended),
        "cohorts lost": sum(name not in names for name in exported),
        "cohorts doubled": sum(times > 1 for times in names.values()),
        "wrong results": len(load.wrong),
    }
    print(f"Succeeded: {dict(Counter(job['kind'] for job in load.ended if job['result']))}")
    print(f"Failed with an error: {dict(Counter(job['error']['message'] for job in load.ended if job['error']))}")
    print(f"Jobs that ran again after a kill: at least {sum(job['attempts'] > 1 for job in load.ended)}")
    print(", ".join(f"{name}: {number}" for name, number in faults.items()))
    assert not any(faults.values())


if __name__ == "__main__":
    typer.run(main)
