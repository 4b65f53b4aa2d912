"""A snapshot's vectors. They live in a folder inside the snapshot's own, named for the model that made them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

import faiss
import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from likemine.arrays import Floats, Ints, find
from likemine.errors import DamagedSnapshotError
from likemine.snapshot import Snapshot
from likemine.snapshot.columns import Columns
from likemine.snapshot.snapshot import OPEN_SNAPSHOTS
from likemine.vectors.geometry import rows_of, unit
from likemine.vectors.model import HOW_TO_EMBED, MissingVectorsError, ModelCard
from likemine.vectors.space import WIDTH, Projection, slices_of

ROWS_AT_ONCE = 4096


class LayerFacts(BaseModel):
    snapshot: str
    model: ModelCard
    concepts: int
    nameless_concepts: int
    nameless_recorded: dict[str, int]  # By dimension, and without the ancestors that nobody has recorded.


def layer_name(model: ModelCard) -> str:
    return f"vectors-{model.fingerprint}"


class VectorLayer:
    def __init__(self, snapshot: Snapshot, name: str) -> None:
        self.name = name
        self.snapshot = snapshot
        with _damage_explained():
            self.columns = Columns(snapshot.columns.folder / name)
        self.facts = LayerFacts.model_validate(self.columns.facts)
        if self.facts.snapshot != snapshot.id or layer_name(self.facts.model) != name:
            raise MissingVectorsError(f"The stored vectors belong to another snapshot or model. {HOW_TO_EMBED}")
        self.slices = slices_of(snapshot.summary.kind)

    @property
    def concept_ids(self) -> NDArray[np.int64]:
        """The concepts that have a vector, ascending."""
        return self._array("concepts.ids")

    @property
    def concept_vectors(self) -> Floats:
        return self._array("concepts.vectors")

    def of_concepts(self, ids: ArrayLike) -> Floats:
        """The model's unit vector for each concept, or zeros where there is none."""
        return rows_of(self.concept_ids, self.concept_vectors, ids)

    def cosines(self, vectors: Floats, ids: ArrayLike) -> Floats:
        """[vector, concept], with 0 for a concept that has no vector."""
        rows = find(self.concept_ids, ids)
        if 4 * len(rows) <= len(self.concept_ids) or not len(self.concept_ids):
            return vectors @ self.of_concepts(ids).T
        # For many concepts, multiplying the whole table where it lies is quicker than copying part of it.
        return np.asarray((vectors @ self.concept_vectors.T).take(rows, axis=1) * (rows >= 0), np.float32)

    def projection(self, dimension: str) -> Projection:
        return Projection(*(self._array(f"{dimension}.{field}") for field in Projection._fields))

    def table(self, dimension: str) -> Floats:
        """What each feature adds to the slice, for demographics and genomics."""
        return self._array(f"{dimension}.table")

    def sum_lengths(self, dimension: str) -> Floats:
        """For each row, the length of the sum of its recorded concepts' vectors."""
        return self._array(f"{dimension}.sum_lengths")

    @property
    def codes(self) -> NDArray[np.int8]:
        """[row, WIDTH]. Times its row's `scales`, a person's vector."""
        return self._array("patients.codes")

    @property
    def scales(self) -> Floats:
        return self._array("patients.scales")

    @cached_property
    def index(self) -> faiss.Index | None:
        """A small source has none: reading every code is as quick."""
        if "patients.index" not in self.columns:
            return None
        return faiss.deserialize_index(self._array("patients.index"))

    def mean_of(self, rows: Ints) -> Floats:
        total: Floats = np.zeros(WIDTH)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            part = rows[start : start + ROWS_AT_ONCE]
            total += self.scales[part] @ self.codes[part].astype(np.float32)
        return total / len(rows)

    def weighted(self, vector: Floats, weights: Mapping[str, float]) -> Floats:
        """The query for a seed's vector: each slice scaled by its dimension's weight.

        Its product with a person's vector is their cosine over the query's slices, where a slice that the person
        lacks counts as one at right angles.
        """
        query = np.zeros(WIDTH, np.float32)
        for dimension, part in self.slices.items():
            query[part] = vector[part] * weights.get(dimension, 0)
        used = sum(query[part].any() for part in self.slices.values())
        return unit(query) / np.float32(max(used, 1) ** 0.5)

    def verify(self) -> None:
        for path in self.columns.folder.glob("*.bin"):
            self._array(path.stem)

    def _array(self, name: str) -> NDArray[Any]:
        with _damage_explained():
            return self.columns.array(name)


@contextmanager
def _damage_explained() -> Iterator[None]:
    """The snapshot itself is whole, so a search can go on without vectors."""
    try:
        yield
    except DamagedSnapshotError as error:
        raise MissingVectorsError(f"The stored vectors are damaged. {HOW_TO_EMBED}") from error


_open = lru_cache(OPEN_SNAPSHOTS)(VectorLayer)


def open_layer(snapshot: Snapshot, name: str) -> VectorLayer:
    """A layer that stays mapped between jobs, and is checked afresh if its files were touched."""
    if not _open(snapshot, name).columns.is_unchanged():
        _open.cache_clear()
    return _open(snapshot, name)
