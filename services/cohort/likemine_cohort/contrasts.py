"""Two groups of one snapshot, side by side: how many have each feature, and how far apart that puts them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from likemine.api.profiles import Mean
from likemine.arrays import Bools, Floats, Ints
from likemine.snapshot.sets import TermSets
from likemine.unions import count_holders


@dataclass(frozen=True)
class Contrast:
    rows: Ints
    reference: Ints
    is_everybody: bool  # The reference is the whole snapshot, which has counted its own features.

    def shares(self, count: int, reference_count: int) -> dict[str, Any]:
        """The fields of a `Share`."""
        smd = float(self.differences(np.array(count), np.array(reference_count)))
        return {
            "persons": count,
            "share": count / len(self.rows),
            "reference_persons": reference_count,
            "reference_share": reference_count / len(self.reference),
            "smd": smd if np.isfinite(smd) else None,
        }

    def share_with(self, has: Bools) -> dict[str, Any]:
        return self.shares(int(has[self.rows].sum()), int(has[self.reference].sum()))

    def differences(self, counts: Ints, reference_counts: Ints) -> Floats:
        """Infinite where all of one side have the feature and none of the other."""
        ours, theirs = counts / len(self.rows), reference_counts / len(self.reference)
        with np.errstate(divide="ignore", invalid="ignore"):
            smd: Floats = (ours - theirs) / np.sqrt((ours * (1 - ours) + theirs * (1 - theirs)) / 2)
        return smd

    def holders(self, sets: TermSets) -> tuple[Ints, Ints]:
        def count(rows: Ints) -> Ints:
            return count_holders(sets.recorded.take(rows), sets.roll_up)[: len(sets.holders)]

        return count(self.rows), sets.holders if self.is_everybody else count(self.reference)


@dataclass(frozen=True)
class Spread:
    persons: int
    mean: float | None
    sd: float | None

    @classmethod
    def of(cls, values: Floats | Ints, persons: int | None = None) -> "Spread":
        mean = float(values.mean()) if len(values) else None
        return cls(persons or len(values), mean, float(values.std(ddof=1)) if len(values) > 1 else None)

    def against(self, reference: "Spread") -> Mean:
        smd = None
        if self.mean is not None and reference.mean is not None and self.sd is not None and reference.sd is not None:
            pooled = ((self.sd**2 + reference.sd**2) / 2) ** 0.5
            smd = (self.mean - reference.mean) / pooled if pooled else None
        theirs = {f"reference_{name}": value for name, value in vars(reference).items()}
        return Mean(**vars(self), **theirs, smd=smd)
