"""One set of terms per person, stored both ways round: by person, and as an index by term."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from likemine.arrays import Floats, Ints, Ragged, find
from likemine.snapshot.columns import Columns

SEGMENT = 1 << 16  # Persons per index segment: a posting fits 16 bits, and a segment's counters fit the L2 cache.
BITMAP_BYTES = SEGMENT // 8
BITMAP_WORDS = SEGMENT // 64
EMPTY_BITMAP = 0


class SetIndex(NamedTuple):
    """Who holds each term, segment by segment: a bitmap where many do, a list of persons where few do.

    Person `p` of a segment is bit `p // BITMAP_BYTES` of byte `p % BITMAP_BYTES`, so that shifting and masking whole
    words gives neighbouring persons in neighbouring bytes.
    """

    slots: NDArray[np.int32]  # [segment, term]: a row of `bitmaps`, EMPTY_BITMAP if the term has postings instead.
    bitmaps: NDArray[np.uint64]  # [slot, BITMAP_WORDS]
    starts: NDArray[np.int64]  # [segment, term] up to [segment, term + 1]: its range in `postings`.
    postings: NDArray[np.uint16]


class TermSets:
    """A "term" is a small number local to one dimension; a "row" is a person's position in the snapshot."""

    def __init__(self, columns: Columns, name: str) -> None:
        self._columns = columns
        self.name = name

    @cached_property
    def recorded(self) -> Ragged:
        """For each row, its distinct recorded terms, ascending."""
        return self._columns.ragged(f"{self.name}.recorded")

    @cached_property
    def roll_up(self) -> Ragged:
        """For each recorded term, the terms that it stands for. A row's features are the union of these."""
        return self._columns.ragged(f"{self.name}.roll_up")

    @property
    def sizes(self) -> Floats:
        """For each row, the number of its features."""
        return self._columns.array(f"{self.name}.sizes")

    @property
    def holders(self) -> Ints:
        """For each term, the number of rows that have it as a feature."""
        return self._columns.array(f"{self.name}.holders")

    @cached_property
    def features(self) -> int:
        """Of all rows together."""
        return int(self.holders.sum())

    @cached_property
    def equal_weights(self) -> Floats:
        """A 1 for each term. As a view of a single number, it takes no room in the processor's cache."""
        return np.broadcast_to(1.0, len(self.holders))

    @cached_property
    def index(self) -> SetIndex:
        return SetIndex(*(self._columns.array(f"{self.name}.index.{field}") for field in SetIndex._fields))


class ConceptSets(TermSets):
    """Its terms are the recorded concepts and all their ancestors, in the order of their ids."""

    @property
    def concept_ids(self) -> NDArray[np.int64]:
        return self._columns.array(f"{self.name}.concept_ids")

    @cached_property
    def ancestors(self) -> Ragged:
        """For each recorded term, its ancestors at any distance, itself included."""
        return self._columns.ragged(f"{self.name}.ancestors")

    @cached_property
    def recorded_below(self) -> Ragged:
        """For each term, the recorded terms at or below it."""
        return self.ancestors.transposed(len(self.concept_ids))

    @property
    def reach(self) -> Ints:
        """For each term, the number of rows with a recorded term at or below it."""
        return self._columns.array(f"{self.name}.reach")

    @cached_property
    def information(self) -> Floats:
        """For each term, its information content in this source, in bits."""
        return information_content(self.reach, self.recorded.size)

    @property
    def total_information(self) -> Floats:
        """For each row, the sum of `information` over its features, as float32."""
        return self._columns.array(f"{self.name}.total_information")

    def terms_of(self, concept_ids: ArrayLike) -> NDArray[np.int64]:
        """The term of each concept, or -1 where nobody has it or anything below it."""
        return find(self.concept_ids, concept_ids)


def information_content(reach: ArrayLike, entities: int) -> Floats:
    """-log2 of the share of entities reached. The count is floored at 1, so a child is never below its parent."""
    return np.log2(max(entities, 1) / np.maximum(np.asarray(reach, np.float64), 1))
