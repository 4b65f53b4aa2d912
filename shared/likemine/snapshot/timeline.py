"""The dates that cohorts and outcomes need. Days count from 1970-01-01. No feature depends on these columns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Ragged
from likemine.snapshot.columns import Columns
from likemine.snapshot.texts import Texts

Days = NDArray[np.int32]
NO_DATE = np.iinfo(np.int32).min


class Periods(NamedTuple):
    starts: Ragged  # For each row, the first days of its observation periods, ascending.
    ends: Days  # Beside `starts.values`.


class Events(NamedTuple):
    concepts: Ragged  # For each row, the vocabulary entries of its dated events, in no set order.
    days: Days  # Beside `concepts.values`.


class SourceCohorts(NamedTuple):
    """The source's own `cohort` table when it was computed: each known person's first entry."""

    ids: NDArray[np.int64]  # Ascending.
    names: Texts
    rows: Ragged  # For each cohort, its members, ascending.
    starts: Days  # Beside `rows.values`.
    ends: Days


@dataclass(frozen=True)
class Timeline:
    columns: Columns

    @property
    def as_of(self) -> Days:
        """For each row, its as-of date or NO_DATE. In an anchored feature set this is the index date."""
        return self.columns.array("timeline.as_of")

    @property
    def death(self) -> Days:
        return self.columns.array("timeline.death")

    @property
    def periods(self) -> Periods:
        return Periods(self.columns.ragged("timeline.periods.starts"), self.columns.array("timeline.periods.ends"))

    def events(self, dimension: str) -> Events:
        """The whole record, even after an index date: each distinct (concept, day); of a condition, the first."""
        name = f"timeline.{dimension}"
        return Events(self.columns.ragged(f"{name}.concepts"), self.columns.array(f"{name}.days"))

    @property
    def cohorts(self) -> SourceCohorts:
        return SourceCohorts(
            self.columns.array("cohorts.ids"),
            self.columns.texts("cohorts.names"),
            self.columns.ragged("cohorts.rows"),
            self.columns.array("cohorts.starts"),
            self.columns.array("cohorts.ends"),
        )
