"""A search task, from its request to its ranking, in either mode."""

from dataclasses import replace

import numpy as np

from likemine.api.search import Mode, SearchRequest
from likemine.arrays import Ints
from likemine.cohorts import Found, members_in
from likemine.errors import ForbiddenError, InvalidRequestError, NotFoundError
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.vectors.model import MissingVectorsError
from likemine.work.search import SearchTask
from likemine_scoring.filters import allowed_rows
from likemine_scoring.ranking import Ranking, rank, rank_rows
from likemine_scoring.scorer import Scorer
from likemine_scoring.seed import Seed
from likemine_scoring.seeds.foreign import foreign_seed
from likemine_scoring.seeds.members import seed_of_rows
from likemine_scoring.seeds.profile import seed_of_profile


class Search:
    def __init__(self, task: SearchTask, job: RunningJob) -> None:
        self.task = task
        self.request = request = task.request
        self.snapshot = job.workspace.snapshot(task.snapshot)
        self._job = job
        cohorts = self._cohorts()
        self.seed, itself = self._seed(request, cohorts)
        self.allowed, self._warnings = allowed_rows(
            self.snapshot, request.filters, {cohort_id: members.rows for cohort_id, members in cohorts.items()}
        )
        self.allowed[itself] = False
        self.scorer = Scorer(self.snapshot, self.seed, task.scoring, task.vectors, job)
        if not self.scorer.comparers:
            self._warnings.append("The seed has none of the weighted dimensions, so nobody can be compared with it.")
        self.cosines = self._nearest() if request.mode == "embedding" else None

    @property
    def mode(self) -> Mode:
        return "interpretable" if self.cosines is None else "embedding"

    @property
    def warnings(self) -> list[str]:
        return [*self.scorer.warnings, *self._warnings]

    def rank(self, limit: int, min_score: float) -> Ranking:
        if self.cosines is None:
            return rank(self.scorer, self.allowed, limit, min_score, self.request.rank_by)
        return rank_rows(self.scorer, np.fromiter(self.cosines, np.int64), limit, min_score, self.request.rank_by)

    def _cohorts(self) -> dict[int, Found]:
        if not self.task.cohorts:
            return {}
        with self._job.workspace.database.connect() as connection:
            return {key: members_in(connection, self.snapshot, cohort) for key, cohort in self.task.cohorts.items()}

    def _seed(self, request: SearchRequest, cohorts: dict[int, Found]) -> tuple[Seed, Ints]:
        """The seed, and the rows that are the seed itself."""
        if request.profile is not None:
            seed = seed_of_profile(self.snapshot, request.profile)
        elif request.cohort_definition_id is not None:
            seed = self._centroid(cohorts[request.cohort_definition_id])
        elif self.task.seed_snapshot is None:
            seed = seed_of_rows(self.snapshot, np.array([row_of(self.snapshot, str(request.person_id))]))
        else:
            origin = self._job.workspace.snapshot(self.task.seed_snapshot)
            seed = foreign_seed(self.snapshot, origin, row_of(origin, str(request.person_id)))
            # Another feature set of the same source holds the same people.
            if request.seed_source_id == request.source_id:
                own = np.array([self.snapshot.row_of(str(request.person_id))])
                return seed, own[own >= 0]
        return seed, seed.rows

    def _centroid(self, members: Found) -> Seed:
        if len(members.rows) < self.task.fewest_members > 1:
            raise ForbiddenError(f"A cohort of fewer than {self.task.fewest_members} as the seed needs profiles.view.")
        if not len(members.rows):
            raise InvalidRequestError("No member of the cohort is in this feature set.")
        seed = seed_of_rows(self.snapshot, members.rows, self.request.centroid)
        absent = (
            ["Some members of the cohort are not in this feature set, and were left out."] if members.absent else []
        )
        return replace(seed, warnings=absent)

    def _nearest(self) -> dict[int, float] | None:
        """The cosine of each row to re-score, or None if the search has to run interpretably."""
        from likemine_scoring.semantic.nearest import nearest  # It loads faiss, which other searches do not need.

        weights, limit = self.task.scoring.weights, self.request.limit
        try:
            found = nearest(self.snapshot, self.task.vectors, self.seed, weights, self.allowed, limit, self._job)
        except MissingVectorsError as error:
            self._warnings.append(f"The search ran in interpretable mode. {error}")
            return None
        self._warnings += found.warnings
        return dict(zip(found.rows.tolist(), found.cosines.tolist(), strict=True))


def row_of(snapshot: Snapshot, person_id: str, field: str = "person_id") -> int:
    """The error does not repeat the id, since the restricted tier and operators may read it."""
    if (row := snapshot.row_of(person_id)) < 0:
        anchored = " An anchored set holds only those with an index date." if snapshot.summary.rules.anchor else ""
        raise NotFoundError(f"{field}: there is no such person in this feature set.{anchored}")
    return row
