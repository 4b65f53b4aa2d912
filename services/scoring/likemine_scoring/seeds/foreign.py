"""A person of one snapshot as the seed for a search of another."""

from dataclasses import replace
from typing import Any

import numpy as np

from likemine.api.search import LabValue, Profile, Variant
from likemine.dimensions import DEMOGRAPHICS, GENOMICS, MEASUREMENTS, PHENOTYPES
from likemine.significance import LABEL_OF_TIER
from likemine.snapshot import Snapshot
from likemine.snapshot.features import UNKNOWN_AGE
from likemine_scoring.seed import Seed
from likemine_scoring.seeds.profile import seed_of_profile


def foreign_seed(snapshot: Snapshot, origin: Snapshot, row: int) -> Seed:
    seed = seed_of_profile(snapshot, _profile(origin, row))
    concepts = {key: replace(found, names=_names(origin, key, row)) for key, found in seed.concepts.items()}
    return replace(seed, kind="person", concepts=concepts)


def _names(origin: Snapshot, key: str, row: int) -> dict[int, str]:
    """The searched snapshot names only the concepts that it uses. An ontology's terms all have names."""
    if key == PHENOTYPES.key:
        return {}
    sets = origin.concept_sets[key]
    recorded = sets.recorded.row(row)
    concepts = origin.vocabulary.concepts(sets.concept_ids[np.union1d(recorded, sets.roll_up.take(recorded).values)])
    return {int(concept.concept_id): concept.name for concept in concepts if concept.name != str(concept.concept_id)}


def _profile(snapshot: Snapshot, row: int) -> Profile:
    """It holds concepts as recorded and labs as raw values, since the other snapshot has its own rules for both."""
    fields: dict[str, Any] = {}
    for key, sets in snapshot.concept_sets.items():
        concepts = snapshot.vocabulary.concepts(sets.concept_ids[sets.recorded.row(row)])
        fields[key] = [concept.concept_id for concept in concepts]
    if snapshot.has(PHENOTYPES.key):
        excluded = snapshot.vocabulary.concepts(snapshot.phenotypes.excluded.row(row))
        fields["excluded_phenotypes"] = [concept.concept_id for concept in excluded]
    if snapshot.has(DEMOGRAPHICS.key):
        age, gender, race = snapshot.demographics.of(row)
        fields |= {"age": None if age == UNKNOWN_AGE else age, "gender_concept_id": gender, "race_concept_id": race}
    if snapshot.has(MEASUREMENTS.key):
        tests = ((snapshot.labs.panel[slot], value) for slot, value in snapshot.labs.of(row).items())
        fields["measurements"] = [
            LabValue(concept_id=test.concept_id, unit_concept_id=test.unit_concept_id, value=value)
            for test, value in tests
        ]
    if snapshot.has(GENOMICS.key):
        fields["variants"] = [
            Variant.model_construct(gene_symbol=symbol, clinvar_significance=LABEL_OF_TIER[tier])
            for symbol, tier in snapshot.genomics.tiers_of(row).items()
        ]
    # The limits on a request's size do not apply to a stored record.
    return Profile.model_construct(**fields)
