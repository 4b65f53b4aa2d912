"""`likemine compute` from Parquet and from PostgreSQL, beside batch-of-500 SQL inside PostgreSQL.

python -m benchmarks.extraction [--persons N]

The baseline's lab statistics cover all 100,000 persons in the database; its batches are timed on a fifth of them.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks import extraction_baseline as baseline
from benchmarks.support import DATA, synthetic_cdm
from likemine.snapshot import Snapshot
from likemine_cli.output import print_table, say
from tests.support.platform import LIKEMINE, Platform
from tests.support.servers import PostgresServer

IN_DATABASE = 100_000
SAMPLED = 5


class Run(NamedTuple):
    persons: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: int

    @property
    def per_minute(self) -> int:
        return round(60 * self.persons / self.seconds)


@contextmanager
def computing(location: object, *options: object) -> Iterator[tuple[Run, Snapshot]]:
    """Compute a source in a home of its own. The time is the whole command's, from start-up to the synced snapshot."""
    with tempfile.TemporaryDirectory(dir=DATA) as home:
        environment = os.environ | {"LIKEMINE_HOME": home, "LIKEMINE_DATABASE_URL": ""}
        add = [LIKEMINE, "source", "add", "timed", *map(str, [location, *options])]
        subprocess.run(add, env=environment, check=True, stdout=subprocess.DEVNULL)
        started = time.perf_counter()
        process = subprocess.Popen([LIKEMINE, "compute", "timed"], env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        assert status == 0
        snapshot = Snapshot(next(Path(home, "snapshots").iterdir()))
        megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        yield Run(snapshot.size, seconds, usage.ru_utime + usage.ru_stime, megabytes), snapshot


def timed(location: object, *options: object) -> Run:
    with computing(location, *options) as (run, _):
        return run


def through_the_queue(persons: int, workers: int) -> Run:
    """From the request to the finished job. The memory is that of the largest worker."""
    settings = {"workers": json.dumps({"extraction": workers})}
    with (
        tempfile.TemporaryDirectory(dir=DATA) as folder,
        Platform(Path(folder), ["gateway", "extraction"], **settings) as platform,
    ):
        platform.add_source("timed", synthetic_cdm(persons), compute=False)
        processes, started, peak = platform.workers("extraction"), time.perf_counter(), 0
        job = platform.full.post("/patient-similarity/compute", json={"source_id": "timed"}).json()
        while not job["finished_at"]:
            time.sleep(0.1)
            peak = max(peak, *(process.memory_info().rss >> 20 for process in processes))
            job = platform.full.get(f"/jobs/{job['id']}").json()
        seconds = time.perf_counter() - started
        return Run(job["result"]["persons"], seconds, sum(sum(p.cpu_times()[:2]) for p in processes), peak)


def in_postgresql(cores: int) -> tuple[Run, list[float]]:
    """Likemine's run, and the baseline's persons per minute on one connection and on one for each core."""
    with PostgresServer() as server:
        baseline.tune(server.url("postgres"))
        server.stop()
        server.start()
        url = server.new_database()
        baseline.load(url, synthetic_cdm(IN_DATABASE))
        statistics, rates = baseline.time_statistics(url), []
        for turn, connections in enumerate((1, cores)):
            first_ids = range(1 + turn * baseline.BATCH, IN_DATABASE, SAMPLED * baseline.BATCH)
            rates.append(60 * IN_DATABASE / (statistics + SAMPLED * baseline.time_batches(url, first_ids, connections)))
        with computing(url) as (run, snapshot):
            for person_id, *sizes in baseline.set_sizes(url):
                assert sizes == [sets.sizes[person_id - 1] for sets in snapshot.concept_sets.values()]
    return run, rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--persons", type=int, default=1_000_000)
    persons, cores = parser.parse_args().persons, os.cpu_count() or 1

    timed(synthetic_cdm(1000))  # Compiles the kernels.
    runs = [("Parquet", timed(synthetic_cdm(size))) for size in sorted({IN_DATABASE, persons})]
    runs += [(f"Parquet, {workers} workers", through_the_queue(persons, workers)) for workers in (1, cores)]
    from_database, rates = in_postgresql(cores)
    say(f"SQL in batches: {rates[0]:,.0f} persons a minute on one connection, {rates[1]:,.0f} on {cores}.")
    print_table(
        ["Source", "Persons", "Seconds", "CPU seconds", "Peak MB", "Persons a minute", "× SQL", f"× SQL on {cores}"],
        [
            [source, *run, run.per_minute, *(run.per_minute / rate for rate in rates)]
            for source, run in [*runs, ("PostgreSQL", from_database)]
        ],
    )


if __name__ == "__main__":
    main()
