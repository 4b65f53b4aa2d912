"""The measures `cosine_bma` and `mean_vector`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from likemine.arrays import Floats, Ints, find
from likemine.vectors.layer import VectorLayer
from likemine_scoring.comparer import Comparer, MeasureInput
from likemine_scoring.ontology.best_match import BestMatchComparer
from likemine_scoring.semantic.concepts import (
    concept_vectors,
    nameless_in_seed,
    nameless_in_source,
    recorded_concepts,
    required_layer,
)
from likemine_scoring.semantic.mean_vector import MeanVectorComparer


def comparer(given: MeasureInput) -> Comparer:
    """Without vectors it raises MissingVectorsError: no other measure stands in for the one that was asked for."""
    layer = required_layer(given.snapshot, given.vectors)
    ids, shares = recorded_concepts(given.snapshot, given.seed)
    vectors = concept_vectors(layer, ids, given.seed.names, given.job)
    made: Comparer
    if given.measure == "mean_vector":
        made = MeanVectorComparer(layer, given.dimension, shares @ vectors)
    else:
        order = np.argsort(ids)
        made = BestMatchComparer(given, NameSimilarity(layer, ids[order], vectors[order]))
    made.warnings = nameless_in_source(layer, given.dimension) + nameless_in_seed(layer, given.dimension, ids, vectors)
    return made


@dataclass(frozen=True)
class NameSimilarity:
    """The cosine of two concepts' names, or 0 if it is negative. A nameless concept matches only itself."""

    layer: VectorLayer
    seed_ids: Ints  # Ascending.
    seed_vectors: Floats
    ceiling: float = 1.0

    def table(self, seed_ids: Ints, target_ids: Ints, dtype: DTypeLike) -> Floats:
        table = self.layer.cosines(self.seed_vectors[find(self.seed_ids, seed_ids)], target_ids).clip(0, 1)
        itself = find(target_ids, seed_ids)
        table[itself >= 0, itself[itself >= 0]] = 1
        return table.astype(dtype, copy=False)
