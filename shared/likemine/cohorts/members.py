"""A cohort's members, and the form in which the app database keeps them."""

import io
from collections.abc import Iterable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from likemine.array_files import read_arrays
from likemine.arrays import Bools, Floats, Ints, find
from likemine.db.tables import cohorts
from likemine.errors import ConflictError, NotFoundError
from likemine.snapshot import Snapshot
from likemine.snapshot.timeline import Days, SourceCohorts
from likemine.work.references import CohortReference

FORMAT_VERSION = 1


class Members(NamedTuple):
    """Columns with one entry per person. They are stored as an .npz file, under these names and beside `format`.

    A snapshot can be computed again but a cohort cannot, so every later release must go on reading format 1.
    """

    person_id: NDArray[Any]  # int64 for an OMOP source, else text.
    start_day: Days  # From 1970-01-01, or NO_DATE.
    end_day: Days
    score: NDArray[np.float64]  # NaN unless a search brought the member in.
    version: NDArray[np.int32]  # Of the cohort when the member joined. Nobody leaves, so every version can be read.

    @classmethod
    def of(cls, person_ids: NDArray[Any], starts: Ints, ends: Ints, scores: Floats | None = None) -> "Members":
        scores = np.full(len(person_ids), np.nan) if scores is None else scores
        first = np.ones(len(person_ids), np.int32)
        return cls(person_ids, starts.astype(np.int32), ends.astype(np.int32), scores.astype(np.float64), first)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Members":
        columns = read_arrays(io.BytesIO(stored))
        if columns["format"] > FORMAT_VERSION:
            raise ConflictError("A newer Likemine stored this cohort. Upgrade this installation too.")
        return cls(*(columns[name] for name in cls._fields))

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, format=FORMAT_VERSION, allow_pickle=False, **self._asdict())
        return file.getvalue()

    @property
    def size(self) -> int:
        return len(self.person_id)

    def take(self, chosen: Ints | Bools | slice) -> "Members":
        return Members(*(cast(Any, column)[chosen] for column in self))

    def plus(self, others: "Members") -> "Members":
        columns: Iterable[tuple[Any, Any]] = zip(self, others, strict=True)
        return Members(*(np.append(mine, theirs) for mine, theirs in columns))

    def best_first(self) -> "Members":
        return self.take(np.lexsort((self.person_id, -self.score)))


class Found(NamedTuple):
    rows: NDArray[np.int64]  # Ascending rows of the snapshot.
    absent: int  # Members who are not in it.


def members_in(connection: Connection, snapshot: Snapshot, cohort: CohortReference) -> Found:
    # Ids are found several times faster in order.
    rows = rows_of(snapshot, np.sort(members_of(connection, snapshot, cohort).person_id))
    return Found(np.sort(rows[rows >= 0]), int(np.count_nonzero(rows < 0)))


def members_of(connection: Connection, snapshot: Snapshot, cohort: CohortReference) -> Members:
    """Best score first, then by id. A cohort of the source's own is read from the snapshot."""
    if cohort.stored:
        return stored_members(connection, cohort)
    own = own_cohorts(snapshot)
    if own is None or (position := int(find(own.ids, cohort.id))) < 0:
        raise NotFoundError(
            f"There is no cohort {cohort.id}. If the source's cohort table has gained it since the last compute, "
            "compute again or copy it with `likemine cohort import`."
        )
    entries = slice(*own.rows.offsets[position : position + 2])
    return Members.of(snapshot.person_ids[own.rows.values[entries]], own.starts[entries], own.ends[entries])


def stored_members(connection: Connection, cohort: CohortReference) -> Members:
    stored = connection.scalar(select(cohorts.c.members).where(cohorts.c.id == cohort.id))
    if stored is None:
        raise NotFoundError(f"The cohort {cohort.id} has been deleted.")
    members = Members.from_bytes(stored)
    return members.take(members.version <= cohort.version)


def own_cohorts(snapshot: Snapshot) -> SourceCohorts | None:
    return snapshot.timeline.cohorts if "cohorts.ids" in snapshot.columns else None


def ids_at(snapshot: Snapshot, rows: Ints) -> NDArray[Any]:
    return snapshot.person_ids[rows] if snapshot.summary.kind == "omop" else np.array(snapshot.ids_of(rows), np.str_)


def rows_of(snapshot: Snapshot, person_ids: NDArray[Any] | list[str]) -> NDArray[np.int64]:
    """Each person's row, or -1."""
    if snapshot.summary.kind != "omop":
        return np.array([snapshot.row_of(person_id) for person_id in person_ids], np.int64)
    if isinstance(person_ids, list):
        numbers = [_as_number(person_id) for person_id in person_ids]
        rows = find(snapshot.person_ids, [number or 0 for number in numbers])
        return np.where([number is None for number in numbers], -1, rows)
    return find(snapshot.person_ids, person_ids)


def _as_number(text: str) -> int | None:
    digits = text.removeprefix("-")
    return int(text) if digits.isascii() and digits.isdigit() and -(2**63) <= int(text) < 2**63 else None
