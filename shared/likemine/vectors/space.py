"""Patient vectors: one slice for each dimension, each the normalised sum of the person's features in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from likemine.arrays import Floats, Ints, Ragged, find
from likemine.compiled import kernel
from likemine.dimensions import AGE_BUCKET_YEARS, DIMENSIONS_OF_KIND, OLDEST_AGE, SourceKind
from likemine.snapshot.features import UNKNOWN_AGE, Demographics
from likemine.vectors.geometry import unit

WIDTH = 512
SLICE_WIDTHS = {
    "demographics": 32,
    "conditions": 128,
    "measurements": 64,
    "drugs": 128,
    "procedures": 96,
    "genomics": 64,
    "phenotypes": 416,  # The room of the four OMOP event tables, which a phenotype source lacks.
}
AGE_BUCKETS = OLDEST_AGE // AGE_BUCKET_YEARS + 1


def slices_of(kind: SourceKind) -> dict[str, slice]:
    slices, start = {}, 0
    for dimension in DIMENSIONS_OF_KIND[kind]:
        slices[dimension] = slice(start, start := start + SLICE_WIDTHS[dimension])
    return slices


class Projection(NamedTuple):
    """From a model's vectors to one slice."""

    centre: Floats
    axes: Floats

    def apply(self, vectors: Floats) -> Floats:
        """A concept without a vector stays without one."""
        return np.asarray(((vectors - self.centre) @ self.axes) * vectors.any(axis=1, keepdims=True), np.float32)


class Features(NamedTuple):
    """For each person, rows of a dimension's table, and beside them how much each counts."""

    rows: Ragged
    amounts: Floats

    @classmethod
    def equal(cls, rows: Ragged) -> "Features":
        return cls(rows, np.ones(len(rows.values), np.float32))

    def sums(self, table: Floats) -> Floats:
        """For each person, the weighted sum of their rows of the table."""
        table = table.view()
        table.flags.writeable = False  # With these types fixed, the kernel is compiled once for every caller.
        offsets, rows = self.rows
        return _sums(offsets.astype(np.int64), rows.astype(np.uint32), self.amounts.astype(np.float32), table)


@dataclass(frozen=True)
class DemographicFeatures:
    """The demographics table has a row for each age bucket, then for each of these genders, then for each race."""

    genders: Ints
    races: Ints

    @classmethod
    def of(cls, groups: Demographics) -> "DemographicFeatures":
        return cls(np.setdiff1d(groups.gender, [0]), np.setdiff1d(groups.race, [0]))

    def __call__(self, age: Ints, gender: Ints, race: Ints) -> Features:
        buckets = np.where(age == UNKNOWN_AGE, -1, age // AGE_BUCKET_YEARS)
        parts = np.column_stack([buckets, find(self.genders, gender), find(self.races, race)])
        rows = parts + np.array([0, AGE_BUCKETS, AGE_BUCKETS + len(self.genders)])
        return Features.equal(Ragged.from_lengths((parts >= 0).sum(axis=1), rows[parts >= 0]))


def lab_sums(slots: Ragged, z_scores: Floats) -> Floats:
    """A test always has the same place. Only pinned tests can make a panel wider than the slice, and they wrap round.

    The last place holds the length that z-scores of 1 would give. Without it, normalising would make a slightly
    raised value the same as a far raised one.
    """
    places = SLICE_WIDTHS["measurements"] - 1
    sums = Features(Ragged(slots.offsets, slots.values % places), z_scores).sums(np.eye(places, places + 1, dtype="f4"))
    sums[:, -1] = np.sqrt(slots.lengths())
    return sums


def join(slices: Mapping[str, slice], sums: Mapping[str, Floats], persons: int) -> Floats:
    """Each slice has length 1, or is all zeros for a person who lacks the dimension.

    The whole is not scaled up to make good what is lacking: the emptiest records would then be everybody's neighbours.
    """
    vectors = np.zeros((persons, WIDTH), np.float32)
    for dimension, values in sums.items():
        vectors[:, slices[dimension]] = unit(values)
    return vectors


@kernel
def _sums(offsets: Ints, rows: Ints, amounts: Floats, table: Floats) -> Floats:
    sums = np.zeros((len(offsets) - 1, table.shape[1]), np.float32)
    for person in range(len(sums)):
        total = sums[person]
        for position in range(offsets[person], offsets[person + 1]):
            feature, amount = table[rows[position]], amounts[position]
            for column in range(len(total)):
                total[column] += amount * feature[column]
    return sums
