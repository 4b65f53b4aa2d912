"""Learns weights and measures, as machine translation's minimum error rate training does.

A search is too slow to repeat for every weight tried. But a seed's order is that of a weighted sum of dimension
scores, so weights can be tried on a pool of candidates whose scores are known. Real searches with the weights found
then add the candidates that the pool lacked, and the fit is repeated.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from likemine.api.common import Measure
from likemine.arrays import Floats, Ints
from likemine.scoring_defaults import Scoring
from likemine_scoring.evaluation.methods import Method, with_own_vectors
from likemine_scoring.evaluation.patients import PatientStudy
from likemine_scoring.evaluation.statistics import Statistic
from likemine_scoring.progress import Progress
from likemine_scoring.seeds.members import seed_of_rows

WEIGHTS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.6, 1, 1.5, 2.5, 4, 6, 10)
ROUNDS = 3
POOL_DEPTH = 4  # Each search adds this many times k candidates.
MOST_SWEEPS = 6
TIE_BREAK = 1e-5
SLOW_MEASURE_TOLL = 0.02  # Of the figure: what a measure must gain to be worth its slower searches.
QUICK_MEASURES = (None, "jaccard", "ic_jaccard", "likelihood")


class Choice(NamedTuple):
    dimension: str
    measure: Measure | None  # None for a dimension that has only one way to be compared.


Setting = dict[Choice, float]  # One choice for each dimension, with its weight.


class Tuner:
    def __init__(
        self,
        study: PatientStudy,
        seeds: Ints,
        dimensions: Sequence[str],
        measures: Sequence[Measure],
        layers: Mapping[str, str],
    ) -> None:
        self._study, self._seeds, self._layers = study, seeds, layers
        default, objective = study.default, study.objective
        keys = [key for key in default.weights if key in dimensions and study.snapshot.has(key)]
        self._start = {
            Choice(key, default.measures.get(key)): default.weights[key] for key in keys if key != objective.hidden
        }
        others = [Choice(own.dimension, measure) for own in self._start if own.measure for measure in measures]
        self._choices = list(dict.fromkeys([*self._start, *others]))
        self._statistic = objective.statistic(seeds)
        self._rows: list[Ints] = [np.empty(0, np.int64) for _ in seeds]
        self._parts: list[Floats] = [np.empty((len(self._choices), 0), np.float32) for _ in seeds]

    def learn(self, progress: Progress) -> Scoring:
        # At first the pool also gets each dimension's own best candidates, whom a higher weight would bring in.
        setting = self._start
        searches = [setting, *({choice: 1.0} for choice in setting)]
        for number in range(1, ROUNDS + 1):
            self._add_candidates([self._method(search) for search in searches], progress, f"round {number} of {ROUNDS}")
            pool = self._pool()
            fitted = max((self._fit(pool, start) for start in (self._start, setting)), key=pool.merit)
            if fitted == setting:
                break
            setting, searches = fitted, [fitted]
        # Only ratios matter. The default's sum keeps a hidden dimension, or a request's own weight, in proportion.
        scale = min(sum(self._start.values()) / sum(setting.values()), WEIGHTS[-1] / max(setting.values()))
        return self._method({choice: float(f"{weight * scale:.3g}") for choice, weight in setting.items()}).scoring

    def _method(self, setting: Setting) -> Method:
        """A dimension that was not tuned keeps its default, and only the hidden one and those switched off are 0."""
        default = self._study.default
        tuned = {choice.dimension: 0.0 for choice in self._start} | {c.dimension: w for c, w in setting.items()}
        measures = {choice.dimension: choice.measure for choice in setting if choice.measure}
        changes = {"weights": default.weights | tuned, "measures": default.measures | measures}
        return with_own_vectors("tuned", default.model_copy(update=changes), self._layers)

    def _add_candidates(self, searches: Sequence[Method], progress: Progress, stage: str) -> None:
        snapshot, objective = self._study.snapshot, self._study.objective
        alone = [self._method({choice: 1.0}) for choice in self._choices]
        for place, row in enumerate(self._seeds):
            progress.step(stage)
            seed = seed_of_rows(snapshot, np.array([row]))
            depths = [POOL_DEPTH, *[1] * (len(searches) - 1)]
            found = [
                search.neighbours(snapshot, seed, objective.allowed, depth * objective.k)
                for search, depth in zip(searches, depths, strict=True)
            ]
            if len(new := np.setdiff1d(np.concatenate(found), self._rows[place])):
                parts = [method.scorer(snapshot, seed).score(new).match_score for method in alone]
                self._rows[place] = np.concatenate([self._rows[place], new])
                self._parts[place] = np.hstack([self._parts[place], np.nan_to_num(parts)], dtype=np.float32)

    def _pool(self) -> "Pool":
        objective = self._study.objective
        width = max(objective.k, *map(len, self._rows))
        parts = np.zeros((len(self._choices), len(self._seeds), width), np.float32)
        gains = np.zeros((len(self._seeds), width))
        base = np.full(gains.shape, -1, np.float32)
        for place, (seed, rows) in enumerate(zip(self._seeds.tolist(), self._rows, strict=True)):
            order = np.argsort(rows)
            parts[:, place, : len(rows)] = self._parts[place][:, order]
            gains[place, : len(rows)] = objective.gains(seed, rows[order])
            base[place, : len(rows)] = np.linspace(0, -TIE_BREAK, len(rows))
        return Pool(dict(zip(self._choices, parts, strict=True)), base, gains, objective.k, self._statistic)

    def _fit(self, pool: "Pool", setting: Setting) -> Setting:
        """Coordinate ascent: each step takes the best measure and weight for one dimension, given the others."""
        best = pool.merit(setting)
        for _ in range(MOST_SWEEPS):
            before = setting
            for key in [choice.dimension for choice in self._start]:
                rest = {choice: weight for choice, weight in setting.items() if choice.dimension != key}
                total = pool.total(rest)
                for choice in (choice for choice in self._choices if choice.dimension == key):
                    for weight in WEIGHTS if any(rest.values()) else [1]:
                        tried = rest | {choice: weight}
                        merit = pool.merit(tried, total + np.float32(weight) * pool.parts[choice])
                        if merit > best * (1 + self._study.objective.least_gain):
                            best, setting = merit, tried
            if setting == before:
                break
        return setting


class Pool(NamedTuple):
    """Its tables are [seed, candidate], padded to one width."""

    parts: dict[Choice, Floats]  # Score × coverage.
    base: Floats  # Puts padding last, and the lower row first among equals, as a search does.
    gains: Floats
    k: int
    statistic: Statistic

    def total(self, setting: Setting) -> Floats:
        return sum((np.float32(weight) * self.parts[choice] for choice, weight in setting.items()), self.base)

    def merit(self, setting: Setting, total: Floats | None = None) -> float:
        """The objective's figure, less the tolls. `total` saves adding the parts up again."""
        total = self.total(setting) if total is None else total
        slow = sum(weight > 0 and choice.measure not in QUICK_MEASURES for choice, weight in setting.items())
        top = np.argpartition(total, -self.k, axis=1)[:, -self.k :]
        values = np.take_along_axis(self.gains, top, axis=1).sum(axis=1) / self.k
        return float(self.statistic(values, np.ones((1, len(values)), np.float32))[0]) * (1 - SLOW_MEASURE_TOLL) ** slow
