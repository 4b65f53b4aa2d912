"""The concepts, lab tests and genes of a source that match some words or an id."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from likemine.api.sources import ConceptList, FoundConcept
from likemine.arrays import Ints
from likemine.dimensions import GENOMICS, MEASUREMENTS, PHENOTYPES
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.snapshot.snapshot import OPEN_SNAPSHOTS
from likemine.work.search import ConceptTask
from likemine_scoring.features import features_of


def handle(task: ConceptTask, job: RunningJob) -> ConceptList:
    snapshot, query = job.workspace.snapshot(task.snapshot), task.query
    found: list[FoundConcept] = []
    for key in (*snapshot.concept_sets, MEASUREMENTS.key, GENOMICS.key):
        if snapshot.has(key) and query.dimension in (None, key):
            matches = _terms(snapshot, query.q) if key == PHENOTYPES.key else _index(snapshot, key).find(query.q)
            # Rare ones go before the list is cut, or the gaps would show that they are there.
            found += islice((match for match in matches if (match.persons or 0) >= task.fewest_persons), query.limit)
    if not snapshot.has(PHENOTYPES.key):
        found.sort(key=lambda match: (not _is_exact(match, query.q), -(match.persons or 0), match.name))
    return ConceptList(concepts=found[: query.limit])


def _is_exact(match: FoundConcept, text: str) -> bool:
    return text.casefold() in (str(match.concept_id).casefold(), match.name.casefold())


def _terms(snapshot: Snapshot, text: str) -> Iterator[FoundConcept]:
    sets = snapshot.concept_sets[PHENOTYPES.key]
    for entry, synonym in snapshot.phenotypes.find_terms(text):
        [(concept_id, name)], term = snapshot.vocabulary.named([entry]), int(sets.terms_of(entry))
        persons = int(sets.reach[term]) if term >= 0 else 0
        yield FoundConcept(concept_id=concept_id, name=name, dimension=PHENOTYPES.key, persons=persons, synonym=synonym)


class _NameIndex:
    """One dimension's names, commonest first, so that a search can stop as soon as it has enough."""

    def __init__(self, snapshot: Snapshot, key: str) -> None:
        features = features_of(snapshot, key)
        self._key = key
        self._panel = snapshot.labs.panel if key == MEASUREMENTS.key else None
        self._persons: Ints = snapshot.concept_sets[key].reach if key in snapshot.concept_sets else features.holders
        self._names = features.names(np.arange(len(self._persons)))
        self._folded = {at: self._names[at][1].casefold() for at in np.argsort(-self._persons, kind="stable").tolist()}
        self._exact: dict[str, list[int]] = {}
        for at, name in self._folded.items():
            for spelling in {name, str(self._names[at][0]).casefold()}:
                self._exact.setdefault(spelling, []).append(at)

    def find(self, text: str) -> Iterator[FoundConcept]:
        exact = self._exact.get(text.casefold(), [])
        yield from map(self._found, exact)
        longest, *others = sorted(text.casefold().split(), key=len, reverse=True) or [text]
        for at, name in self._folded.items():
            if longest in name and all(word in name for word in others) and at not in exact:
                yield self._found(at)

    def _found(self, at: int) -> FoundConcept:
        concept_id, name = self._names[at]
        unit = self._panel[at].model_dump(include={"unit_concept_id", "unit"}) if self._panel else {}
        return FoundConcept(concept_id=concept_id, name=name, dimension=self._key, persons=self._persons[at], **unit)


_index = lru_cache(2 * OPEN_SNAPSHOTS)(_NameIndex)
