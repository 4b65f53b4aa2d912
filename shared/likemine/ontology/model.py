"""An ontology's terms and the relations between them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from likemine.arrays import Ragged, find
from likemine.errors import InvalidRequestError

IS_A = "is_a"
ANY = "any"

# OAK's shorthands. Ontologies name a relation by a word, by its id, or by both.
_SPELLINGS = {
    IS_A: ("i", "isa", "rdfs:subclassof"),
    "part_of": ("p", "bfo:0000050"),
    "has_part": ("h", "bfo:0000051"),
    "develops_from": ("d", "ro:0002202"),
}
_COMMON_PREDICATES = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}


def predicate_name(spelling: str) -> str:
    """
    >>> predicate_name("BFO:0000050"), predicate_name("Part of")
    ('part_of', 'part_of')
    """
    folded = spelling.strip().casefold().replace(" ", "_")
    return _COMMON_PREDICATES.get(folded, folded)


class Ontology(BaseModel):
    """Live terms are numbered in the order of their ids, and everything else refers to them by number."""

    version: str | None
    ids: list[str]
    labels: list[str]
    synonyms: list[list[str]]
    exact_synonyms: list[list[str]]
    edges: dict[str, list[tuple[int, int]]]
    """Per predicate, its (subject, object) pairs: for is_a, (child, parent)."""
    predicates: dict[str, str]
    """Each id, name and cross-reference of a relation, with its key in `edges`."""
    replaced: dict[str, list[int]]
    """Obsolete and alternative ids, with the terms that stand for them."""
    withdrawn: dict[str, list[str]]
    """Obsolete ids that nothing replaces, with the ids to consider instead."""

    def closure(self, predicates: Sequence[str] = (IS_A,)) -> tuple[Ragged, NDArray[np.int16]]:
        """Each term's ancestors in order, itself included, and beside them their shortest distances."""
        size = len(self.ids)
        edges = np.array([edge for name in self._chosen(predicates) for edge in self.edges.get(name, [])], np.int64)
        children, parents = edges.reshape(-1, 2).T
        parents_of = Ragged.grouped(children, parents, size)
        # A (term, ancestor) pair is one number. Breadth first, so that cycles end and distances are shortest.
        frontier = np.arange(size) * (size + 1)
        levels, seen = [], frontier
        while len(frontier):
            levels.append(frontier)
            above = parents_of.take(frontier % size)
            reached = np.unique((frontier // size)[above.owners()] * size + above.values)
            frontier = reached[find(seen, reached) < 0]
            seen = np.sort(np.concatenate([seen, frontier]), kind="stable")
        distances = np.empty(len(seen), np.int16)
        for distance, level in enumerate(levels):
            distances[find(seen, level)] = distance
        return Ragged.grouped(seen // size, (seen % size).astype(np.int32), size), distances

    def _chosen(self, spellings: Sequence[str]) -> set[str]:
        names = [predicate_name(spelling) for spelling in spellings]
        if ANY in names:
            return set(self.edges)
        for name in names:
            if name not in self.predicates and name not in _SPELLINGS:
                known = ", ".join(sorted({*self.edges, ANY}))
                raise InvalidRequestError(f"The ontology has no predicate {name!r}. Choose from: {known}.")
        return {self.predicates.get(name, name) for name in names}
