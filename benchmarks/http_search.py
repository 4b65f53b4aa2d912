"""A top-25 search through HTTP, the queue, explanations and the audit trail, beside SciPy in one process."""

import json
import tempfile
from pathlib import Path

import numpy as np
import typer

from benchmarks.load import Searcher, megabytes, per_second
from benchmarks.scipy_baseline import ScipyBaseline
from benchmarks.support import HOME, computed, open_workspace, random_rows, source_name, time_each
from tests.support.platform import Platform


def main(persons: int = 1_000_000, seeds: int = 200, workers: int = 2, clients: int = 8) -> None:
    snapshot = computed(open_workspace(), persons)
    rows = random_rows(snapshot, seeds)
    baseline = ScipyBaseline(snapshot)
    scipy = time_each(baseline.search, rows)
    settings = {"home": HOME, "cache_seconds": 0, "workers": json.dumps({"scoring": workers, "scoring.bulk": 0})}
    with tempfile.TemporaryDirectory() as logs, Platform(Path(logs), ["gateway", "scoring"], **settings) as platform:
        searcher = Searcher(platform.port, platform.full.key, source_name(persons))
        ids = snapshot.ids_of(np.array(random_rows(snapshot, 20 + 5 * seeds, seed=1)))
        per_second(searcher.found, ids[:20], clients)
        http = time_each(searcher.found, snapshot.ids_of(np.array(rows)))
        throughput = per_second(searcher.found, ids[20:], clients)
        memory = megabytes(platform)

        hits = searcher.search(snapshot.ids_of(np.array(rows[:1]))[0]).body["similar_patients"]
        assert np.allclose([hit["match_score"] for hit in hits], baseline.search(rows[0])[1], atol=1e-4)

    print(f"{persons:,} persons, {seeds} random seeds, cache off, {workers} scoring workers")
    print(f"SciPy in process  median {scipy.median:6.1f} ms  p99 {scipy.p99:6.1f} ms")
    print(f"Through HTTP      median {http.median:6.1f} ms  p99 {http.p99:6.1f} ms  {scipy.median / http.median:.1f}×")
    print(f"{clients} clients at once  {throughput:.0f} searches/s")
    print("Memory            " + ", ".join(f"{name} {size:,.0f} MB" for name, size in memory.items()))


if __name__ == "__main__":
    typer.run(main)
