"""What a seed costs in a batch, from the request to the downloaded file, beside a single search through HTTP."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import typer

from benchmarks.load import Searcher
from benchmarks.support import HOME, computed, open_workspace, random_rows, source_name, time_each
from tests.support.platform import Platform

SINGLE_SEARCHES = 200


def batch(platform: Platform, source: str, person_ids: list[str]) -> pa.Table:
    accepted = platform.full.post("/patient-similarity/batch", json={"source_id": source, "person_ids": person_ids})
    job = platform.finish(accepted, seconds=3600)
    assert job["status"] == "succeeded", job["error"]
    return pq.read_table(pa.BufferReader(platform.full.get(f"/jobs/{job['id']}/file").content))


def main(persons: int = 1_000_000, seeds: int = 3000) -> None:
    snapshot, source = computed(open_workspace(), persons), source_name(persons)
    ids = snapshot.ids_of(np.array(random_rows(snapshot, seeds)))
    print(f"{persons:,} persons, {len(ids):,} random seeds, top 25, cache off")
    for workers in (1, 2):
        settings = {"home": HOME, "cache_seconds": 0, "workers": json.dumps({"scoring.bulk": workers})}
        with (
            tempfile.TemporaryDirectory() as logs,
            Platform(Path(logs), ["gateway", "scoring"], **settings) as platform,
        ):
            searcher = Searcher(platform.port, platform.full.key, source)
            single = time_each(searcher.found, ids[:SINGLE_SEARCHES]).median
            batch(platform, source, ids[:SINGLE_SEARCHES])
            started = time.perf_counter()
            hits = batch(platform, source, ids)
            each = (time.perf_counter() - started) / len(ids) * 1000
            memory = max(
                p.memory_info().rss - getattr(p.memory_info(), "shared", 0) for p in platform.workers("scoring.bulk")
            )

            searched = [int(hit["person_id"]) for hit in searcher.search(ids[0]).body["similar_patients"]]
            assert hits.filter(np.equal(hits["seed_person_id"], int(ids[0])))["person_id"].to_pylist() == searched
        print(
            f"{workers} bulk workers  {each:5.2f} ms a seed  single search {single:5.2f} ms  ratio {each / single:.2f}"
            f"  {memory / 2**20:.0f} MB a worker beside the snapshot"
        )


if __name__ == "__main__":
    typer.run(main)
