"""The concepts that a snapshot knows, with their whole hierarchy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from likemine.api.common import Concept
from likemine.arrays import Bools, Ints, Ragged, find
from likemine.dimensions import RollUp
from likemine.snapshot.columns import Columns
from likemine.snapshot.texts import Texts

ROLL_UP_LEVELS = 3


@dataclass(frozen=True)
class Vocabulary:
    """Every array has one entry per concept, and an "entry" is a position in them."""

    ids: NDArray[np.int64]  # Ascending. An ontology's terms are numbered from 0 in the order of their keys.
    names: Texts  # Empty for a concept that is nameless or not in use.
    ancestors: Ragged  # Entries (int32) at any distance, the concept itself included.
    distances: NDArray[np.uint8]  # Beside `ancestors.values`.
    is_ingredient: Bools
    keys: Texts | None = None  # An ontology's own ids, such as HP:0001250.

    @classmethod
    def read(cls, columns: Columns) -> "Vocabulary":
        return cls(
            columns.array("vocabulary.ids"),
            columns.texts("vocabulary.names"),
            columns.ragged("vocabulary.ancestors"),
            columns.array("vocabulary.distances"),
            columns.array("vocabulary.is_ingredient"),
            columns.texts("vocabulary.keys") if "vocabulary.keys" in columns else None,
        )

    def roll_up(self, entries: Ints, rule: RollUp) -> Ragged:
        """For each entry, the entries that it stands for."""
        offsets, positions = self.ancestors.locate(entries)
        ancestors = Ragged(offsets, self.ancestors.values[positions])
        owners = ancestors.owners()
        itself = ancestors.values == entries[owners]
        match rule:
            case RollUp.NONE:
                return ancestors.keep(itself)
            case RollUp.THREE_LEVELS:
                return ancestors.keep(self.distances[positions] <= ROLL_UP_LEVELS)
            case RollUp.INGREDIENTS:
                ingredients = self.is_ingredient[ancestors.values]
                has_none = np.bincount(owners[ingredients], minlength=len(entries)) == 0
                return ancestors.keep(ingredients | (itself & has_none[owners]))
            case RollUp.CLOSURE:
                return ancestors

    def named(self, ids: ArrayLike) -> list[tuple[int | str, str]]:
        """Concepts as users see them: an id and a name. One without a name shows its id."""
        entries = find(self.ids, ids)
        keys: Sequence[int | str] = np.asarray(ids).tolist() if self.keys is None else self.keys.take(entries)
        names = iter(self.names.take(entries[entries >= 0]))
        is_known = (entries >= 0).tolist()
        return [(key, (next(names) if known else "") or str(key)) for key, known in zip(keys, is_known, strict=True)]

    def concepts(self, ids: ArrayLike) -> list[Concept]:
        return [Concept(concept_id=key, name=name) for key, name in self.named(ids)]
