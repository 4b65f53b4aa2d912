"""Diseases, genes or patients with their terms, as every phenotype reader gives them."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from likemine.api.search import Profile
from likemine.api.sources import Finding
from likemine.ontology.model import Ontology
from likemine.ontology.spelling import TermResolver

_EXAMPLES = 20
_MESSAGES = {
    "mapped_term": "Obsolete ids, alternative ids and synonyms were mapped to current terms.",
    "unknown_term": "Terms that are not in the ontology, or are obsolete with no replacement, were left out.",
    "incomplete_row": "Rows without an entity or a term were left out.",
    "other_aspect": "Rows on inheritance, clinical course, modifiers or history are not phenotypes and were left out.",
    "absent_term": "Terms stated to be absent (NOT, excluded, or a frequency of 0) are not part of a profile.",
    "impossible_frequency": "Counts with more cases affected than examined were read as an unstated frequency.",
    "similar_ids": "Ids that differ only in letter case were kept as different entities.",
    "no_terms": "Entities that have no usable term were left out.",
    "no_phenotypes": "Some patients have no usable observed term.",
}


@dataclass(frozen=True, slots=True)
class Frequency:
    """How often a term is present. `examined` is 0 unless the share is a count of cases."""

    share: float = math.nan
    examined: int = 0

    @classmethod
    def pooled(cls, statements: list["Frequency"]) -> "Frequency":
        """Counts are added up. Otherwise the highest share stands, and any sign of presence outweighs absence."""
        if len(statements) == 1:
            return statements[0]
        examined = sum(statement.examined for statement in statements)
        if affected := sum(statement.share * statement.examined for statement in statements if statement.examined):
            return cls(affected / examined, examined)
        if shares := [statement.share for statement in statements if statement.share > 0]:
            return cls(max(shares))
        return cls(0, examined) if all(statement.share == 0 for statement in statements) else UNSTATED


UNSTATED = Frequency()
ABSENT = Frequency(0)


@dataclass
class Entity:
    label: str = ""
    patient: Profile | None = None
    statements: dict[int, list[Frequency]] = field(default_factory=dict)

    def terms(self) -> tuple[dict[int, Frequency], dict[int, Frequency]]:
        """Those present and those absent, each ascending."""
        present: dict[int, Frequency] = {}
        absent: dict[int, Frequency] = {}
        for term in sorted(self.statements):
            frequency = Frequency.pooled(self.statements[term])
            (absent if frequency.share == 0 else present)[term] = frequency
        return present, absent


class Annotations:
    """Gathers entities by key, and counts whatever is dropped or doubtful."""

    def __init__(self, ontology: Ontology, table: str) -> None:
        self.entities: dict[str, Entity] = {}
        self._table = table
        self._resolve = cache(TermResolver(ontology).resolve_one)
        self._findings: dict[str, Finding] = {}

    def entity(self, key: str) -> Entity:
        key = unicodedata.normalize("NFC", key)
        return self.entities.get(key) or self.entities.setdefault(key, Entity())

    def annotate(self, entity: Entity, spelling: str, frequency: Frequency) -> None:
        terms, notes = self._resolve(spelling)
        for term in terms:
            entity.statements.setdefault(term, []).append(frequency)
        if notes:
            self.note("mapped_term" if terms else "unknown_term", notes)
        if terms and frequency.share == 0:
            self.note("absent_term")

    def note(self, code: str, examples: Iterable[str] = ()) -> None:
        if code not in self._findings:
            self._findings[code] = Finding(table=self._table, code=code, message=_MESSAGES[code], count=0)
        finding = self._findings[code]
        finding.count = (finding.count or 0) + 1
        for example in examples:
            if len(finding.examples) < _EXAMPLES and example not in finding.examples:
                finding.examples.append(example)

    @property
    def findings(self) -> list[Finding]:
        return [self._findings[code] for code in _MESSAGES if code in self._findings]
