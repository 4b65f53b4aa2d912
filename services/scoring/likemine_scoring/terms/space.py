"""Terms with a chosen hierarchy and information content."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from likemine.api.terms import InformationList, TermInformation
from likemine.arrays import Floats, Ints, Ragged
from likemine.errors import InvalidRequestError
from likemine.snapshot.sets import information_content
from likemine.unions import count_holders
from likemine_scoring.terms.lexicons import Lexicon
from likemine_scoring.terms.selection import select_terms

_MOST_NAMED = 20


class TermSpace:
    """Information content comes from the hierarchy itself, unless one of the `use_…` methods is called."""

    def __init__(self, lexicon: Lexicon, predicates: Sequence[str]) -> None:
        self.lexicon = lexicon
        self.ancestors = lexicon.ancestors(predicates)
        self.warnings: list[str] = []
        self.vectors_of: Callable[[Ints], Floats] | None = None  # Unit text vectors, for a cosine between labels.

    @cached_property
    def information(self) -> Floats:
        """For each term, in bits, or NaN if it has none."""
        return information_content(np.bincount(self.ancestors.values, minlength=self.lexicon.size), self.lexicon.size)

    def use_associations(self, terms_of_entities: Ragged) -> None:
        self.information = information_content(count_holders(terms_of_entities, self.ancestors), terms_of_entities.size)

    def use_values(self, values: Iterable[tuple[str, float]], origin: str) -> None:
        information = np.full(self.lexicon.size, np.nan)
        for spelling, bits in values:
            terms, notes = self.lexicon.resolve_one(spelling)
            if notes or math.isnan(bits):  # An obsolete id's value says nothing about the term that replaced it.
                continue
            if not 0 <= bits < math.inf:
                raise InvalidRequestError(f"{origin} gives {spelling} the value {bits}, which is below 0 or infinite.")
            for term in terms:
                if abs(information[term] - bits) > 1e-9:
                    raise InvalidRequestError(f"{origin} gives {spelling} two different values.")
                information[term] = abs(bits)  # OAK writes -0.0 for a root.
        if np.isnan(information).all():
            raise InvalidRequestError(f"{origin} gives a value for no term of the ontology.")
        self.information = information

    def select(self, words: list[str]) -> Ints:
        """The terms that the words name. What was mapped, left out or has no information content is warned of."""
        terms, notes = select_terms(self.lexicon, words)
        involved = np.unique(self.ancestors.take(terms).values)
        if missing := involved[np.isnan(self.information[involved])].tolist():
            notes.append(f"No information content is given for {self.name_some(missing)}: they count in Jaccard alone.")
        self.warnings = list(dict.fromkeys([*self.warnings, *notes]))
        return np.array(terms)

    def name_some(self, terms: list[int]) -> str:
        named = ", ".join(map(self.lexicon.id_of, terms[:_MOST_NAMED]))
        return named if len(terms) <= _MOST_NAMED else f"{named} and {len(terms) - _MOST_NAMED} more"

    def bits_of(self, term: int) -> float | None:
        return None if math.isnan(bits := float(self.information[term])) else bits

    def list_information(self, terms: Ints) -> InformationList:
        rows = zip(map(self.lexicon.id_of, terms.tolist()), self.information[terms].tolist(), strict=True)
        listed = [TermInformation(id=term_id, information_content=bits) for term_id, bits in rows]
        return InformationList(terms=listed, warnings=self.warnings)
