from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.embedding.clinic import clinic_patients, write_clinic
from tests.support.models import SMALL_MODEL
from tests.support.platform import Platform
from tests.support.servers import PostgresServer, wait_until


class Gates:
    """Catches a kind of job in its worker: `before` its handler, or `after` it but before its result is stored."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {"GATES": str(folder), "PYTHONPATH": str(Path(__file__).with_name("gates"))}

    @contextmanager
    def at(self, kind, moment):
        """Gives a function that waits for a worker to be held there. Leaving the block lets it go on."""
        gate = self.folder / f"{kind}-{moment}"
        held = gate.with_suffix(".held")
        gate.touch()
        try:
            yield lambda: psutil.Process(int(wait_until(lambda: held.exists() and held.read_text(), 120, gate.name)))
        finally:
            gate.unlink(missing_ok=True)
            held.unlink(missing_ok=True)

    def runs(self, job_id):
        return len((self.folder / f"{job_id}.runs").read_text())


@pytest.fixture(scope="module")
def gates(tmp_path_factory):
    return Gates(tmp_path_factory.mktemp("gates"))


@pytest.fixture(scope="module")
def own_postgres():
    with PostgresServer() as server:
        yield server


@pytest.fixture(scope="module")
def clinic_cdm(tmp_path_factory):
    return write_clinic(tmp_path_factory.mktemp("clinic") / "cdm", clinic_patients(60))


@pytest.fixture(scope="module")
def fragile(tmp_path_factory, gates, own_postgres, clinic_cdm, shared_encodings):
    """A platform to break, on PostgreSQL, with short leases, no cache, and `clinic_cdm` as "demo"."""
    platform = Platform(
        tmp_path_factory.mktemp("fragile"),
        environment=gates.environment | {"LIKEMINE_EMBEDDING_MODEL": SMALL_MODEL, "HF_HUB_OFFLINE": "0"},
        database_url=own_postgres.new_database(),
        workers='{"scoring": 2, "embedding": 0}',
        lease_seconds=2,
        max_attempts=2,
        cache_seconds=0,
    )
    shared_encodings(platform.home.folder)
    with platform:
        platform.add_source("demo", clinic_cdm)
        yield platform
