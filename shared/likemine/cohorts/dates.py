"""When a person is in a cohort. The dates come from their observation, never from the day of export."""

import numpy as np

from likemine.arrays import Ints, Ragged
from likemine.snapshot import Snapshot
from likemine.snapshot.timeline import NO_DATE, Days


def observed_span(snapshot: Snapshot, rows: Ints) -> tuple[Days, Days]:
    """The first and the last day on which each person was observed, or NO_DATE."""
    periods, starts, ends = _periods(snapshot, rows)
    first = np.full(len(rows), NO_DATE, np.int32)
    has_any = periods.lengths() > 0
    first[has_any] = starts[periods.offsets[:-1][has_any]]
    return first, _latest(periods, ends)


def end_of_period(snapshot: Snapshot, rows: Ints, days: Ints) -> Days:
    """The end of the observation period that holds each person's day, or NO_DATE. Of several, the latest."""
    periods, starts, ends = _periods(snapshot, rows)
    wanted = days[periods.owners()]
    return _latest(periods, np.where((starts <= wanted) & (wanted <= ends), ends, NO_DATE))


def _periods(snapshot: Snapshot, rows: Ints) -> tuple[Ragged, Days, Days]:
    if snapshot.summary.kind != "omop":
        none = np.empty(0, np.int32)
        return Ragged.from_lengths(np.zeros(len(rows)), none), none, none
    starts, ends = snapshot.timeline.periods
    periods = starts.locate(rows)
    return periods, starts.values[periods.values], ends[periods.values]


def _latest(periods: Ragged, days: Days) -> Days:
    latest = np.full(periods.size, NO_DATE, np.int32)
    np.maximum.at(latest, periods.owners(), days)
    return latest
