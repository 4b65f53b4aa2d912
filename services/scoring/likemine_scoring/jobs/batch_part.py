"""Searches for some of a batch's seeds, and writes their hits."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from likemine.api.search import Mode
from likemine.arrays import Floats, Ints
from likemine.cohorts.members import ids_at, members_in
from likemine.errors import InvalidRequestError
from likemine.jobs.running import RunningJob
from likemine.vectors.model import MissingVectorsError
from likemine.work.batch import BatchPart, BatchPartTask, BatchSearch
from likemine_scoring.filters import allowed_rows
from likemine_scoring.neighbours import find_neighbours
from likemine_scoring.progress import Progress
from likemine_scoring.scorer import Scorer
from likemine_scoring.seed import Seed
from likemine_scoring.seeds.foreign import foreign_seed
from likemine_scoring.seeds.members import seed_of_rows

MOST_WARNINGS = 20


def handle(task: BatchPartTask, job: RunningJob) -> BatchPart:
    searcher, progress = _Searcher(task.search, job), Progress(job, len(task.rows))
    hits = []
    for row in task.rows:
        progress.step("searching")
        hits.append(searcher.search(row))
    # A worker that has lost its lease may still be writing the same part.
    draft = job.folder / f"{task.file}.{job.row.attempts}"
    pq.write_table(searcher.table(np.array(task.rows), hits), draft)
    draft.replace(job.folder / task.file)
    return BatchPart(
        mode=searcher.mode,
        seeds_without_hits=sum(not len(rows) for rows, _ in hits),
        warnings=list(searcher.warnings)[:MOST_WARNINGS],
    )


class _Searcher:
    """The filters are applied once, and serve every seed."""

    def __init__(self, search: BatchSearch, job: RunningJob) -> None:
        self._search, self._job = search, job
        self._snapshot = job.workspace.snapshot(search.snapshot)
        self._origin = job.workspace.snapshot(search.seed_snapshot)
        with job.workspace.database.connect() as connection:
            members = {cohort.id: members_in(connection, self._snapshot, cohort).rows for cohort in search.cohorts}
        self._allowed, warnings = allowed_rows(self._snapshot, search.options.filters, members)
        self._columns = ["match_score", "overall_score", "coverage", *search.scoring.weights]
        self.warnings = dict.fromkeys(warnings)
        self.mode: Mode = "interpretable"

    def search(self, row: int) -> tuple[Ints, Floats]:
        """The hits' rows, and their scores as [column, hit]."""
        search = self._search
        seed, itself = self._seed(row)
        scorer = Scorer(self._snapshot, seed, search.scoring, search.vectors, self._job)
        self.warnings |= dict.fromkeys(scorer.warnings)
        was_allowed, self._allowed[itself] = self._allowed[itself], False
        rows = self._neighbours(scorer)
        self._allowed[itself] = was_allowed
        scored, absent = scorer.score(rows), np.full(len(rows), np.nan)
        dimensions = [scored.dimensions.get(key, absent) for key in search.scoring.weights]
        return rows, np.array([scored.match_score, scored.overall_score, scored.coverage, *dimensions])

    def table(self, seeds: Ints, hits: Sequence[tuple[Ints, Floats]]) -> pa.Table:
        counts = [len(rows) for rows, _ in hits]
        rows = np.concatenate([rows for rows, _ in hits])
        columns = {
            "seed_person_id": ids_at(self._origin, seeds).repeat(counts),
            "rank": np.concatenate([np.arange(1, count + 1, dtype=np.int32) for count in counts]),
            "person_id": ids_at(self._snapshot, rows),
        }
        if self._snapshot.summary.kind in ("hpoa", "associations"):
            columns["label"] = pa.array(self._snapshot.labels_of(rows), pa.string())
        scores = np.hstack([scores for _, scores in hits])
        return pa.table(
            columns | {key: pa.array(own, from_pandas=True) for key, own in zip(self._columns, scores, strict=True)}
        )

    def _seed(self, row: int) -> tuple[Seed, Ints]:
        """The seed, and the rows that are the seed itself."""
        rows = np.array([row])
        if self._search.seed_snapshot == self._search.snapshot:
            return seed_of_rows(self._snapshot, rows), rows
        itself = np.array([self._snapshot.row_of(self._origin.ids_of(rows)[0]) if self._search.is_same_source else -1])
        try:
            seed = foreign_seed(self._snapshot, self._origin, row)
        except InvalidRequestError as error:  # One seed without a usable term must not stop the others.
            seed = Seed(kind="person", warnings=[f"A seed has no hits. {error}"])
        return seed, itself[itself >= 0]

    def _neighbours(self, scorer: Scorer) -> Ints:
        options = self._search.options

        def find(mode: Mode) -> Ints:
            return find_neighbours(
                scorer,
                self._allowed,
                options.limit,
                options.min_score,
                mode=mode,
                rank_by=options.rank_by,
                vectors=self._search.vectors,
                job=self._job,
            ).rows

        if options.mode == "embedding":
            try:
                rows = find("embedding")
            except MissingVectorsError as error:
                self.warnings[f"Searches ran in interpretable mode. {error}"] = None
            else:
                self.mode = "embedding"
                return rows
        return find("interpretable")
