"""Keeps a cohort's rows in the source's table, and tells them from anybody else's.

A row is ours if it is exactly a member with that member's dates. So writing again, after a crash or an expansion, adds
only what is missing, and an id that another tool has taken over is recognised.
"""

import numpy as np
import pyarrow as pa

from likemine.arrays import Bools, find
from likemine.cohorts.downloads import as_dates
from likemine.cohorts.members import Members
from likemine.errors import ConflictError
from likemine.snapshot.timeline import NO_DATE
from likemine.tabular.dates import Moments
from likemine.tabular.numbers import Ids
from likemine.tabular.spellings import BadValueError
from likemine_cohort.results_schema import COLUMNS, Connected


class ForeignRowsError(ConflictError):
    def __init__(self, cohort_id: int) -> None:
        super().__init__(
            f"The source's cohort table has rows under the id {cohort_id} that Likemine did not write, "
            "so it was left as it is."
        )


def writable(members: Members) -> Members:
    """The table requires both dates."""
    dated = members.take((members.start_day != NO_DATE) & (members.end_day != NO_DATE))
    return dated.take(np.argsort(dated.person_id))


def ids_in_use(results: Connected, lowest: int) -> set[int]:
    found = results.select(f"SELECT DISTINCT {COLUMNS[0]} FROM {results.table} WHERE {COLUMNS[0]} >= {lowest:d}")
    return {int(row[0]) for row in found}


def write(results: Connected, cohort_id: int, members: Members) -> None:
    members = writable(members)
    missing = members.take(~_written(results, cohort_id, members))
    if missing.size:
        ids = np.full(missing.size, cohort_id)
        columns = [ids, missing.person_id, as_dates(missing.start_day), as_dates(missing.end_day)]
        results.insert(pa.table(columns, names=COLUMNS))


def erase(results: Connected, cohort_id: int, members: Members) -> None:
    ours = int(np.count_nonzero(_written(results, cohort_id, writable(members))))
    if results.change(f"DELETE FROM {results.table} WHERE {COLUMNS[0]} = {cohort_id:d}") != ours:
        raise ForeignRowsError(cohort_id)  # Somebody wrote in between. Leaving the transaction undoes the delete.


def _written(results: Connected, cohort_id: int, members: Members) -> Bools:
    """Which members the table holds, provided that it holds nothing else under the id."""
    written = np.zeros(members.size, bool)
    rows = results.select(f"SELECT {', '.join(COLUMNS[1:])} FROM {results.table} WHERE {COLUMNS[0]} = {cohort_id:d}")
    if not rows:
        return written
    try:
        subjects, *dates = (pa.array(column) for column in zip(*rows, strict=True))
        places = find(members.person_id, Ids()(subjects).to_numpy())
        starts, ends = (Moments(with_time=False)(column).cast(pa.int32()).to_numpy() for column in dates)
    except (BadValueError, pa.ArrowException):
        raise ForeignRowsError(cohort_id) from None  # We write no nulls, and nothing unreadable.
    if (places < 0).any() or (members.start_day[places] != starts).any() or (members.end_day[places] != ends).any():
        raise ForeignRowsError(cohort_id)
    written[places] = True
    if np.count_nonzero(written) < len(rows):
        raise ForeignRowsError(cohort_id)
    return written
