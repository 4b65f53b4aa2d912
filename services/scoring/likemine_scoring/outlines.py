"""The little that both privacy tiers are told about a seed or a hit."""

from typing import Any

from likemine.arrays import Ints
from likemine.dimensions import AGE_BUCKET_YEARS, DEMOGRAPHICS, DIMENSIONS_OF_KIND, GENOMICS, MEASUREMENTS
from likemine.snapshot import Snapshot
from likemine.snapshot.features import UNKNOWN_AGE
from likemine_scoring.seed import DemographicSeed, Seed

Fields = dict[str, Any]  # Of api.results.Outline.


def outline_seed(snapshot: Snapshot, seed: Seed) -> Fields:
    counts = {key: len(concepts.terms) + concepts.outside for key, concepts in seed.concepts.items()}
    counts |= {MEASUREMENTS.key: len(seed.labs.slots) if seed.labs else 0, GENOMICS.key: len(seed.tiers)}
    bucket, gender, _ = seed.demographics or DemographicSeed()
    counted = {key: counts.get(key, 0) for key in _counted(snapshot)}
    return {"age_bucket": bucket, "gender_concept_id": gender, "counts": counted}


def outline_rows(snapshot: Snapshot, rows: Ints) -> list[Fields]:
    counts = {key: _counts(snapshot, key, rows) for key in _counted(snapshot)}
    ages, genders = [UNKNOWN_AGE] * len(rows), [0] * len(rows)
    if snapshot.has(DEMOGRAPHICS.key):
        groups = snapshot.demographics.group[rows]
        ages, genders = snapshot.demographics.age[groups].tolist(), snapshot.demographics.gender[groups].tolist()
    return [
        {
            "age_bucket": None if age == UNKNOWN_AGE else age // AGE_BUCKET_YEARS,
            "gender_concept_id": gender or None,
            "counts": {key: column[position] for key, column in counts.items()},
        }
        for position, (age, gender) in enumerate(zip(ages, genders, strict=True))
    ]


def _counted(snapshot: Snapshot) -> list[str]:
    return [key for key in DIMENSIONS_OF_KIND[snapshot.summary.kind] if key != DEMOGRAPHICS.key]


def _counts(snapshot: Snapshot, key: str, rows: Ints) -> list[int]:
    if not snapshot.has(key):
        return [0] * len(rows)
    if key in snapshot.concept_sets:
        counts = snapshot.concept_sets[key].sizes[rows].astype(int)
    else:
        offsets = (snapshot.labs.slots if key == MEASUREMENTS.key else snapshot.genomics.recorded).offsets
        counts = offsets[rows + 1] - offsets[rows]
    return list(counts.tolist())
