"""Finds the concepts whose names are nearest in meaning to a phrase."""

from collections.abc import Iterator

import numpy as np

from likemine.api.embedding import NearConcept, NearConceptList
from likemine.arrays import Floats, Ints
from likemine.jobs.running import RunningJob
from likemine.vectors.layer import VectorLayer, open_layer
from likemine.work.embedding import PhraseTask
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.settings import ModelSettings


def handle(task: PhraseTask, job: RunningJob) -> NearConceptList:
    layer = open_layer(job.workspace.snapshot(task.snapshot), task.vectors)
    encoder = Encoder.load(ModelSettings.of(), job.workspace.settings.home)
    encoder.require(layer.facts.model)
    phrase = encoder.encode([task.query.q])  # Not cached: it is a user's own text.
    found = sorted(_nearest_of_each_dimension(layer, phrase, task), key=lambda near: -near.cosine)
    return NearConceptList(model=encoder.card.name, concepts=found[: task.query.limit])


def _nearest_of_each_dimension(layer: VectorLayer, phrase: Floats, task: PhraseTask) -> Iterator[NearConcept]:
    def nearest(dimension: str, ids: Ints, persons: Ints) -> list[tuple[int, float]]:
        if task.query.dimension not in (None, dimension):
            return []
        allowed = np.flatnonzero((persons >= task.fewest_persons) & np.isin(ids, layer.concept_ids))
        cosines = layer.cosines(phrase, ids[allowed])[0]
        best = np.argsort(-cosines, kind="stable")[: task.query.limit]
        return list(zip(allowed[best].tolist(), cosines[best].tolist(), strict=True))

    snapshot = layer.snapshot
    for dimension, sets in snapshot.concept_sets.items():
        for term, cosine in nearest(dimension, sets.concept_ids, sets.reach):
            (concept,) = snapshot.vocabulary.concepts([sets.concept_ids[term]])
            yield NearConcept(**concept.model_dump(), dimension=dimension, persons=int(sets.reach[term]), cosine=cosine)
    panel = snapshot.labs.panel
    ids, persons = np.array([(test.concept_id, test.persons) for test in panel], np.int64).reshape(-1, 2).T
    for slot, cosine in nearest("measurements", ids, persons):
        yield NearConcept(**panel[slot].model_dump(), dimension="measurements", cosine=cosine)
