"""Who is in a cohort, whether Likemine stores it or the source's own cohort table does."""

import io
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from likemine.arrays import find
from likemine.db.tables import cohorts
from likemine.errors import NotFoundError
from likemine.work.references import CohortReference

if TYPE_CHECKING:
    from likemine.snapshot import Snapshot


class Members(NamedTuple):
    rows: NDArray[np.int64]  # Ascending rows of the snapshot.
    absent: int  # Members who are not in it.


def members_in(connection: Connection, snapshot: "Snapshot", cohort: CohortReference) -> Members:
    if cohort.digest is None:
        own = snapshot.timeline.cohorts if "cohorts.ids" in snapshot.columns else None
        position = -1 if own is None else int(find(own.ids, cohort.id))
        if own is None or position < 0:
            raise NotFoundError(f"The source had no cohort {cohort.id} when it was last computed.")
        return Members(own.rows.row(position).astype(np.int64), 0)
    stored = connection.scalar(select(cohorts.c.members).where(cohorts.c.id == cohort.id))
    if stored is None:
        raise NotFoundError(f"The cohort {cohort.id} has been deleted.")
    rows = find(snapshot.person_ids, np.load(io.BytesIO(stored))["person_id"])
    return Members(np.sort(rows[rows >= 0]), int(np.count_nonzero(rows < 0)))
