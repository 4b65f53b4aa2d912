"""A seed from outside the snapshot, rolled up and z-scored by the snapshot's own vocabulary and statistics."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from likemine.api.search import LabValue, Profile
from likemine.arrays import find
from likemine.dimensions import AGE_BUCKET_YEARS, CONCEPT_SETS, DEMOGRAPHICS, GENOMICS, MEASUREMENTS, PHENOTYPES
from likemine.errors import InvalidRequestError
from likemine.significance import tier_of
from likemine.snapshot import Snapshot
from likemine.snapshot.features import MISSING_VALUE
from likemine_scoring.seed import ConceptSeed, DemographicSeed, LabSeed, Seed
from likemine_scoring.seeds.genes import gene_seed

LISTED_IDS = 10


def seed_of_profile(snapshot: Snapshot, profile: Profile) -> Seed:
    warnings: list[str] = []

    def is_comparable(key: str, given: object) -> bool:
        if given and not snapshot.has(key):
            warnings.append(f"Nobody in this source has {key}, so the seed's were left out.")
        return bool(given) and snapshot.has(key)

    concepts = {}
    for key in CONCEPT_SETS:
        if not is_comparable(key, given := [concept for concept in getattr(profile, key) if concept]):
            continue
        if key == PHENOTYPES.key:
            concepts[key] = _phenotypes(snapshot, profile, warnings)
        else:
            concepts[key] = _omop_concepts(snapshot, key, given, warnings)

    bucket = None if profile.age is None else profile.age // AGE_BUCKET_YEARS
    demographics = DemographicSeed(bucket, profile.gender_concept_id or None, profile.race_concept_id or None)
    has_labs = is_comparable(MEASUREMENTS.key, profile.measurements)
    tiers = _highest_tiers(profile) if is_comparable(GENOMICS.key, profile.variants) else {}
    return Seed(
        kind="profile",
        demographics=demographics if demographics != DemographicSeed() and snapshot.has(DEMOGRAPHICS.key) else None,
        concepts=concepts,
        labs=_labs(snapshot, profile.measurements, warnings) if has_labs else None,
        genes=gene_seed(snapshot, tiers),
        tiers=tiers,
        warnings=warnings,
    )


def concept_seed(snapshot: Snapshot, dimension: str, entries: ArrayLike) -> ConceptSeed:
    """One patient's recorded concepts, given as entries of the snapshot's vocabulary."""
    vocabulary, rule = snapshot.vocabulary, CONCEPT_SETS[dimension].roll_up
    assert rule is not None
    recorded = np.unique(np.asarray(entries, np.int64))
    features = np.unique(vocabulary.roll_up(recorded, rule).values)
    terms = snapshot.concept_sets[dimension].terms_of(vocabulary.ids[features])
    terms = terms[terms >= 0]
    return ConceptSeed(terms, np.ones(len(terms)), len(features) - len(terms), recorded, np.ones(len(recorded)))


def _omop_concepts(snapshot: Snapshot, key: str, concept_ids: Sequence[int], warnings: list[str]) -> ConceptSeed:
    ids = np.unique(np.array(concept_ids, np.int64))
    entries = find(snapshot.vocabulary.ids, ids)
    seed, unknown = concept_seed(snapshot, key, entries[entries >= 0]), ids[entries < 0]
    if len(unknown):
        listed = ", ".join(map(str, unknown[:LISTED_IDS])) + (" and others" if len(unknown) > LISTED_IDS else "")
        warnings.append(f"These {key} are not in the source's vocabulary, so nobody shares them: {listed}.")
    return replace(seed, outside=seed.outside + len(unknown), unknown_ids=unknown)


def _phenotypes(snapshot: Snapshot, profile: Profile, warnings: list[str]) -> ConceptSeed:
    resolver = snapshot.phenotypes.resolver
    observed, excluded = resolver.resolve(profile.phenotypes).required(), resolver.resolve(profile.excluded_phenotypes)
    warnings += [*observed.notes, *excluded.notes]
    seed = concept_seed(snapshot, PHENOTYPES.key, observed.terms)
    return replace(seed, excluded=np.setdiff1d(np.array(excluded.terms, np.int64), seed.entries))


def _labs(snapshot: Snapshot, given: Sequence[LabValue], warnings: list[str]) -> LabSeed | None:
    panel = snapshot.labs.panel
    slot_of = {(test.concept_id, test.unit_concept_id): slot for slot, test in enumerate(panel)}
    values: dict[int, float] = {}
    for lab in given:
        slot = slot_of.get((lab.concept_id, lab.unit_concept_id or 0))
        if slot is None:
            units = " or ".join(str(unit) for concept_id, unit in slot_of if concept_id == lab.concept_id)
            reason = f"is compared only with unit_concept_id {units}" if units else "is not in the source's panel"
            warnings.append(f"The lab test {lab.concept_id} {reason}, and was left out.")
        elif lab.value != MISSING_VALUE and values.setdefault(slot, lab.value) != lab.value:
            raise InvalidRequestError(f"profile.measurements: give only the latest value of test {lab.concept_id}.")
    if not values:
        return None
    slots = np.array(sorted(values))
    z_scores = snapshot.labs.scale.z_scores(slots, np.array([values[slot] for slot in slots]))
    return LabSeed(slots, z_scores, np.ones(len(slots)))


def _highest_tiers(profile: Profile) -> dict[str, int]:
    ascending = sorted((tier_of(v.clinvar_significance) or 0, v.gene_symbol.upper()) for v in profile.variants)
    return {symbol: tier for tier, symbol in ascending if tier}
