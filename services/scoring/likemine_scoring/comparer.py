"""One dimension of one seed, held against a snapshot."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from likemine.api.common import Aggregate, Measure
from likemine.api.results import TermMatch
from likemine.arrays import Bools, Floats, Ints
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.snapshot.sets import ConceptSets
from likemine_scoring.seed import ConceptSeed

# Adds to a float32 for each row of a span, which begins with a segment. Several threads call it at once.
AddCeiling = Callable[[Floats, slice], None]


class Compared(NamedTuple):
    scores: Floats  # From 0 to 1, as float64. NaN where the row has nothing to compare.
    coverage: Floats | float = 1.0


class Comparer(ABC):
    """A search bounds everybody's score cheaply, then scores exactly only those whose bound could still win."""

    warnings: Sequence[str] = ()

    @abstractmethod
    def score(self, rows: Ints) -> Compared:
        """Exact scores. A row's score must not depend on which other rows are asked for."""

    @abstractmethod
    def present(self, span: slice) -> Bools:
        """For each row of the span, whether it has a score."""

    def ceiling(self, weight: float, covered: bool) -> AddCeiling:
        """`weight` times a bound on the score, times coverage if `covered`.

        The bound may be too low by float32 rounding and no more. The tighter it is, the faster the search.
        """

        def add(total: Floats, span: slice) -> None:
            scores, coverage = self.score(np.arange(span.start, span.stop))
            total += weight * np.nan_to_num(scores * coverage if covered else scores)

        return add

    def best_matches(self, rows: Ints) -> list[list[TermMatch]] | None:
        """For each row, how its score came about, if the measure has more to say than the shared features."""
        return None


@dataclass(frozen=True)
class MeasureInput:
    """All that a measure of concept sets is made from."""

    snapshot: Snapshot
    dimension: str
    seed: ConceptSeed
    measure: Measure
    aggregate: Aggregate = "bma"
    vectors: str | None = None  # The snapshot's layer of vectors, if it has one.
    job: RunningJob | None = None  # Through which another service can be asked.

    @property
    def sets(self) -> ConceptSets:
        return self.snapshot.concept_sets[self.dimension]
