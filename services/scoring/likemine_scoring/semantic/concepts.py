"""The vectors of a seed's concepts."""

from collections.abc import Mapping

import numpy as np

from likemine.arrays import Floats, Ints
from likemine.dimensions import CONCEPT_SETS
from likemine.errors import LikemineError
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.vectors.cache import VectorCache
from likemine.vectors.layer import VectorLayer, open_layer
from likemine.vectors.model import HOW_TO_EMBED, NO_VECTORS, MissingVectorsError
from likemine.work.embedding import ENCODE_NAMES, NamesTask
from likemine_scoring.seed import ConceptSeed

ENCODING_SECONDS = 5  # Half of what a request waits, so that there is time to search without vectors.
MOST_CALLS = 2 * len(CONCEPT_SETS)  # For each, one by its measure and one for the query.


def required_layer(snapshot: Snapshot, name: str | None) -> VectorLayer:
    if name is None:
        raise MissingVectorsError(f"{NO_VECTORS} {HOW_TO_EMBED}")
    return open_layer(snapshot, name)


def recorded_concepts(snapshot: Snapshot, seed: ConceptSeed) -> tuple[Ints, Floats]:
    """The seed's concept ids as recorded, and the share of each."""
    ids = np.concatenate([snapshot.vocabulary.ids[seed.entries], seed.unknown_ids])
    return ids, np.concatenate([seed.entry_shares, np.ones(len(seed.unknown_ids))])


def concept_vectors(layer: VectorLayer, ids: Ints, names: Mapping[int, str], job: RunningJob | None) -> Floats:
    """A row for each id, and zeros for a nameless one. `names` serves concepts that only another source uses."""
    vectors = layer.of_concepts(ids)
    foreign = [position for position in np.flatnonzero(~vectors.any(axis=1)) if ids[position] in names]
    if foreign:
        vectors[foreign] = _encoded(layer, [names[ids[position]] for position in foreign], job)
    return vectors


def nameless_in_source(layer: VectorLayer, dimension: str) -> list[str]:
    """A warning that is the same for every seed, since one about a known person would tell what they have."""
    count = layer.facts.nameless_recorded[dimension]
    return [f"Nameless concepts have no vector. This source's {dimension} include {count:,}."] if count else []


def nameless_in_seed(layer: VectorLayer, dimension: str, ids: Ints, vectors: Floats) -> list[str]:
    """A warning about concepts that the source does not use, which only a seed from outside it can have."""
    is_unused = layer.snapshot.concept_sets[dimension].terms_of(ids) < 0
    count = np.count_nonzero(is_unused & ~vectors.any(axis=1))
    return (
        [f"Concepts that this source does not use have no vector. The seed's {dimension} include {count:,}."]
        if count
        else []
    )


def _encoded(layer: VectorLayer, names: list[str], job: RunningJob | None) -> Floats:
    needs = "The seed has concepts that have no vector yet"
    if job is None:
        raise MissingVectorsError(f"{needs}.")
    cache, width = VectorCache(job.workspace.settings.home, layer.facts.model), layer.concept_vectors.shape[1]
    # A resumed handler is first given the results of its earlier calls, which were for other dimensions' names.
    for _ in range(MOST_CALLS):
        vectors, found = cache.look_up(names, width)
        if found.all():
            return vectors
        if not job.is_served(ENCODE_NAMES):
            raise MissingVectorsError(f"{needs}, and the embedding worker is not running.")
        try:
            job.call(ENCODE_NAMES, NamesTask(model=layer.facts.model, names=names), timeout=ENCODING_SECONDS)
        except LikemineError as error:
            raise MissingVectorsError(f"{needs}, and the embedding worker could not make them. {error}") from error
    raise MissingVectorsError(f"{needs}. The embedding and scoring workers must share LIKEMINE_HOME.")
