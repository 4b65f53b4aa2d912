"""Finds concepts in the dated events that a snapshot keeps."""

from collections.abc import Iterable

import numpy as np

from likemine.arrays import Bools, Ints, find
from likemine.compiled import kernel
from likemine.errors import InvalidRequestError
from likemine.snapshot import Snapshot
from likemine.snapshot.timeline import NO_DATE

NEVER = np.iinfo(np.int32).max


def at_or_below(snapshot: Snapshot, concept_ids: list[int], field: str) -> Bools:
    """For each entry of the vocabulary, whether it is one of the concepts or a descendant."""
    vocabulary = snapshot.vocabulary
    entries = find(vocabulary.ids, concept_ids)
    if (entries < 0).all():
        listed = ", ".join(map(str, concept_ids[:10]))
        raise InvalidRequestError(f"{field}: the source's vocabulary and records do not hold {listed}.")
    is_wanted = np.zeros(len(vocabulary.ids), bool)
    is_wanted[entries[entries >= 0]] = True
    offsets, ancestors = vocabulary.ancestors
    is_wanted[np.searchsorted(offsets, np.flatnonzero(is_wanted[ancestors]), side="right") - 1] = True
    return is_wanted


def first_days(
    snapshot: Snapshot, dimensions: Iterable[str], wanted: Bools, rows: Ints, since: Ints | None = None
) -> Ints:
    """For each row, the day of its first wanted event, on or after its `since`; or NEVER."""
    firsts = np.full(len(rows), NEVER, np.int64)
    since = np.full(len(rows), NO_DATE) if since is None else since.astype(np.int64)
    for dimension in dimensions:
        (offsets, entries), days = snapshot.timeline.events(dimension)
        lower_to_first(offsets, entries, days, wanted, rows.astype(np.int64), since, firsts)
    return firsts


@kernel
def lower_to_first(
    offsets: Ints, entries: Ints, days: Ints, wanted: Bools, rows: Ints, since: Ints, firsts: Ints
) -> None:
    for person, row in enumerate(rows):
        for event in range(offsets[row], offsets[row + 1]):
            if wanted[entries[event]] and since[person] <= days[event] < firsts[person]:
                firsts[person] = days[event]
