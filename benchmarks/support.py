"""Data and timing that the benchmarks share. Data is made once, and kept in LIKEMINE_BENCHMARK_DATA."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from likemine.api.sources import Anchor, ComputeRequest
from likemine.errors import ConflictError
from likemine.settings import Settings
from likemine.snapshot import Snapshot
from likemine.sources import SourceSpec, add_source, all_sources, find_source, published_snapshot
from likemine.work.compute import plan_compute
from likemine.workspace import Workspace
from likemine_cli.bootstrap import run

DATA = Path(os.environ.get("LIKEMINE_BENCHMARK_DATA", ".benchmark-data")).resolve()
HOME = DATA / "home"
REFERENCE = Path(os.environ.get("LIKEMINE_REFERENCE_DATA", "."))
ANCHORED = "at-sequencing"


class Timings(NamedTuple):
    """In milliseconds."""

    median: float
    p99: float

    @classmethod
    def of(cls, seconds: Iterable[float]) -> "Timings":
        return cls(*(np.percentile(list(seconds), [50, 99]) * 1000).tolist())


def time_each(action: Callable[[Any], object], inputs: Iterable[Any]) -> Timings:
    """Time one call for each input, after one untimed call."""
    inputs = list(inputs)
    action(inputs[0])
    seconds = []
    for value in inputs:
        started = time.perf_counter()
        action(value)
        seconds.append(time.perf_counter() - started)
    return Timings.of(seconds)


def source_name(persons: int, flat: bool = False) -> str:
    size = f"{persons // 1_000_000}m" if persons % 1_000_000 == 0 else f"{persons / 1000:g}k"
    return f"{'flat' if flat else 'synth'}-{size}"


def synthetic_cdm(persons: int, flat: bool = False) -> Path:
    from likemine_extraction.synthetic import write_cdm

    folder = DATA / source_name(persons, flat)
    if not (folder / "concept.parquet").exists():
        write_cdm(folder, persons, flat=flat)
    return folder


def open_workspace() -> Workspace:
    """The benchmarks' home, with the cache of results off."""
    return Workspace(Settings(home=HOME, database_url=None, cache_seconds=0))


def computed(workspace: Workspace, persons: int, flat: bool = False) -> Snapshot:
    """The snapshot of the source `source_name(persons, flat)`, made if it is not there."""
    name = source_name(persons, flat)
    location = synthetic_cdm(persons, flat)
    with workspace.database.begin() as connection:
        if all(source.name != name for source in all_sources(connection)):
            add_source(connection, name, SourceSpec(location=str(location)))
    return _computed_once(workspace, ComputeRequest(source_id=name))


def computed_anchored(workspace: Workspace, persons: int) -> Snapshot:
    """The feature set ANCHORED of a source that `computed` has made."""
    request = ComputeRequest(source_id=source_name(persons), feature_set=ANCHORED, anchor=Anchor(first_variant=True))
    return _computed_once(workspace, request)


def random_rows(snapshot: Snapshot, count: int, seed: int = 0) -> list[int]:
    return np.random.default_rng(seed).choice(snapshot.size, min(count, snapshot.size), replace=False).tolist()


def _computed_once(workspace: Workspace, request: ComputeRequest) -> Snapshot:
    try:
        with workspace.database.connect() as connection:
            source = find_source(connection, request.source_id)
            snapshot_id = published_snapshot(connection, source, request.feature_set).id
    except ConflictError:
        snapshot_id = run(workspace, plan_compute, request, f"Computing {source.name}").snapshot
    return workspace.snapshot(snapshot_id)
