"""The same search as plain SciPy and NumPy would do it: a sparse product for each set, and every score computed."""

import numpy as np
from scipy import sparse

from likemine.arrays import Floats, Ints
from likemine.dimensions import AGE_BUCKET_YEARS
from likemine.snapshot import Snapshot
from likemine.snapshot.features import UNKNOWN_AGE
from likemine.snapshot.sets import SEGMENT, TermSets
from likemine.unions import unions


class ScipyBaseline:
    """Default weights and plain Jaccard. The matrices are built beforehand, in float32, and are not timed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.size = snapshot.size
        self.sets = [(sets, _by_term(sets)) for sets in (*snapshot.concept_sets.values(), snapshot.genomics)]
        slots = snapshot.labs.slots
        self.labs = np.full((len(snapshot.labs.panel), self.size), np.nan, np.float32)
        self.labs[slots.values, slots.owners()] = snapshot.labs.scale.z_scores(slots.values, snapshot.labs.values)
        groups = snapshot.demographics
        ages = groups.age[groups.group]
        self.buckets = np.where(ages == UNKNOWN_AGE, np.nan, ages // AGE_BUCKET_YEARS).astype(np.float32)
        self.genders, self.races = (part[groups.group].astype(np.int32) for part in (groups.gender, groups.race))

    def search(self, row: int, limit: int = 25) -> tuple[Ints, Floats]:
        """The best rows and their match scores."""
        parts = [self._demographics(row), self._labs(row), *(self._jaccard(*pair, row) for pair in self.sets)]
        present = [part for part in parts if part is not None]
        total = sum(present, np.zeros(self.size, np.float32)) / np.float32(max(len(present), 1))
        total[row] = -1
        best = np.argpartition(total, -limit)[-limit:]
        best = best[np.argsort(-total[best])]
        return best, total[best]

    def _jaccard(self, sets: TermSets, matrix: sparse.csc_array, row: int) -> Floats | None:
        terms = unions(sets.recorded.take([row]), sets.roll_up).values
        if not len(terms):
            return None
        shared = matrix[:, terms] @ np.ones(len(terms), np.float32)
        return shared / (sets.sizes + np.float32(len(terms)) - shared)

    def _labs(self, row: int) -> Floats | None:
        slots = np.flatnonzero(~np.isnan(self.labs[:, row]))
        if not len(slots):
            return None
        squares, counts = np.zeros((2, self.size), np.float32)
        for slot in slots:
            gaps = self.labs[slot] - self.labs[slot, row]
            gaps *= gaps
            counts += gaps >= 0
            squares += np.fmax(gaps, 0, out=gaps)
        return counts / np.float32(len(slots)) / (1 + np.sqrt(squares / np.maximum(counts, 1)))

    def _demographics(self, row: int) -> Floats | None:
        total, weights = np.zeros(self.size, np.float32), 0.0
        if not np.isnan(self.buckets[row]):
            total += 0.4 * np.fmax(1 - np.abs(self.buckets - self.buckets[row]) / 4, 0)
            weights += 0.4
        for weight, column in ((0.4, self.genders), (0.2, self.races)):
            if column[row]:
                total += np.float32(weight) * (column == column[row])
                weights += weight
        return total / np.float32(weights) if weights else None


def _by_term(sets: TermSets) -> sparse.csc_array:
    blocks = []
    for start in range(0, sets.recorded.size, SEGMENT):
        offsets, terms = unions(sets.recorded.between(start, min(start + SEGMENT, sets.recorded.size)), sets.roll_up)
        columns = (np.ones(len(terms), np.float32), terms.copy(), offsets.astype(np.int32))
        blocks.append(sparse.csr_array(columns, shape=(len(offsets) - 1, len(sets.holders))))
    return sparse.vstack(blocks, format="csr").tocsc()
