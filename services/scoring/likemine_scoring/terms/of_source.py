"""The terms of a computed source."""

from functools import lru_cache

import numpy as np

from likemine.api.terms import Cosine, TermRequest, TwoSetsRequest
from likemine.arrays import Floats, Ints, Ragged, find
from likemine.dimensions import CONDITIONS, PHENOTYPES
from likemine.errors import ConflictError, InvalidRequestError
from likemine.snapshot import Snapshot
from likemine.snapshot.ontology import Phenotypes
from likemine.snapshot.sets import information_content
from likemine.snapshot.snapshot import OPEN_SNAPSHOTS
from likemine.vectors.model import HOW_TO_EMBED, NO_VECTORS
from likemine.work.terms import TermTask
from likemine.workspace import Workspace
from likemine_scoring.terms.lexicons import ConceptLexicon, Lexicon, OntologyLexicon
from likemine_scoring.terms.space import TermSpace


def space_of_source(
    workspace: Workspace, task: TermTask, request: TermRequest, cosine: Cosine = "closure"
) -> TermSpace:
    snapshot = workspace.snapshot(task.snapshot)
    space = TermSpace(_lexicon_of(snapshot), request.predicates)
    if request.use_associations:
        _use_records(space, snapshot, request.dimension)
    elif isinstance(request, TwoSetsRequest) and request.information_content is not None:
        space.use_values(request.information_content.items(), "information_content")
    if cosine == "text":
        _use_vectors(space, snapshot, task.vectors)
    return space


def _use_vectors(space: TermSpace, snapshot: Snapshot, layer_name: str | None) -> None:
    from likemine.vectors.layer import open_layer

    if layer_name is None:
        raise ConflictError(f"{NO_VECTORS} {HOW_TO_EMBED}")
    layer = open_layer(snapshot, layer_name)

    def vectors_of(terms: Ints) -> Floats:
        vectors = layer.of_concepts(snapshot.vocabulary.ids[terms])
        if len(lacking := terms[~vectors.any(axis=1)]):
            raise InvalidRequestError(f"The source has no text vector for {space.name_some(lacking.tolist())}.")
        return vectors

    space.vectors_of = vectors_of


@lru_cache(OPEN_SNAPSHOTS)
def _lexicon_of(snapshot: Snapshot) -> Lexicon:
    if snapshot.summary.kind == "omop":
        return ConceptLexicon(snapshot.vocabulary)
    return OntologyLexicon(Phenotypes(snapshot.columns).ontology)


def _use_records(space: TermSpace, snapshot: Snapshot, dimension: str | None) -> None:
    is_omop = snapshot.summary.kind == "omop"
    dimension = dimension or (CONDITIONS if is_omop else PHENOTYPES).key
    if (sets := snapshot.concept_sets.get(dimension)) is None:
        raise InvalidRequestError(
            f"The source has no terms in {dimension}, but in: {', '.join(snapshot.concept_sets)}."
        )
    entries = find(snapshot.vocabulary.ids, sets.concept_ids)
    if is_omop:  # There is one hierarchy, and the snapshot holds its counts.
        space.information = information_content(np.bincount(entries, sets.reach, space.lexicon.size), snapshot.size)
    else:
        space.use_associations(Ragged(sets.recorded.offsets, entries.astype(np.int32)[sets.recorded.values]))
