"""Each term's best match on the other side, their common ancestor and their raw score."""

from typing import Literal

import numpy as np

from likemine.api.common import Concept
from likemine.api.results import TermMatch
from likemine.arrays import Floats, Ints
from likemine.snapshot import Snapshot
from likemine_scoring.ontology.pairs import NO_ANCESTOR, best_columns
from likemine_scoring.ontology.similarity import TermSimilarity, concept_pairs

COHORT_TERMS_EXPLAINED = 50
MOST_TERMS_EXPLAINED = 500  # More than a patient has, but a union of patients can.
_MOST_PAIRS = 1 << 22
Side = Literal["seed", "candidate"]


def explain(
    snapshot: Snapshot, dimension: str, seed_ids: Ints, shares: Floats, similarity: TermSimilarity, rows: Ints
) -> list[list[TermMatch]]:
    """For each row, the seed's terms and then its own, best first. Of a cohort's terms, only the commonest."""
    sets, vocabulary = snapshot.concept_sets[dimension], snapshot.vocabulary
    recorded = sets.recorded.take(rows)
    terms, columns = np.unique(recorded.values, return_inverse=True)
    if not len(terms):
        return [[] for _ in rows]
    if len(rows) > 1 and len(seed_ids) * len(terms) > _MOST_PAIRS:
        halves = np.array_split(rows, 2)
        return [lines for half in halves for lines in explain(snapshot, dimension, seed_ids, shares, similarity, half)]

    target_ids = sets.concept_ids[terms]
    scores = similarity.table(seed_ids, target_ids, np.float64)
    pairs = concept_pairs(snapshot, dimension, seed_ids, target_ids)
    jaccard, ancestors = pairs.score("jaccard"), pairs.ancestor()
    shown = np.argsort(-shares, kind="stable")[
        : MOST_TERMS_EXPLAINED if (shares == 1).all() else COHORT_TERMS_EXPLAINED
    ]
    seeds, targets = vocabulary.concepts(seed_ids), vocabulary.concepts(target_ids)
    entries = np.unique(ancestors[ancestors != NO_ANCESTOR])
    common: dict[int, Concept] = dict(zip(entries.tolist(), vocabulary.concepts(vocabulary.ids[entries]), strict=True))

    def lines(side: Side, of_seed: Ints, of_candidate: Ints) -> list[TermMatch]:
        cells = of_seed, of_candidate
        found = []
        for seed, target, score, ancestor in zip(
            of_seed.tolist(), of_candidate.tolist(), scores[cells].tolist(), ancestors[cells].tolist(), strict=True
        ):
            term, match = (seeds[seed], targets[target]) if side == "seed" else (targets[target], seeds[seed])
            is_related = score > 0 or term.concept_id == match.concept_id
            found.append(
                TermMatch(
                    side=side,
                    term=term,
                    match=match if is_related else None,
                    ancestor=common.get(ancestor) if is_related else None,
                    score=score,
                )
            )
        return sorted(found, key=lambda line: -line.score)

    def explain_one(own: Ints) -> list[TermMatch]:
        table, closeness, own_ids = scores[:, own], jaccard[:, own], target_ids[own]
        forward = best_columns(table[shown], closeness[shown], seed_ids[shown], own_ids)
        backward = best_columns(table.T * shares, closeness.T, own_ids, seed_ids)
        return lines("seed", shown, own[forward]) + lines("candidate", backward, own)

    return [explain_one(own) if len(own) else [] for own in np.split(columns, recorded.offsets[1:-1])]
