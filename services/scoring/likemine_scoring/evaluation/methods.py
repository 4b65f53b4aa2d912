"""The ways of finding neighbours that an evaluation compares."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from likemine.api.common import Aggregate, Measure
from likemine.api.evaluation import Estimate, MethodReport
from likemine.api.search import Mode, RankBy
from likemine.arrays import Bools, Ints
from likemine.scoring_defaults import Scoring
from likemine.snapshot import Snapshot
from likemine.work.evaluation import SEMANTIC_MEASURES
from likemine_scoring.neighbours import find_neighbours
from likemine_scoring.scorer import Scorer
from likemine_scoring.seed import Seed


@dataclass(frozen=True)
class Method:
    name: str
    scoring: Scoring
    mode: Mode = "interpretable"
    rank_by: RankBy = "match_score"
    measure: Measure | None = None
    model: str | None = None
    layer: str | None = None

    @property
    def signature(self) -> tuple[str | None, ...]:
        """Methods with the same one find the same neighbours."""
        return self.scoring.model_dump_json(), self.mode, self.rank_by, self.model

    def scorer(self, snapshot: Snapshot, seed: Seed) -> Scorer:
        return Scorer(snapshot, seed, self.scoring, self.layer)

    def neighbours(self, snapshot: Snapshot, seed: Seed, allowed: Bools, k: int) -> Ints:
        others = allowed.copy()
        others[seed.rows] = False
        scorer = self.scorer(snapshot, seed)
        if not scorer.comparers:
            return np.empty(0, np.int64)
        return find_neighbours(scorer, others, k, mode=self.mode, rank_by=self.rank_by, vectors=self.layer).rows

    def report(self, metrics: dict[str, Estimate], repeats: Sequence[float] = ()) -> MethodReport:
        return MethodReport(
            name=self.name,
            measure=self.measure,
            aggregate=self.scoring.aggregate if _is_best_match(self.measure) else None,
            mode=self.mode,
            rank_by=self.rank_by,
            model=self.model,
            metrics=metrics,
            repeats=[*repeats],
        )


def with_own_vectors(name: str, scoring: Scoring, layers: Mapping[str, str]) -> Method:
    """A method under any scoring, which may hold a semantic measure."""
    model, layer = next(iter(layers.items()), (None, None))
    is_semantic = bool(set(scoring.measures.values()) & set(SEMANTIC_MEASURES))
    return Method(name, scoring, model=model if is_semantic else None, layer=layer)


def variations(
    default: Scoring,
    measures: Sequence[Measure],
    aggregates: Sequence[Aggregate],
    modes: Sequence[Mode],
    layers: Mapping[str, str],
) -> Iterator[Method]:
    """Each measure in every concept dimension, with each aggregate and model that makes a difference to it."""
    for mode, measure in product(dict.fromkeys(modes), measures):
        for aggregate in dict.fromkeys(aggregates) if _is_best_match(measure) else [default.aggregate]:
            changes = {"measures": dict.fromkeys(default.measures, measure), "aggregate": aggregate}
            name = measure if aggregate == "bma" else f"{measure}, {aggregate}"
            name = f"{name}, embedding mode" if mode == "embedding" else name
            method = Method(name, default.model_copy(update=changes), mode, measure=measure)
            if mode == "embedding" or measure in SEMANTIC_MEASURES:
                for model, layer in layers.items():
                    yield replace(method, name=f"{name} ({model})", model=model, layer=layer)
            else:
                yield method


def _is_best_match(measure: Measure | None) -> bool:
    return measure is not None and measure.endswith("_bma")
