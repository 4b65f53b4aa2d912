"""What a best-match measure needs to know about pairs of concepts."""

import math
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from likemine.arrays import Floats, Ints, find
from likemine.snapshot import Snapshot
from likemine.snapshot.snapshot import OPEN_SNAPSHOTS
from likemine_scoring.ontology.pairs import PairMeasure, Pairs, TermPairs


class TermSimilarity(Protocol):
    @property
    def ceiling(self) -> float:
        """No pair scores more. Dividing by it brings a search's scores into 0–1."""

    def table(self, seed_ids: Ints, target_ids: Ints, dtype: DTypeLike) -> Floats:
        """[seed, target], from 0 up. The targets are some or all of the dimension's concepts, ascending."""


class HierarchySimilarity:
    """Jaccard, Resnik or Phenodigm over the source's whole hierarchy, with the source's information content."""

    def __init__(self, snapshot: Snapshot, dimension: str, measure: PairMeasure) -> None:
        self._snapshot, self._dimension, self._measure = snapshot, dimension, measure
        most_bits = math.log2(max(snapshot.size, 2))  # Those of a concept that one person has.
        self.ceiling = {"jaccard": 1, "resnik": most_bits, "phenodigm": math.sqrt(most_bits)}[measure]

    def table(self, seed_ids: Ints, target_ids: Ints, dtype: DTypeLike) -> Floats:
        return concept_pairs(self._snapshot, self._dimension, seed_ids, target_ids).score(self._measure, dtype)


def concept_pairs(snapshot: Snapshot, dimension: str, seed_ids: Ints, target_ids: Ints) -> Pairs:
    """Its ancestors are vocabulary entries."""
    if len(target_ids) == len(snapshot.concept_sets[dimension].concept_ids):
        pairs = _against_everything(snapshot, dimension)
    else:
        pairs = _against_some(snapshot, dimension, target_ids.astype(np.int64).tobytes())
    return pairs.compare(find(snapshot.vocabulary.ids, seed_ids))


@lru_cache(OPEN_SNAPSHOTS)
def _against_everything(snapshot: Snapshot, dimension: str) -> TermPairs:
    return _against(snapshot, dimension, snapshot.concept_sets[dimension].concept_ids)


@lru_cache(1)  # A large seed comes block by block, each with the same targets.
def _against_some(snapshot: Snapshot, dimension: str, target_ids: bytes) -> TermPairs:
    return _against(snapshot, dimension, np.frombuffer(target_ids, np.int64))


def _against(snapshot: Snapshot, dimension: str, target_ids: Ints) -> TermPairs:
    vocabulary, sets = snapshot.vocabulary, snapshot.concept_sets[dimension]

    def information_of(entries: Ints) -> Floats:
        terms = sets.terms_of(vocabulary.ids[entries])
        return np.where(terms >= 0, sets.information[terms], np.nan)

    return TermPairs(vocabulary.ancestors, find(vocabulary.ids, target_ids), information_of)
