"""A seed from the snapshot's own rows: one person, or the centroid of a cohort."""

from functools import reduce
from typing import Literal

import numpy as np

from likemine.arrays import Floats, Ints, Ragged, find
from likemine.compiled import kernel
from likemine.dimensions import AGE_BUCKET_YEARS, DEMOGRAPHICS, GENOMICS, MEASUREMENTS, PHENOTYPES
from likemine.snapshot import Snapshot
from likemine.snapshot.features import TIERS, UNKNOWN_AGE, Demographics, Labs, LabScale
from likemine.snapshot.sets import ConceptSets
from likemine.unions import count_holders
from likemine_scoring.comparers.labs import fetch_results, z_score
from likemine_scoring.cores import side_by_side, spans
from likemine_scoring.seed import ConceptSeed, DemographicSeed, LabSeed, Seed
from likemine_scoring.seeds.genes import gene_seed

Centroid = Literal["mean", "union"]
MEMBERS_PER_STEP = 256  # Fewer are not worth another thread.


def seed_of_rows(snapshot: Snapshot, rows: Ints, centroid: Centroid | None = None) -> Seed:
    """Without a centroid, `rows` is one person."""
    concepts = {key: _concepts(snapshot, sets, rows, centroid) for key, sets in snapshot.concept_sets.items()}
    tiers = _highest_tiers(snapshot, rows) if snapshot.has(GENOMICS.key) else {}
    return Seed(
        kind="person" if centroid is None else "cohort",
        rows=rows,
        demographics=_demographics(snapshot.demographics, rows) if snapshot.has(DEMOGRAPHICS.key) else None,
        concepts={key: seed for key, seed in concepts.items() if len(seed.terms)},
        labs=_labs(snapshot.labs, rows, centroid) if snapshot.has(MEASUREMENTS.key) else None,
        genes=gene_seed(snapshot, tiers),
        tiers=tiers,
    )


def _shares(counts: Ints, members: int, centroid: Centroid | None) -> tuple[Ints, Floats]:
    held = np.flatnonzero(counts > 0)
    return held, counts[held] / members if centroid == "mean" else np.ones(len(held))


def _concepts(snapshot: Snapshot, sets: ConceptSets, rows: Ints, centroid: Centroid | None) -> ConceptSeed:
    def count(span: slice) -> tuple[Ints, Ints]:
        recorded = sets.recorded.take(rows[span])
        return count_holders(recorded, sets.roll_up), np.bincount(recorded.values, minlength=sets.roll_up.size)

    rolled_up, as_recorded = zip(*side_by_side(count, spans(len(rows), MEMBERS_PER_STEP)), strict=True)
    terms, shares = _shares(reduce(np.add, rolled_up), len(rows), centroid)
    recorded_terms, entry_shares = _shares(reduce(np.add, as_recorded), len(rows), centroid)
    entries = find(snapshot.vocabulary.ids, sets.concept_ids[recorded_terms])
    excluded = np.empty(0, np.int64)
    if sets.name == PHENOTYPES.key and len(rows) == 1:
        excluded = snapshot.phenotypes.excluded.row(rows[0]).astype(np.int64)
    return ConceptSeed(terms, shares, 0, entries, entry_shares, excluded=excluded)


def _demographics(groups: Demographics, rows: Ints) -> DemographicSeed | None:
    """The lower of two middle ages, and the lower of two equally common concepts."""
    group = groups.group[rows]
    ages = np.sort(groups.age[group])
    ages = ages[ages != UNKNOWN_AGE]
    bucket = int(ages[(len(ages) - 1) // 2]) // AGE_BUCKET_YEARS if len(ages) else None
    seed = DemographicSeed(bucket, _commonest(groups.gender[group]), _commonest(groups.race[group]))
    return None if seed == DemographicSeed() else seed


def _commonest(concept_ids: Ints) -> int | None:
    known, counts = np.unique(concept_ids[concept_ids != 0], return_counts=True)
    return int(known[counts.argmax()]) if len(known) else None


def _labs(labs: Labs, rows: Ints, centroid: Centroid | None) -> LabSeed | None:
    counts, sums = _sum_z_scores(rows.astype(np.int64, copy=False), labs.slots, labs.values, labs.scale)
    slots, shares = _shares(counts, len(rows), centroid)
    return LabSeed(slots, sums[slots] / counts[slots], shares) if len(slots) else None


@kernel
def _sum_z_scores(rows: Ints, slots: Ragged, values: Floats, scale: LabScale) -> tuple[Ints, Floats]:
    counts, sums = np.zeros(len(scale.means), np.int64), np.zeros(len(scale.means))
    for position, row in enumerate(rows):
        fetch_results(slots, values, rows, position)
        for at in range(slots.offsets[row], slots.offsets[row + 1]):
            counts[slots.values[at]] += 1
            sums[slots.values[at]] += z_score(scale, slots.values[at], values[at])
    return counts, sums


def _highest_tiers(snapshot: Snapshot, rows: Ints) -> dict[str, int]:
    genomics = snapshot.genomics
    ascending = np.unique(genomics.recorded.take(rows).values).tolist()
    return {genomics.symbols[term // TIERS]: term % TIERS + 1 for term in ascending}
