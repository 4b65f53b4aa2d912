"""The measures `jaccard_bma`, `resnik_bma` and `phenodigm_bma`."""

from likemine_scoring.comparer import Comparer, MeasureInput
from likemine_scoring.ontology.best_match import BestMatchComparer
from likemine_scoring.ontology.pairs import PairMeasure
from likemine_scoring.ontology.similarity import HierarchySimilarity

_PAIR_MEASURES: dict[str, PairMeasure] = {
    "jaccard_bma": "jaccard",
    "resnik_bma": "resnik",
    "phenodigm_bma": "phenodigm",
}


def comparer(given: MeasureInput) -> Comparer:
    return BestMatchComparer(given, HierarchySimilarity(given.snapshot, given.dimension, _PAIR_MEASURES[given.measure]))
