"""Scores a seed's observed and excluded terms against every disease."""

import numpy as np

from likemine.api.results import TermMatch
from likemine.arrays import Bools, Floats, Ints
from likemine_scoring.comparer import Compared, Comparer, MeasureInput
from likemine_scoring.likelihood.kernels import MOST_CASES, chief_causes, expected_frequencies, likelihood_ratios
from likemine_scoring.likelihood.model import model_of

EXCLUSION_WEIGHT = 2.5
HALFWAY_EVIDENCE = 2.0  # A mean contribution of this much scores 0.75, and of minus this much 0.25.
CELLS_AT_ONCE = 1 << 16  # Terms × rows: such a table stays in the processor's cache.


def comparer(given: MeasureInput) -> Comparer:
    return Likelihood(given)


def to_score(mean_contribution: Floats) -> Floats:
    """Into 0–1, keeping the order. Unlike the logistic curve, it does not round strong evidence to 1.

    >>> to_score(np.array([-2.0, 0.0, 6.0])).tolist()
    [0.25, 0.5, 0.875]
    """
    return 0.5 + 0.5 * mean_contribution / (HALFWAY_EVIDENCE + np.abs(mean_contribution))


class Likelihood(Comparer):
    def __init__(self, given: MeasureInput) -> None:
        self._model = model_of(given.snapshot)
        self._vocabulary = given.snapshot.vocabulary
        self._sizes = given.sets.sizes
        self._observed, self._shares = given.seed.entries.astype(np.int64), given.seed.entry_shares
        excluded = given.seed.excluded.astype(np.int64)
        is_implied = np.isin(excluded, self._vocabulary.ancestors.take(self._observed).values)
        self._excluded = excluded[~is_implied]
        self.warnings = [
            f"{term.concept_id} ({term.name}) is excluded, yet a term below it is observed. It counts as observed."
            for term in self._vocabulary.concepts(excluded[is_implied])
        ]

    def present(self, span: slice) -> Bools:
        return self._sizes[span] > 0

    def score(self, rows: Ints) -> Compared:
        places, total = self._places(rows), np.zeros(len(rows))
        step = max(1, CELLS_AT_ONCE // max(1, len(rows)))
        for start in range(0, len(self._observed), step):
            for line in self._for_observed(slice(start, start + step), places, len(rows)):
                total += line
        for start in range(0, len(self._excluded), step):
            for line in self._for_excluded(slice(start, start + step), places, len(rows))[0]:
                total += line
        mean = total[places[rows]] / (self._shares.sum() + len(self._excluded))
        return Compared(np.where(self._sizes[rows] > 0, to_score(mean), np.nan))

    def best_matches(self, rows: Ints) -> list[list[TermMatch]]:
        """Every term of the seed, with the strongest evidence for the row first."""
        model, places = self._model, self._places(rows)
        against, sources = self._for_excluded(slice(None), places, len(rows))
        terms = np.concatenate([self._observed, self._excluded])
        contributions = np.concatenate([self._for_observed(slice(None), places, len(rows)), against])[:, places[rows]]
        sources = sources[:, places[rows]]
        causes = np.concatenate(
            [
                chief_causes(
                    self._observed,
                    rows.astype(np.int64),
                    model.told_as,
                    model.weights,
                    model.exact_factor,
                    model.stray_factor,
                ),
                np.stack([sources, np.where(sources < 0, -1, self._excluded[:, np.newaxis])], axis=-1),
            ]
        )
        named = np.union1d(terms, causes[causes >= 0])
        concepts = dict(zip(named.tolist(), self._vocabulary.concepts(named), strict=True))
        own = [concepts[term] for term in terms.tolist()]
        return [
            [
                TermMatch(
                    side="seed",
                    term=own[line],
                    match=concepts.get(links[line][0]),
                    ancestor=concepts.get(links[line][1]),
                    score=scores[line],
                    excluded=line >= len(self._observed),
                )
                for line in sorted(range(len(own)), key=scores.__getitem__, reverse=True)
            ]
            for scores, links in zip(contributions.T.tolist(), causes.swapaxes(0, 1).tolist(), strict=True)
        ]

    def _places(self, rows: Ints) -> Ints:
        places = np.full(len(self._sizes), -1, np.int32)
        places[rows] = np.arange(len(rows))
        return places

    def _for_observed(self, part: slice, places: Ints, width: int) -> Floats:
        model = self._model
        table = likelihood_ratios(
            self._observed[part], places, width, model.told_as, model.reports, model.exact_factor, model.stray_factor
        )
        np.log(table, out=table)
        table *= self._shares[part, np.newaxis]
        return table

    def _for_excluded(self, part: slice, places: Ints, width: int) -> tuple[Floats, Ints]:
        """An absent term counts against a disease whose cases mostly have it, and for one whose cases mostly do not."""
        shares, sources = expected_frequencies(
            self._excluded[part], places, width, self._model.below, self._model.frequencies
        )
        return np.where(sources < 0, 0, EXCLUSION_WEIGHT * (1 - shares / MOST_CASES)), sources
