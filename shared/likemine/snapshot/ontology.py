"""What a phenotype source keeps beside its concept sets. An ontology's term numbers are the vocabulary's entries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Ragged
from likemine.ontology.model import Ontology
from likemine.ontology.spelling import TermResolver, ids_in
from likemine.snapshot.columns import Columns


@dataclass(frozen=True)
class Phenotypes:
    columns: Columns

    @cached_property
    def ontology(self) -> Ontology:
        return Ontology.model_validate_json(self.columns.array("ontology").tobytes())

    @cached_property
    def resolver(self) -> TermResolver:
        return TermResolver(self.ontology)

    def find_terms(self, text: str) -> list[tuple[int, str | None]]:
        """Terms with that id, or with all those words in a name, best first, each with the synonym that matched."""
        words = text.casefold().split()
        found: dict[int, str | None] = dict.fromkeys(self.resolver.resolve_one(text).terms if ids_in(text) else [])
        matches = self._names
        for word in words:
            matches = [match for match in matches if word in match[0]]
        # A whole name, then labels before synonyms, then names that begin with the text, then the shortest.
        phrase = " ".join(words)
        for _, term, synonym in sorted(
            matches, key=lambda m: (m[0] != phrase, m[2] is not None, not m[0].startswith(phrase), len(m[0]))
        ):
            found.setdefault(term, synonym)
        return list(found.items())

    @cached_property
    def _names(self) -> list[tuple[str, int, str | None]]:
        labels = [(label.casefold(), term, None) for term, label in enumerate(self.ontology.labels)]
        synonyms = enumerate(self.ontology.synonyms)
        return [*labels, *((name.casefold(), term, name) for term, names in synonyms for name in names)]

    @property
    def frequency(self) -> NDArray[np.float32]:
        """Beside the recorded terms: the stated share of cases that have the term, or NaN."""
        return self.columns.array("phenotypes.frequency")

    @property
    def examined(self) -> NDArray[np.int32]:
        """Beside the recorded terms: the number of cases behind `frequency`, or 0 if it is not a count."""
        return self.columns.array("phenotypes.examined")

    @property
    def excluded(self) -> Ragged:
        """For each row, the vocabulary entries stated to be absent, ascending. They are not features."""
        return self.columns.ragged("phenotypes.excluded")

    @property
    def excluded_examined(self) -> NDArray[np.int32]:
        """Beside `excluded.values`: the number of cases found without the term, or 0 if none is stated."""
        return self.columns.array("phenotypes.excluded_examined")
