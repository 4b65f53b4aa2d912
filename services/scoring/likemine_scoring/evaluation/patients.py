"""Searches for a sample of a source's own patients, and measures what is found."""

from collections.abc import Sequence

import numpy as np

from likemine.api import evaluation as api
from likemine.arrays import Floats, Ints
from likemine.cohorts.follow_up import follow, time_to_outcome
from likemine.cohorts.members import members_in, rows_of
from likemine.errors import InvalidRequestError
from likemine.jobs.running import RunningJob
from likemine.scoring_defaults import Scoring
from likemine.snapshot import Snapshot
from likemine.work.evaluation import StudyTask
from likemine_scoring.evaluation.methods import Method
from likemine_scoring.evaluation.objectives import ForetoldOutcome, HiddenDimension, Objective, SharedLabel
from likemine_scoring.evaluation.statistics import estimate, resample
from likemine_scoring.progress import Progress
from likemine_scoring.seeds.members import seed_of_rows

Figures = dict[str, Floats]  # For each metric, its figure in each resample.


class PatientStudy:
    def __init__(self, task: StudyTask, snapshot: Snapshot, job: RunningJob) -> None:
        self.snapshot, self._task, self._job = snapshot, task, job
        self.warnings = [*task.default.warnings]
        self.objective = objective = self._objective()
        if len(objective.eligible) < 2:
            raise InvalidRequestError("Fewer than two persons of this feature set can be seeds for this objective.")
        if objective.k < task.k:
            self.warnings.append(f"There are only {objective.k} candidates, so every method finds the same ones.")
        self._random = np.random.default_rng(task.random_seed)
        self.seeds = self._random.choice(objective.eligible, min(task.seeds, len(objective.eligible)), replace=False)

    @property
    def default(self) -> Scoring:
        """The source's scoring, without the dimension that is to be predicted."""
        weights = {key: weight * (key != self.objective.hidden) for key, weight in self._task.default.weights.items()}
        if not any(weight and self.snapshot.has(key) for key, weight in weights.items()):
            raise InvalidRequestError("No weighted dimension that anybody has is left to find neighbours by.")
        return self._task.default.model_copy(update={"weights": weights})

    def measure(self, method: Method, seeds: Ints, progress: Progress) -> Figures:
        found = []
        for row in seeds:
            progress.step(method.name)
            seed = seed_of_rows(self.snapshot, np.array([row]))
            found.append(method.neighbours(self.snapshot, seed, self.objective.allowed, self.objective.k))
        return self._figures(seeds, found)

    def measure_chance(self, seeds: Ints) -> api.MethodReport:
        candidates, k = np.flatnonzero(self.objective.allowed), self.objective.k
        drawn = (self._random.choice(candidates, k + 1, replace=False) for _ in seeds)
        found = [rows[rows != seed][:k] for seed, rows in zip(seeds, drawn, strict=True)]
        return api.MethodReport(name="random", metrics=estimates(self._figures(seeds, found)))

    def _figures(self, seeds: Ints, found: Sequence[Ints]) -> Figures:
        """Every method gets the same resamples, so that the difference of two methods' figures is paired."""
        values = [self.objective.values(seed, rows) for seed, rows in zip(seeds.tolist(), found, strict=True)]
        statistic, counts = self.objective.statistic(seeds), resample(seeds, self._task.random_seed)
        return {metric: statistic(np.array([own[metric] for own in values]), counts) for metric in values[0]}

    def _objective(self) -> Objective:
        asked, snapshot, k = self._task.objective, self.snapshot, self._task.k
        if isinstance(asked, api.Labels):
            return SharedLabel(snapshot.size, self._groups(asked), asked.labelled_only, k)
        if isinstance(asked, api.HiddenDimension):
            return HiddenDimension(snapshot, asked.dimension, k)
        assert isinstance(asked, api.Outcome)
        return self._outcome(asked)

    def _groups(self, labels: api.Labels) -> list[Ints]:
        with self._job.workspace.database.connect() as connection:
            cohorts = [members_in(connection, self.snapshot, cohort) for cohort in self._task.cohorts]
        listed = [rows_of(self.snapshot, person_ids) for person_ids in labels.groups.values()]
        if absent := sum(cohort.absent for cohort in cohorts) + sum(int((rows < 0).sum()) for rows in listed):
            self.warnings.append(f"Labels of persons who are not in this feature set were left out: {absent:,}.")
        return [*(cohort.rows for cohort in cohorts), *(np.unique(rows[rows >= 0]) for rows in listed)]

    def _outcome(self, asked: api.Outcome) -> Objective:
        snapshot, grace_days = self.snapshot, self._job.workspace.settings.death_grace_days
        followed, _ = follow(snapshot, np.arange(snapshot.size), snapshot.timeline.as_of, grace_days)
        sample, is_free = time_to_outcome(snapshot, followed, asked.concept_ids)
        rows, sample = followed.rows[is_free], sample.take(is_free)
        if left_out := snapshot.size - len(rows):
            self.warnings.append(f"Left out as not followed from the index date, or as past the outcome: {left_out:,}.")
        names = [concept.name for concept in snapshot.vocabulary.concepts(asked.concept_ids)]
        outcome = " or ".join(names if len(names) < 3 else [names[0], f"{len(names) - 1} other concepts"]) or "death"
        return ForetoldOutcome(snapshot.size, rows, sample.durations, sample.events, outcome, self._task.k)


def estimates(figures: Figures) -> dict[str, api.Estimate]:
    return {metric: estimate(values) for metric, values in figures.items()}
