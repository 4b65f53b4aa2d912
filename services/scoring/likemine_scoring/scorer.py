"""The one scorer, which search, re-ranking, comparison and evaluation share."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

import numpy as np

from likemine.api.common import Measure
from likemine.api.search import RankBy
from likemine.arrays import Floats, Ints
from likemine.compiled import aligned
from likemine.dimensions import DEMOGRAPHICS, GENOMICS, MEASUREMENTS
from likemine.jobs.running import RunningJob
from likemine.scoring_defaults import Scoring
from likemine.snapshot import Snapshot
from likemine_scoring.comparer import Comparer, MeasureInput
from likemine_scoring.comparers.demographics import DemographicsComparer
from likemine_scoring.comparers.labs import LabsComparer
from likemine_scoring.comparers.overlap import OverlapComparer
from likemine_scoring.cores import side_by_side, spans
from likemine_scoring.seed import Seed

DECIMALS = 9  # Scores that differ only by the order of a sum must tie.

# Each module has a function `comparer`. It is imported when first asked for, to keep a plain search quick to start.
MEASURE_MODULES: dict[Measure, str] = {
    "jaccard": "comparers.overlap",
    "ic_jaccard": "comparers.overlap",
    "jaccard_bma": "ontology.measure",
    "resnik_bma": "ontology.measure",
    "phenodigm_bma": "ontology.measure",
    "cosine_bma": "semantic.measure",
    "mean_vector": "semantic.measure",
    "likelihood": "likelihood.measure",
}


class Scored(NamedTuple):
    """One value for each row asked for. The two scores are NaN where no dimension could be compared."""

    match_score: Floats
    overall_score: Floats
    coverage: Floats
    dimensions: dict[str, Floats]

    def by(self, rank_by: RankBy) -> Floats:
        return self.match_score if rank_by == "match_score" else self.overall_score


class Scorer:
    """One seed against one snapshot, on the weighted dimensions that both have."""

    def __init__(
        self,
        snapshot: Snapshot,
        seed: Seed,
        scoring: Scoring,
        vectors: str | None = None,
        job: RunningJob | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.seed = seed
        self.scoring = scoring
        self._vectors = vectors
        self._job = job
        weighted = {key: self._comparer(key) for key, weight in scoring.weights.items() if weight > 0}
        self.comparers = {key: comparer for key, comparer in weighted.items() if comparer is not None}
        total = sum(scoring.weights[key] for key in self.comparers)
        self._weights = {key: scoring.weights[key] / total for key in self.comparers}

    @property
    def warnings(self) -> list[str]:
        from_comparers = [warning for comparer in self.comparers.values() for warning in comparer.warnings]
        return list(dict.fromkeys([*self.scoring.warnings, *self.seed.warnings, *from_comparers]))

    def score(self, rows: Ints) -> Scored:
        match, overall, coverage, compared = np.zeros((4, len(rows)))
        dimensions = {}
        for key, comparer in self.comparers.items():
            scores, covered = comparer.score(rows)
            dimensions[key] = scores.round(DECIMALS)
            weights = self._weights[key] * (scores >= 0)
            earned = weights * np.fmax(scores, 0)
            compared += weights
            overall += earned
            coverage += weights * covered
            match += earned * covered
        apart = compared == 0
        compared[apart] = match[apart] = np.nan
        return Scored(match.round(DECIMALS), (overall / compared).round(DECIMALS), coverage.round(DECIMALS), dimensions)

    def ceilings(self, rank_by: RankBy) -> Floats:
        """For every row, a float32 that its score does not exceed by more than rounding."""
        ceilings, covered = aligned(4 * self.snapshot.size).view(np.float32), rank_by == "match_score"
        parts = [comparer.ceiling(self._weights[key], covered) for key, comparer in self.comparers.items()]

        def fill(span: slice) -> None:
            total = ceilings[span]
            total[:] = 0
            for add in parts:
                add(total, span)
            if not covered:
                compared = np.full_like(total, np.finfo(np.float32).tiny)
                for key, comparer in self.comparers.items():
                    compared += np.float32(self._weights[key]) * comparer.present(span)
                total /= compared

        side_by_side(fill, spans(len(ceilings)))
        return ceilings

    def _comparer(self, key: str) -> Comparer | None:
        snapshot, seed = self.snapshot, self.seed
        if key == DEMOGRAPHICS.key and seed.demographics:
            return DemographicsComparer(snapshot.demographics, seed.demographics)
        if key == MEASUREMENTS.key and seed.labs:
            return LabsComparer(snapshot.labs, seed.labs)
        if key == GENOMICS.key and seed.genes:
            return OverlapComparer.plain(snapshot.genomics, seed.genes)
        if key not in seed.concepts:
            return None
        measure, aggregate = self.scoring.measures[key], self.scoring.aggregate
        make: Callable[[MeasureInput], Comparer] = import_module(f"{__package__}.{MEASURE_MODULES[measure]}").comparer
        return make(MeasureInput(snapshot, key, seed.concepts[key], measure, aggregate, self._vectors, self._job))
