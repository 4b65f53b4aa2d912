"""The terms that the tools work on: an ontology's, or an OMOP source's concepts. Either kind is numbered from 0."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from likemine.arrays import Ragged, find
from likemine.errors import InvalidRequestError
from likemine.ontology.model import ANY, IS_A, Ontology, predicate_name
from likemine.ontology.spelling import Resolved, TermResolver
from likemine.snapshot.vocabulary import Vocabulary


class Lexicon(Protocol):
    size: int

    def id_of(self, term: int) -> str: ...

    def label_of(self, term: int) -> str: ...

    def resolve_one(self, spelling: str) -> Resolved: ...

    def ancestors(self, predicates: Sequence[str]) -> Ragged: ...


class OntologyLexicon(TermResolver):
    def __init__(self, ontology: Ontology) -> None:
        super().__init__(ontology)
        self.size = len(ontology.ids)
        self._closure = lru_cache(4)(ontology.closure)

    def id_of(self, term: int) -> str:
        return self._ontology.ids[term]

    def label_of(self, term: int) -> str:
        return self._ontology.labels[term]

    def ancestors(self, predicates: Sequence[str]) -> Ragged:
        return self._closure(tuple(predicates))[0]


class ConceptLexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.size = len(vocabulary.ids)

    def id_of(self, term: int) -> str:
        return str(self._vocabulary.ids[term])

    def label_of(self, term: int) -> str:
        return self._vocabulary.names[term] or self.id_of(term)

    def resolve_one(self, spelling: str) -> Resolved:
        if re.fullmatch(r"-?[0-9]{1,18}", spelling):
            terms = [term for term in find(self._vocabulary.ids, [int(spelling)]).tolist() if term >= 0]
        else:
            terms = self._by_name.get(spelling.casefold(), [])
        if len(terms) == 1:
            return Resolved(terms, [])
        fault = "names several concepts" if terms else "is no concept id or name in this source"
        return Resolved([], [f"{spelling!r} {fault}, and was left out."])

    def ancestors(self, predicates: Sequence[str]) -> Ragged:
        if not set(map(predicate_name, predicates)) <= {IS_A, ANY}:
            raise InvalidRequestError("An OMOP source has one hierarchy, so its predicates are is_a and any.")
        return self._vocabulary.ancestors

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        names, terms = self._vocabulary.names, dict[str, list[int]]()
        named = np.flatnonzero(names.encoded.lengths()).tolist()
        for term, name in zip(named, names.take(named), strict=True):
            terms.setdefault(name.casefold(), []).append(term)
        return terms
