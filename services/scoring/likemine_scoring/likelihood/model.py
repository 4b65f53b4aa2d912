"""What each disease of a catalogue would make somebody report. docs/evaluation.md gives the formulas."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from likemine.arrays import Floats, Ints, Ragged
from likemine.dimensions import PHENOTYPES
from likemine.snapshot import Snapshot
from likemine.snapshot.snapshot import OPEN_SNAPSHOTS

UNSTATED_FREQUENCY = 0.7
FREQUENCY_POWER = 0.75  # Below 1, since a rare sign is reported more often than it occurs.
VAGUENESS = 0.5  # A term's parent is reported in its place this often, relative to the term itself.
UNKNOWN_WEIGHT = 3.0  # Signs that the catalogue omits. Without it, a disease of one term explains that too well.
BACKGROUND_FLOOR = 15.0
NOISE = 0.05
STRAY = 0.03  # The share of reports that name some other term below one of the disease's ancestors.
BROADEST_ANCESTOR = 0.5  # One that covers more of the background than this relates nothing.


class Sparse(NamedTuple):
    """A sparse matrix for kernels: line `i` has `values` at `columns`, from `offsets[i]` to `offsets[i + 1]`."""

    offsets: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: "csr_array[np.float64]") -> "Sparse":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)


class Model(NamedTuple):
    """Terms are vocabulary entries, and diseases are rows."""

    told_as: Sparse  # [term, ancestor]: the chance that the term is reported as that ancestor.
    weights: Sparse  # [row, term]: the term's share of the disease's reports.
    reports: Sparse  # [term, row]: the chance that a report about the disease names the term.
    frequencies: Sparse  # [term, row]: the share of cases that have the term, with the terms stated to be absent.
    below: Ragged  # For each term, itself and its descendants.
    exact_factor: Floats  # For each term: what `reports` of it add to its own likelihood ratio,
    stray_factor: Floats  # and to that of each term at or below it.


@lru_cache(OPEN_SNAPSHOTS)
def model_of(snapshot: Snapshot) -> Model:
    ancestors, phenotypes = snapshot.vocabulary.ancestors, snapshot.phenotypes
    sets = snapshot.concept_sets[PHENOTYPES.key]
    present = Ragged(sets.recorded.offsets, sets.concept_ids[sets.recorded.values])
    absent = phenotypes.excluded

    def matrix(lists: Ragged, values: Floats) -> "csr_array[np.float64]":
        return csr_array((values, lists.values, lists.offsets), (lists.size, ancestors.size))

    nearness = VAGUENESS ** snapshot.vocabulary.distances.astype(np.float64)
    told_as = matrix(ancestors, nearness / np.bincount(ancestors.owners(), nearness)[ancestors.owners()])

    unstated = 1.0 if snapshot.summary.kind == "phenopackets" else UNSTATED_FREQUENCY  # A patient simply has a term.
    frequency = _smoothed(np.nan_to_num(phenotypes.frequency, nan=unstated), phenotypes.examined)
    weight, rows = frequency**FREQUENCY_POWER, present.owners()
    weights = matrix(present, weight / (np.bincount(rows, weight)[rows] + UNKNOWN_WEIGHT))

    background = BACKGROUND_FLOOR + told_as.T @ np.bincount(present.values, weight, ancestors.size)
    background /= background.sum()
    covered = np.bincount(ancestors.values, background[ancestors.owners()])

    stated_terms = np.concatenate([present.values, absent.values])
    stated = [
        Ragged.grouped(stated_terms, np.concatenate(values), ancestors.size)
        for values in ([rows, absent.owners()], [frequency, _smoothed(np.float32(0), phenotypes.excluded_examined)])
    ]
    return Model(
        told_as=Sparse.of(told_as),
        weights=Sparse.of(weights),
        reports=Sparse.of((weights @ told_as).T.tocsr()),
        frequencies=Sparse(*stated[0], stated[1].values),
        below=ancestors.transposed(ancestors.size),
        exact_factor=(1 - NOISE) * (1 - STRAY) / background,
        stray_factor=np.where(covered > BROADEST_ANCESTOR, 0, (1 - NOISE) * STRAY / covered),
    )


def _smoothed(share: Floats | np.float32, examined: Ints) -> Floats:
    """One case in one is weaker evidence than twenty in twenty."""
    return np.where(examined > 0, (share * examined + 0.5) / (examined + 1), share).astype(np.float64)
