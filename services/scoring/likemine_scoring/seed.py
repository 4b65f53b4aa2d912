"""What a search looks for, in the searched snapshot's terms. A person, a cohort and a profile all become one of these.

A "share" is the part of a cohort that has something. For one patient, or a union of members, every share is 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from likemine.arrays import Floats, Ints


def _nothing() -> Ints:
    return np.empty(0, np.int64)


class DemographicSeed(NamedTuple):
    age_bucket: int | None = None
    gender: int | None = None
    race: int | None = None


class LabSeed(NamedTuple):
    slots: Ints  # Ascending.
    z_scores: Floats
    shares: Floats


@dataclass(frozen=True)
class SetSeed:
    """The features of one dimension, after roll-up."""

    terms: Ints  # Of the snapshot's sets for that dimension, ascending.
    shares: Floats
    outside: int  # Features that are no term, since nobody in the source has them or anything below them.


@dataclass(frozen=True)
class ConceptSeed(SetSeed):
    """Also keeps the concepts as they were recorded."""

    entries: Ints  # Of the snapshot's vocabulary, ascending.
    entry_shares: Floats
    unknown_ids: Ints = field(default_factory=_nothing)  # Recorded concepts that the vocabulary lacks.
    excluded: Ints = field(default_factory=_nothing)  # Entries that were looked for and found absent.
    names: Mapping[int, str] = field(default_factory=dict)  # By concept id, for a seed from another source.


@dataclass(frozen=True)
class Seed:
    """A dimension that the seed or the whole source lacks is None, or is not in `concepts`."""

    kind: Literal["person", "cohort", "profile"]
    rows: Ints = field(default_factory=_nothing)  # Whose features these are, if they are the snapshot's own.
    demographics: DemographicSeed | None = None
    concepts: dict[str, ConceptSeed] = field(default_factory=dict)
    labs: LabSeed | None = None
    genes: SetSeed | None = None
    tiers: dict[str, int] = field(default_factory=dict)  # By gene symbol.
    warnings: list[str] = field(default_factory=list)
