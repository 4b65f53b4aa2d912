"""The dimensions that are not concept sets."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from likemine.api.sources import LabStatistics
from likemine.arrays import Floats, Ints, Ragged
from likemine.significance import PATHOGENIC
from likemine.snapshot.columns import Columns
from likemine.snapshot.sets import TermSets
from likemine.snapshot.texts import Texts

UNKNOWN_AGE = -1
MISSING_VALUE = 9999999  # What some sites record for a lab value that they lack.
OUTLIER_IQRS = 20  # A value this far from the median is left out of the mean and SD.
Z_LIMIT = 5.0
Z_STEPS = 25  # Steps per unit of z in the coarse lab columns: ±5 fits a signed byte.
NO_LAB = -128
TIERS = PATHOGENIC


class Demographics(NamedTuple):
    """Few combinations exist, so each row points to its group, and the other arrays have one entry per group."""

    group: NDArray[np.int32]
    age: NDArray[np.int64]  # Years, or UNKNOWN_AGE.
    gender: NDArray[np.int64]  # A concept id; 0 is unknown.
    race: NDArray[np.int64]

    def of(self, row: int) -> tuple[int, int, int]:
        group = self.group[row]
        return int(self.age[group]), int(self.gender[group]), int(self.race[group])


@dataclass(frozen=True)
class Labs:
    """A "slot" is a test's position in the panel."""

    columns: Columns
    panel: list[LabStatistics]

    @cached_property
    def slots(self) -> Ragged:
        """For each row, the slots in which it has a value, ascending."""
        return self.columns.ragged("measurements.slots")

    @property
    def values(self) -> NDArray[np.float64]:
        """The latest raw values, beside `slots.values`."""
        return self.columns.array("measurements.values")

    @property
    def coarse(self) -> NDArray[np.int8]:
        """[segment, slot, person]: z × Z_STEPS, rounded, or NO_LAB. Enough to bound everybody's score quickly."""
        return self.columns.array("measurements.coarse")

    @cached_property
    def scale(self) -> "LabScale":
        return LabScale.of(self.panel)

    def of(self, row: int) -> dict[int, float]:
        """One row's raw values, by slot."""
        start, stop = self.slots.offsets[row : row + 2]
        return dict(zip(self.slots.row(row).tolist(), self.values[start:stop].tolist(), strict=True))


class LabScale(NamedTuple):
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, panel: list[LabStatistics]) -> "LabScale":
        return cls(np.array([test.mean for test in panel]), np.array([test.sd for test in panel]))

    def z_scores(self, slots: Ints, values: Floats) -> Floats:
        with np.errstate(over="ignore"):  # An absurd value overflows to infinity, which clips like any outlier.
            return np.clip((values - self.means[slots]) / self.deviations[slots], -Z_LIMIT, Z_LIMIT)


class Genomics(TermSets):
    """A gene at tier t is recorded as term `gene * TIERS + t - 1`, and rolls up to its t lowest terms.

    The Jaccard index of two such sets is then Σ min(tier) / Σ max(tier), so genes need no scorer of their own.
    """

    @cached_property
    def symbols(self) -> Texts:
        """Upper-case gene symbols, sorted; a "gene" is a position here."""
        return self._columns.texts("genomics.symbols")

    @cached_property
    def change_names(self) -> Texts:
        """Protein changes, sorted, each as `GENE p.V600E`."""
        return self._columns.texts("genomics.change_names")

    @cached_property
    def changes(self) -> Ragged:
        """For each row, its positions in `change_names`."""
        return self._columns.ragged("genomics.changes")

    def genes_of(self, rows: Ints) -> Ragged:
        offsets, terms = self.recorded.take(rows)
        return Ragged(offsets, terms // TIERS)

    def tiers_of(self, row: int) -> dict[str, int]:
        return {self.symbols[term // TIERS]: term % TIERS + 1 for term in self.recorded.row(row).tolist()}

    def changes_of(self, row: int, symbol: str) -> list[str]:
        names = self.change_names.take(self.changes.row(row))
        return [name.removeprefix(f"{symbol} ") for name in names if name.startswith(f"{symbol} ")]
