"""A seed as a patient vector."""

from collections.abc import Mapping

import numpy as np

from likemine.arrays import Floats, Ints, Ragged
from likemine.dimensions import AGE_BUCKET_YEARS, CONCEPT_SETS, RollUp
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.snapshot.features import TIERS, UNKNOWN_AGE
from likemine.vectors.layer import VectorLayer
from likemine.vectors.model import MissingVectorsError
from likemine.vectors.space import DemographicFeatures, Features, join, lab_sums
from likemine_scoring.seed import ConceptSeed, Seed
from likemine_scoring.semantic.concepts import concept_vectors, nameless_in_seed, nameless_in_source, recorded_concepts


def query_for(
    layer: VectorLayer, seed: Seed, weights: Mapping[str, float], job: RunningJob | None
) -> tuple[Floats, list[str]]:
    """The seed's vector with each slice scaled by its weight, and warnings."""
    wanted = [dimension for dimension in layer.snapshot.concept_sets if weights.get(dimension)]
    warnings = [warning for dimension in wanted for warning in nameless_in_source(layer, dimension)]
    if len(seed.rows):
        return layer.weighted(layer.mean_of(seed.rows), weights), warnings

    sums = {}
    for dimension in filter(seed.concepts.__contains__, wanted):
        ids = _concept_ids(layer.snapshot, dimension, seed.concepts[dimension])
        vectors = concept_vectors(layer, ids, seed.concepts[dimension].names, job)
        warnings += nameless_in_seed(layer, dimension, ids, vectors)
        sums[dimension] = layer.projection(dimension).apply(vectors).sum(axis=0, keepdims=True)
    if sums and not any(total.any() for total in sums.values()):
        raise MissingVectorsError("None of the seed's concepts has a name in this source, so none has a vector.")
    for dimension, features in _other_features(layer.snapshot, seed).items():
        sums[dimension] = features.sums(layer.table(dimension))
    if seed.labs is not None:
        sums["measurements"] = lab_sums(Ragged.of([seed.labs.slots]), seed.labs.z_scores)
    query = layer.weighted(join(layer.slices, sums, 1)[0], weights)
    if not query.any():
        raise MissingVectorsError("The seed has nothing that this source's vectors stand for.")
    return query, warnings


def _concept_ids(snapshot: Snapshot, dimension: str, seed: ConceptSeed) -> Ints:
    """As for the source's own persons, drugs count by ingredient, and other concepts as recorded."""
    if CONCEPT_SETS[dimension].roll_up is not RollUp.INGREDIENTS:
        return recorded_concepts(snapshot, seed)[0]
    ingredients = snapshot.vocabulary.roll_up(seed.entries, RollUp.INGREDIENTS).values
    return np.union1d(snapshot.vocabulary.ids[ingredients], seed.unknown_ids)


def _other_features(snapshot: Snapshot, seed: Seed) -> dict[str, Features]:
    features = {}
    if seed.demographics is not None:
        bucket, gender, race = seed.demographics
        parts = UNKNOWN_AGE if bucket is None else bucket * AGE_BUCKET_YEARS, gender or 0, race or 0
        features["demographics"] = DemographicFeatures.of(snapshot.demographics)(*np.array(parts)[:, np.newaxis])
    if seed.genes is not None:
        genes = {snapshot.genomics.symbols.find(symbol): tier for symbol, tier in seed.tiers.items()}
        terms = [gene * TIERS + tier - 1 for gene, tier in genes.items() if gene >= 0]
        features["genomics"] = Features.equal(Ragged.of([terms]))
    return features
