"""Cohort jobs beside one SciPy search for a single person.

python -m benchmarks.cohorts [--persons N]

Each job runs whole in this process: its row and audit row, the work, and the stored result. Cohorts hold a tenth of
the source, and those that seed a search a hundredth.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from benchmarks.scipy_baseline import ScipyBaseline
from benchmarks.support import (
    ANCHORED,
    Timings,
    computed,
    computed_anchored,
    open_workspace,
    random_rows,
    source_name,
    time_each,
)
from likemine.access import OPERATOR
from likemine.api.cohorts import (
    CohortAddress,
    CohortQuery,
    DeleteRequest,
    ExportPreviewRequest,
    ExportRequest,
    SavedCohort,
    UploadRequest,
)
from likemine.api.outcomes import OutcomesRequest
from likemine.api.profiles import ProfileRequest
from likemine.api.search import SearchRequest
from likemine.api.sources import DEFAULT_FEATURE_SET
from likemine.cohorts.catalogue import list_cohorts, read_members
from likemine.cohorts.downloads import members_csv
from likemine.snapshot import Snapshot
from likemine.sources import SourceSpec
from likemine.work.cohorts import plan_delete, plan_export, plan_preview, plan_upload
from likemine.work.outcomes import plan_outcomes, plan_profile
from likemine.work.search import plan_search
from likemine_cli.bootstrap import run
from likemine_cli.output import print_table, say
from likemine_cohort import write_back
from likemine_cohort.results_schema import open_results_schema
from likemine_extraction.synthetic.vocabulary import vocabulary
from tests.support.servers import PostgresServer

PREFIX = "Cohort benchmark"
REPEATS = 5


class Bench:
    def __init__(self, persons: int) -> None:
        self.workspace = open_workspace()
        self.snapshot: Snapshot = computed(self.workspace, persons)
        self.source = source_name(persons)
        self.run = partial(run, self.workspace)
        self._names = (f"{PREFIX} {number}" for number in count())
        computed_anchored(self.workspace, persons)

    def search(self, **fields: Any) -> str:
        return str(self.run(plan_search, SearchRequest(source_id=self.source, **fields)).job_id)

    def threshold(self, person_id: str, feature_set: str, size: int) -> ExportPreviewRequest:
        """A search, and a score that `size` persons or a few more reach."""
        job_id, low, high = self.search(person_id=person_id, feature_set=feature_set), 0.0, 1.0
        while True:
            request = ExportPreviewRequest(job_id=job_id, min_score=(middle := (low + high) / 2))
            found = self.run(plan_preview, request).size
            if size <= found <= size * 1.02 or high - low < 1e-9:
                return request
            low, high = (middle, high) if found > size else (low, middle)

    def export(self, threshold: ExportPreviewRequest) -> SavedCohort:
        request = ExportRequest(**threshold.model_dump(), cohort_name=next(self._names))
        return SavedCohort.model_validate(self.run(plan_export, request))

    def upload(self, file: bytes) -> int:
        request = UploadRequest(source_id=self.source, name=next(self._names), file=file)
        return int(self.run(plan_upload, request).cohort_definition_id)

    def random_list(self, size: int, seed: int) -> bytes:
        return "\n".join(self.snapshot.ids_of(np.array(random_rows(self.snapshot, size, seed)))).encode()

    @contextmanager
    def tidying_up(self) -> Iterator[None]:
        try:
            yield
        finally:
            for cohort in list_cohorts(self.workspace, OPERATOR, CohortQuery(limit=10_000)).cohorts:
                if cohort.name.startswith(PREFIX):
                    self.run(plan_delete, DeleteRequest(cohort_definition_id=cohort.cohort_definition_id))


def searches(bench: Bench, size: int) -> dict[str, Timings]:
    seeds = bench.snapshot.ids_of(np.array(random_rows(bench.snapshot, REPEATS)))
    alike = [bench.export(bench.threshold(seed, DEFAULT_FEATURE_SET, size)).cohort_definition_id for seed in seeds]
    unrelated = [bench.upload(bench.random_list(size, seed)) for seed in range(REPEATS)]
    return {
        f"Search from {size:,} {kind} persons, {centroid} centroid": time_each(
            lambda cohort_id, centroid=centroid: bench.search(cohort_definition_id=cohort_id, centroid=centroid), ids
        )
        for kind, ids in (("similar", alike), ("random", unrelated))
        for centroid in ("mean", "union")
    }


def large_cohorts(bench: Bench, size: int) -> dict[str, Timings]:
    whole, anchored = (bench.threshold("1", feature_set, size) for feature_set in (DEFAULT_FEATURE_SET, ANCHORED))
    cohort = {"cohort_definition_id": bench.export(anchored).cohort_definition_id}
    address = CohortAddress(**cohort)
    members, _ = read_members(bench.workspace, OPERATOR, address, "benchmark")
    file = members_csv(bench.workspace, OPERATOR, address)
    progression = {"outcome_concept_ids": [vocabulary().progression_id]}

    def outcomes(**fields: Any) -> None:
        bench.run(plan_outcomes, OutcomesRequest(**cohort, **fields))

    actions = {
        "Count, from whole records": lambda: bench.run(plan_preview, whole),
        "Export, from whole records": lambda: bench.export(whole),
        "Export, from the anchored set": lambda: bench.export(anchored),
        "Survival and treatments": outcomes,
        "Survival by treatment": lambda: outcomes(split_by="treatment"),
        "Incidence against the rest": lambda: outcomes(split_by="rest", **progression),
        "Profile": lambda: bench.run(plan_profile, ProfileRequest(**cohort)),
        "Download": lambda: members_csv(bench.workspace, OPERATOR, address),
        "Upload with dates": lambda: bench.upload(file),
    }
    timings = {name: time_each(lambda _, action=action: action(), range(REPEATS)) for name, action in actions.items()}
    with PostgresServer(durable=True) as server:
        spec, ids = SourceSpec(location=server.new_database(), results_schema="public"), count()

        def write(_: int) -> None:
            with open_results_schema(spec) as results:
                write_back.ids_in_use(results, cohort_id := next(ids))
                write_back.write(results, cohort_id, members)

        timings["Writing to PostgreSQL, which an export may add"] = time_each(write, range(REPEATS))
    return {f"{size:,} members: {name[0].lower()}{name[1:]}": timing for name, timing in timings.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--persons", type=int, default=1_000_000)
    bench = Bench(persons := parser.parse_args().persons)
    baseline = time_each(ScipyBaseline(bench.snapshot).search, random_rows(bench.snapshot, 50))
    with bench.tidying_up():
        targets = [(searches(bench, persons // 100), 1), (large_cohorts(bench, persons // 10), 10)]
    say(f"{persons:,} persons. SciPy's median search for one person takes {baseline.median:.1f} ms.")
    rows = [
        (name, round(timing.median), timing.median / baseline.median, most)
        for timings, most in targets
        for name, timing in timings.items()
    ]
    print_table(["Job", "Median ms", "× SciPy", "At most"], rows)


if __name__ == "__main__":
    main()
