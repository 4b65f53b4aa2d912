"""A snapshot as its readers see it."""

import re
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from likemine.api.sources import SnapshotSummary
from likemine.arrays import Bools, Ints, find
from likemine.dimensions import CONCEPT_SETS
from likemine.snapshot.columns import Columns
from likemine.snapshot.features import Demographics, Genomics, Labs
from likemine.snapshot.ontology import Phenotypes
from likemine.snapshot.sets import ConceptSets
from likemine.snapshot.timeline import Timeline
from likemine.snapshot.vocabulary import Vocabulary

OPEN_SNAPSHOTS = 8


class Snapshot:
    """Rows are in ascending order of person id, so the lower row wins a tie."""

    def __init__(self, folder: Path) -> None:
        self.id = folder.name
        self.columns = Columns(folder)
        self.summary = SnapshotSummary.model_validate(self.columns.facts)
        self.size = self.summary.persons
        self.concept_sets = {key: ConceptSets(self.columns, key) for key in CONCEPT_SETS if self.has(key)}
        self.labs = Labs(self.columns, self.summary.lab_statistics)
        self.genomics = Genomics(self.columns, "genomics")
        self.phenotypes = Phenotypes(self.columns)
        self.timeline = Timeline(self.columns)

    def has(self, dimension: str) -> bool:
        """Whether anybody has the dimension. If not, its columns may be absent."""
        return self.summary.coverage.get(dimension, 0) > 0

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.read(self.columns)

    @cached_property
    def demographics(self) -> Demographics:
        return Demographics(*(self.columns.array(f"demographics.{field}") for field in Demographics._fields))

    @property
    def person_ids(self) -> NDArray[np.int64]:
        """An OMOP source's ids. Other kinds have text keys; `row_of` and `ids_of` serve both."""
        return self.columns.array("person_ids")

    @cached_property
    def databases(self) -> dict[str, Bools]:
        """For each upper-case prefix of the text keys, such as OMIM, the rows that have it."""
        keys = self.columns.texts("keys").to_list() if "keys" in self.columns else []
        prefixes = np.array([key.partition(":")[0].upper() if ":" in key else "" for key in keys])
        return {prefix: prefixes == prefix for prefix in np.unique(prefixes).tolist() if prefix}

    def row_of(self, person_id: str) -> int:
        """The person's row, or -1."""
        if "keys" in self.columns:
            return self.columns.texts("keys").find(person_id)
        if not re.fullmatch(r"-?[0-9]{1,19}", person_id) or not -(2**63) <= int(person_id) < 2**63:
            return -1
        return int(find(self.person_ids, int(person_id)))

    def ids_of(self, rows: Ints) -> list[str]:
        if "keys" in self.columns:
            return self.columns.texts("keys").take(rows)
        return [str(person_id) for person_id in self.person_ids[rows].tolist()]

    def labels_of(self, rows: Ints) -> list[str | None]:
        """The names of diseases or other entities; patients have none."""
        labels = self.columns.texts("labels").take(rows) if "labels" in self.columns else [""] * len(rows)
        return [label or None for label in labels]


_open = lru_cache(OPEN_SNAPSHOTS)(Snapshot)


def open_snapshot(folder: Path) -> Snapshot:
    """A snapshot that stays mapped between jobs, and is checked afresh if its files were touched."""
    if not _open(folder).columns.is_unchanged():
        _open.cache_clear()
    return _open(folder)
