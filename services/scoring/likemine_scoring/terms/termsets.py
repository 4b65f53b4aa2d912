"""Two sets of terms, compared by their best matches."""

from statistics import fmean

import numpy as np

from likemine.api.common import Aggregate
from likemine.api.terms import BestMatch, Metric, TermInfo, TermPair, TermSetSimilarity
from likemine.arrays import Ints
from likemine_scoring.ontology.pairs import best_columns
from likemine_scoring.terms.all_by_all import all_by_all
from likemine_scoring.terms.space import TermSpace


def compare_termsets(
    space: TermSpace, subjects: Ints, objects: Ints, metric: Metric, aggregate: Aggregate
) -> TermSetSimilarity:
    forward = [_match(pair, pair, metric) for pair in _best_pairs(space, subjects, objects, metric)]
    backward = [_match(pair, _turned(pair), metric) for pair in _best_pairs(space, objects, subjects, metric)]
    best = max(match.score for match in forward)
    if aggregate == "oak":  # OAK takes a score of 0 for no match at all.
        forward, backward = ([match for match in side if match.score > 0] for side in (forward, backward))
    return TermSetSimilarity(
        subject_termset=_termset(space, subjects),
        object_termset=_termset(space, objects),
        subject_best_matches={match.match_source: match for match in forward},
        object_best_matches={match.match_source: match for match in backward},
        average_score=_aggregated(aggregate, *([match.score for match in side] for side in (forward, backward))),
        best_score=best,
        metric=metric,
        warnings=space.warnings,
    )


def _aggregated(aggregate: Aggregate, forward: list[float], backward: list[float]) -> float:
    match aggregate:
        case "bma":
            return (fmean(forward) + fmean(backward)) / 2
        case "one_sided":
            return fmean(forward)
        case "max":
            return max(forward)
        case "oak":
            return fmean(forward + backward or [0])


def _best_pairs(space: TermSpace, terms: Ints, others: Ints, metric: Metric) -> list[TermPair]:
    found = []
    for block in all_by_all(space, terms, others):
        columns = best_columns(block.score(metric), block.score("jaccard_similarity"), block.subjects, others)
        found += block.take(np.arange(len(columns)), columns).records(space)
    return found


def _match(from_source: TermPair, similarity: TermPair, metric: Metric) -> BestMatch:
    return BestMatch(
        match_source=from_source.subject_id,
        match_source_label=from_source.subject_label,
        match_target=from_source.object_id,
        match_target_label=from_source.object_label,
        match_subsumer=from_source.ancestor_id,
        match_subsumer_label=from_source.ancestor_label,
        score=getattr(from_source, metric),
        similarity=similarity,
    )


def _turned(pair: TermPair) -> TermPair:
    """In OAK's output a pair's subject is always from the first set, whichever term is being matched."""
    fields = ("id", "label", "information_content")
    sides = (("subject", "object"), ("object", "subject"))
    return pair.model_copy(
        update={f"{to}_{field}": getattr(pair, f"{side}_{field}") for side, to in sides for field in fields}
    )


def _termset(space: TermSpace, terms: Ints) -> dict[str, TermInfo]:
    infos = (TermInfo(id=space.lexicon.id_of(term), label=space.lexicon.label_of(term)) for term in terms.tolist())
    return {info.id: info for info in infos}
