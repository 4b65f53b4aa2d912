"""How long each person was followed from their index date, and how that ended."""

from typing import Any, NamedTuple, cast

import numpy as np

from likemine.api.outcomes import LeftOut
from likemine.arrays import Bools, Ints
from likemine.cohorts.dates import end_of_period
from likemine.cohorts.events import at_or_below, first_days
from likemine.dimensions import CONCEPT_SETS
from likemine.snapshot import Snapshot
from likemine.snapshot.timeline import NO_DATE

_DATED = [key for key, dimension in CONCEPT_SETS.items() if dimension.table]


class FollowUp(NamedTuple):
    """One entry for each person who was alive and observed on their index date."""

    rows: Ints
    index_days: Ints
    last_days: Ints  # The last day on which anything but a death can be seen.
    durations: Ints  # Days to death, or else to censoring.
    died: Bools
    died_late: Bools

    def take(self, chosen: Bools) -> "FollowUp":
        return FollowUp(*(cast(Any, column)[chosen] for column in self))


class Sample(NamedTuple):
    """Days from the index date to the outcome, to a competing death, or else to censoring."""

    durations: Ints
    events: Bools
    competing: Bools

    def take(self, chosen: Bools) -> "Sample":
        return Sample(*(cast(Any, column)[chosen] for column in self))

    def ending_on(self, days: Ints, which: Bools | None = None) -> Ints:
        """How many end on each of the days, which must include all their durations."""
        durations = self.durations if which is None else self.durations[which]
        return np.bincount(durations, minlength=days[-1] + 1)[days]

    def at_risk(self, days: Ints) -> Ints:
        ending = np.bincount(self.durations, minlength=days[-1] + 1)
        return np.cumsum(ending[::-1])[::-1][days]


def follow(snapshot: Snapshot, rows: Ints, index_days: Ints, grace_days: int) -> tuple[FollowUp, LeftOut]:
    """Deaths are often recorded after the last contact, so one up to `grace_days` past observation still counts."""
    ends = end_of_period(snapshot, rows, index_days).astype(np.int64)
    deaths = snapshot.timeline.death[rows].astype(np.int64)
    is_dead = deaths != NO_DATE
    died_before = is_dead & (deaths < index_days)
    unobserved = (ends == NO_DATE) & ~died_before
    died = is_dead & (deaths <= ends + grace_days)
    exits = np.where(died, deaths, ends)
    everybody = FollowUp(rows, index_days, np.minimum(exits, ends), exits - index_days, died, is_dead & ~died)
    left_out = LeftOut(died_before_index=int(died_before.sum()), not_observed_at_index=int(unobserved.sum()))
    return everybody.take(~died_before & ~unobserved), left_out


def time_to_outcome(snapshot: Snapshot, followed: FollowUp, concept_ids: list[int]) -> tuple[Sample, Bools]:
    """To the first of the concepts or their descendants or, with none, to death.

    Also gives who was free of the outcome on their index date. The others' entries mean nothing.
    """
    if not concept_ids:
        return Sample(followed.durations, followed.died, np.zeros_like(followed.died)), np.ones_like(followed.died)
    days = first_days(snapshot, _DATED, at_or_below(snapshot, concept_ids, "outcome_concept_ids"), followed.rows)
    happened = days <= followed.last_days
    durations = np.where(happened, days - followed.index_days, followed.durations)
    return Sample(durations, happened, followed.died & ~happened), days > followed.index_days
