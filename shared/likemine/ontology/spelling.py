"""From terms as people write them to an ontology's live terms."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from likemine.errors import InvalidRequestError
from likemine.ontology.model import Ontology

_ID = re.compile(r"\b([A-Za-z]+)(?:_|: ?)([A-Za-z]?\d+)\b")
_NOTES_IN_AN_ERROR = 10


class Resolved(NamedTuple):
    """Distinct live terms in the order given, and a note on each spelling that was mapped or left out."""

    terms: list[int]
    notes: list[str]

    @classmethod
    def joined(cls, parts: Iterable["Resolved"]) -> "Resolved":
        terms: dict[int, None] = {}
        notes: dict[str, None] = {}
        for part in parts:
            terms |= dict.fromkeys(part.terms)
            notes |= dict.fromkeys(part.notes)
        return cls(list(terms), list(notes))

    def required(self) -> "Resolved":
        if not self.terms:
            raise InvalidRequestError(" ".join(["No usable term remains.", *self.notes[:_NOTES_IN_AN_ERROR]]))
        return self


def ids_in(text: str) -> list[str]:
    """
    >>> ids_in("http://purl.obolibrary.org/obo/HP_0001250"), ids_in("hp:0001250 - Seizure")
    (['HP:0001250'], ['HP:0001250'])
    """
    return [f"{prefix}:{number}".upper() for prefix, number in _ID.findall(text)]


class TermResolver:
    """Finds terms by id in any spelling, by obsolete or alternative id, by label, or by exact synonym."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._by_id = {term_id: term for term, term_id in enumerate(ontology.ids)}
        self._ids = {known.upper(): known for known in (*ontology.withdrawn, *ontology.replaced, *ontology.ids)}

    def resolve(self, spellings: Iterable[str]) -> Resolved:
        return Resolved.joined(self.resolve_one(spelling) for spelling in spellings if spelling.strip())

    def resolve_one(self, spelling: str) -> Resolved:
        """One text may hold several ids, as a spreadsheet's cell often does."""
        text = " ".join(spelling.split())
        if text in self._by_id:
            return Resolved([self._by_id[text]], [])
        if text.upper() in self._ids:
            return self._from_id(text.upper())
        if terms := self._by_label.get(text.casefold()):
            return self._from_name(text, terms, [])
        if terms := self._by_synonym.get(text.casefold()):
            return self._from_name(text, terms, [f"{text!r} was read as {self._describe(terms)}."])
        if ids := ids_in(text):
            return Resolved.joined(map(self._from_id, ids))
        if (first := re.split("[ ,;]", text.upper())[0].strip('"')) in self._ids:
            return self._from_id(first)
        return Resolved([], [f"{text!r} is no id, label or exact synonym in the ontology, and was left out."])

    def _from_id(self, folded: str) -> Resolved:
        ontology, term_id = self._ontology, self._ids.get(folded)
        if term_id is None:
            release = f" (release {ontology.version})" if ontology.version else ""
            return Resolved([], [f"{folded} is not in the ontology{release} and was left out."])
        if term_id in self._by_id:
            return Resolved([self._by_id[term_id]], [])
        if terms := ontology.replaced.get(term_id):
            return Resolved(terms, [f"{term_id} is an obsolete or alternative id, mapped to {self._describe(terms)}."])
        advice = f" Consider {' or '.join(others)}." if (others := ontology.withdrawn[term_id]) else ""
        return Resolved([], [f"{term_id} is obsolete with no replacement and was left out.{advice}"])

    def _from_name(self, text: str, terms: list[int], notes: list[str]) -> Resolved:
        if len(terms) > 1:
            return Resolved([], [f"{text!r} names both {self._describe(terms)}, and was left out. Give an id."])
        return Resolved(terms, notes)

    def _describe(self, terms: list[int]) -> str:
        return " and ".join(f"{self._ontology.ids[term]} ({self._ontology.labels[term]})" for term in terms)

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        return _by_name([label] for label in self._ontology.labels)

    @cached_property
    def _by_synonym(self) -> dict[str, list[int]]:
        return _by_name(self._ontology.exact_synonyms)


def _by_name(names_of_terms: Iterable[list[str]]) -> dict[str, list[int]]:
    terms = defaultdict(list)
    for term, names in enumerate(names_of_terms):
        for name in {" ".join(name.split()).casefold() for name in names}:
            terms[name].append(term)
    return dict(terms)
