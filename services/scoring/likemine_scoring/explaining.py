"""The scores of a few rows, and how they came about."""

import math
from typing import Any

from likemine.api.results import TermMatch
from likemine.arrays import Ints
from likemine_scoring.scorer import Scorer


def score_fields(scorer: Scorer, rows: Ints) -> list[dict[str, Any]]:
    """For each row, the fields of api.results.Scores. A row with nothing to compare scores 0 on no coverage."""
    scored = scorer.score(rows)
    totals = zip(scored.match_score.tolist(), scored.overall_score.tolist(), scored.coverage.tolist(), strict=True)
    columns = {key: scores.tolist() for key, scores in scored.dimensions.items()}
    unscored = dict.fromkeys(scorer.scoring.weights)
    return [
        {
            "match_score": _known(match) or 0.0,
            "overall_score": _known(overall) or 0.0,
            "coverage": coverage,
            "dimension_scores": unscored | {key: _known(column[position]) for key, column in columns.items()},
        }
        for position, (match, overall, coverage) in enumerate(totals)
    ]


def best_matches(scorer: Scorer, rows: Ints) -> list[dict[str, list[TermMatch]]]:
    columns = {key: comparer.best_matches(rows) for key, comparer in scorer.comparers.items()}
    return [{key: column[at] for key, column in columns.items() if column and column[at]} for at in range(len(rows))]


def _known(score: float) -> float | None:
    return None if math.isnan(score) else score
