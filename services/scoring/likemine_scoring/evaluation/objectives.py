"""What makes a patient's neighbours good ones."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from likemine.arrays import Bools, Floats, Ints, Ragged
from likemine.dimensions import CONCEPT_SETS, GENOMICS, MEASUREMENTS
from likemine.errors import InvalidRequestError
from likemine.scoring_defaults import Scoring
from likemine.snapshot import Snapshot
from likemine.snapshot.features import UNKNOWN_AGE
from likemine_scoring.evaluation.statistics import Statistic, concordance, mean
from likemine_scoring.scorer import Scorer
from likemine_scoring.seeds.members import seed_of_rows


class Objective(ABC):
    """A seed's chief value is the sum of its neighbours' gains, divided by k. Tuning relies on that."""

    title: str
    metric: str
    eligible: Ints  # The rows that can be seeds.
    allowed: Bools  # Those that can be neighbours.
    hidden: str | None = None  # A dimension that searches must not use.
    least_gain = 0.002  # Of the figure. Tuning takes a smaller one for noise.

    def __init__(self, allowed: Bools, k: int) -> None:
        self.allowed = allowed
        self.k = max(1, min(k, int(allowed.sum()) - 1))

    @abstractmethod
    def gains(self, seed: int, rows: Ints) -> Floats:
        """What each row would bring as the seed's neighbour."""

    def values(self, seed: int, neighbours: Ints) -> dict[str, float]:
        """The seed's part in each metric. The neighbours come best first."""
        return {self.metric: float(self.gains(seed, neighbours).sum() / self.k)}

    def statistic(self, seeds: Ints) -> Statistic:
        return mean


class SharedLabel(Objective):
    def __init__(self, size: int, groups: Sequence[Ints], labelled_only: bool, k: int) -> None:
        self._members = Ragged.of(groups)
        self._labels = self._members.transposed(size)
        super().__init__(self._labels.lengths() > 0 if labelled_only else np.ones(size, bool), k)
        self.eligible = np.unique(self._members.take(np.flatnonzero(self._members.lengths() > 1)).values)
        if not len(self.eligible):
            raise InvalidRequestError("No two persons of this feature set share a label.")
        self.title, self.metric = "Neighbours who share the seed's label", f"precision@{self.k}"
        self._discounts = 1 / np.log2(np.arange(self.k) + 2)

    def gains(self, seed: int, rows: Ints) -> Floats:
        theirs = self._labels.take(rows)
        shared = np.bincount(theirs.owners(), np.isin(theirs.values, self._labels.row(seed)), len(rows))
        return np.asarray(np.minimum(shared, 1), np.float64)

    def values(self, seed: int, neighbours: Ints) -> dict[str, float]:
        right = np.flatnonzero(self.gains(seed, neighbours))
        # The first k + 1 members of each label are enough to tell whether there are k others.
        fellows = np.unique(
            np.concatenate([self._members.row(label)[: self.k + 1] for label in self._labels.row(seed)])
        )
        return {
            self.metric: len(right) / self.k,
            f"ndcg@{self.k}": self._discounts[right].sum() / self._discounts[: len(fellows) - 1].sum(),
            "mrr": 1 / (right[0] + 1) if len(right) else 0.0,
        }


class HiddenDimension(Objective):
    """It is always judged by the same measure, whichever measures found the neighbours."""

    def __init__(self, snapshot: Snapshot, dimension: str, k: int) -> None:
        if not snapshot.has(dimension):
            present = ", ".join(key for key in snapshot.summary.coverage if snapshot.has(key))
            raise InvalidRequestError(f"Nobody in this feature set has {dimension}. Hide one of: {present}.")
        super().__init__(np.ones(snapshot.size, bool), k)
        self._snapshot, self.hidden = snapshot, dimension
        self._sets = snapshot.genomics if dimension == GENOMICS.key else snapshot.concept_sets.get(dimension)
        self._judge = Scoring(weights={dimension: 1}, measures=dict.fromkeys(CONCEPT_SETS, "ic_jaccard"))
        self.eligible = np.flatnonzero(self._having(dimension))
        self.title, self.metric = f"Likeness in {dimension} of neighbours found without it", "similarity"

    def gains(self, seed: int, rows: Ints) -> Floats:
        scorer = Scorer(self._snapshot, seed_of_rows(self._snapshot, np.array([seed])), self._judge)
        return np.nan_to_num(scorer.score(rows).match_score)

    def values(self, seed: int, neighbours: Ints) -> dict[str, float]:
        values = super().values(seed, neighbours)
        if self._sets is not None:
            # The neighbours vote for as many terms as the seed has. The commoner term wins a tie.
            own = self._sets.recorded.row(seed)
            terms, votes = np.unique(self._sets.recorded.take(neighbours).values, return_counts=True)
            elected = terms[np.lexsort((-self._sets.holders[terms], -votes))[: len(own)]]
            values["recall"] = float(np.isin(own, elected).mean())
        return values

    def _having(self, dimension: str) -> Bools:
        if self._sets is not None:
            return self._sets.sizes > 0
        if dimension == MEASUREMENTS.key:
            return self._snapshot.labs.slots.lengths() > 0
        groups = self._snapshot.demographics
        return np.asarray((groups.age != UNKNOWN_AGE) | (groups.gender != 0) | (groups.race != 0))[groups.group]


class ForetoldOutcome(Objective):
    """A seed's risk is its neighbours' events minus those expected in as much follow-up (martingale residuals)."""

    least_gain = 0.01

    def __init__(self, size: int, rows: Ints, days: Ints, had_event: Bools, outcome: str, k: int) -> None:
        super().__init__(np.isin(np.arange(size), rows), k)
        self._days, self._events, self._residuals = np.zeros(size, np.int64), np.zeros(size), np.zeros(size)
        _, step, leaving = np.unique(days, return_inverse=True, return_counts=True)
        hazard = np.cumsum(np.bincount(step, had_event, len(leaving)) / leaving[::-1].cumsum()[::-1])  # Nelson-Aalen.
        self._days[rows], self._events[rows], self._residuals[rows] = days, had_event, had_event - hazard[step]
        self.eligible = rows
        self.title, self.metric = f"How well neighbours foretell {outcome}", "concordance"

    def gains(self, seed: int, rows: Ints) -> Floats:
        return self._residuals[rows]

    def statistic(self, seeds: Ints) -> Statistic:
        statistic = concordance(self._days[seeds], self._events[seeds])
        if np.isnan(statistic(np.zeros(len(seeds)), np.ones((1, len(seeds))))).any():
            raise InvalidRequestError(
                f"None of {len(seeds)} seeds had the outcome while another was followed. Use more, or another outcome."
            )
        return statistic
