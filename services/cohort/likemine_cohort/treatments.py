"""The drugs that patients were on at their index date, and those that followed."""

from typing import NamedTuple

import numpy as np

from likemine.api.outcomes import Treatment, TreatmentAtIndex
from likemine.arrays import Bools, Ints, Ragged
from likemine.cohorts.events import at_or_below, first_days
from likemine.cohorts.follow_up import FollowUp
from likemine.compiled import kernel
from likemine.dimensions import DRUGS, RollUp
from likemine.errors import InvalidRequestError
from likemine.snapshot import Snapshot

LISTED_TREATMENTS = 25
DEFAULT_GROUPS = 3


class Courses(NamedTuple):
    """One entry for each person and each ingredient that they started on in a window."""

    ingredients: Ints  # Entries of the vocabulary.
    delays: Ints  # Days from the window's first day to the first exposure in it.
    is_new: Bools  # No exposure precedes the window.

    def commonest(self, most: int) -> Ints:
        users = np.bincount(self.ingredients)
        used = np.flatnonzero(users)
        return used[np.argsort(-users[used], kind="stable")[:most]]


def treatments_after(snapshot: Snapshot, followed: FollowUp) -> list[Treatment]:
    courses = _courses(snapshot, followed.rows, followed.index_days + 1, followed.last_days)
    commonest = courses.commonest(LISTED_TREATMENTS)
    treatments = []
    for entry, concept in zip(commonest, snapshot.vocabulary.concepts(snapshot.vocabulary.ids[commonest]), strict=True):
        users = np.flatnonzero(courses.ingredients == entry)
        treatments.append(
            Treatment(
                **concept.model_dump(),
                persons=len(users),
                share=len(users) / len(followed.rows),
                new_users=int(courses.is_new[users].sum()),
                median_days=float(np.median(courses.delays[users])) + 1,
            )
        )
    return treatments


def groups_by_treatment(snapshot: Snapshot, followed: FollowUp, rule: TreatmentAtIndex) -> list[tuple[str, Bools]]:
    """Groups that do not overlap, as the log-rank test needs."""
    first, last = followed.index_days - rule.days_before, followed.index_days + rule.days_after
    concept_ids = list(dict.fromkeys(rule.concept_ids))
    if not concept_ids:
        commonest = _courses(snapshot, followed.rows, first, last).commonest(DEFAULT_GROUPS)
        concept_ids = snapshot.vocabulary.ids[commonest].tolist()
    if not concept_ids:
        raise InvalidRequestError("treatment: nobody started a drug in this window around their index date.")
    masks = (at_or_below(snapshot, [concept_id], "treatment.concept_ids") for concept_id in concept_ids)
    treated = np.array([first_days(snapshot, [DRUGS.key], mask, followed.rows, first) <= last for mask in masks])
    drugs = treated.sum(0)
    names = [concept.name for concept in snapshot.vocabulary.concepts(concept_ids)]
    none = f"No {names[0]}" if len(names) == 1 else "None of these"
    return [*zip(names, treated & (drugs == 1), strict=True), ("More than one", drugs > 1), (none, drugs == 0)]


def _courses(snapshot: Snapshot, rows: Ints, first: Ints, last: Ints) -> Courses:
    (offsets, entries), days = snapshot.timeline.events(DRUGS.key)
    rows, size = rows.astype(np.int64), len(snapshot.vocabulary.ids)
    # A whole vocabulary has millions of concepts, so only the drugs that these persons took are rolled up.
    exposures = count_exposures(offsets, entries, rows, size)
    used = np.flatnonzero(exposures)
    of_used = snapshot.vocabulary.roll_up(used, RollUp.INGREDIENTS)
    lengths = np.zeros(size, np.int64)
    lengths[used] = of_used.lengths()
    starts, ingredients = Ragged.from_lengths(lengths, of_used.values.astype(np.int32))
    most = int(exposures @ lengths)
    window = first.astype(np.int64), last.astype(np.int64)
    return Courses(*find_courses(offsets, entries, days, starts, ingredients, rows, *window, most))


@kernel
def count_exposures(offsets: Ints, entries: Ints, rows: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    for row in rows:
        for entry in entries[offsets[row] : offsets[row + 1]]:
            counts[entry] += 1
    return counts


@kernel
def find_courses(
    offsets: Ints,
    entries: Ints,
    days: Ints,
    starts: Ints,
    ingredients: Ints,
    rows: Ints,
    first: Ints,
    last: Ints,
    most: int,
) -> tuple[Ints, Ints, Bools]:
    found, delays, is_new = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.bool_)
    course_of = np.full(len(starts), -1, np.int64)
    last_earlier_user = np.full(len(starts), -1, np.int64)
    count = 0
    for person, row in enumerate(rows):
        own_first = count
        for event in range(offsets[row], offsets[row + 1]):
            delay = days[event] - first[person]
            for place in range(starts[entries[event]], starts[entries[event] + 1]):
                ingredient = ingredients[place]
                course = course_of[ingredient]
                if delay < 0:
                    last_earlier_user[ingredient] = person
                elif course >= own_first:
                    delays[course] = min(delays[course], delay)
                elif days[event] <= last[person]:
                    course_of[ingredient] = count
                    found[count] = ingredient
                    delays[count] = delay
                    count += 1
        for course in range(own_first, count):
            is_new[course] = last_earlier_user[found[course]] != person
    return found[:count], delays[:count], is_new[:count]
