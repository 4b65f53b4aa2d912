"""Who may be a candidate."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from likemine.api.search import Filters, VariantFilter
from likemine.arrays import Bools, Ints, Ragged, find
from likemine.compiled import kernel
from likemine.dimensions import DEMOGRAPHICS, GENOMICS, MEASUREMENTS, PHENOTYPES
from likemine.errors import InvalidRequestError
from likemine.snapshot import Snapshot
from likemine.snapshot.features import TIERS
from likemine_scoring.protein_changes import changes_in, short_form

REMEMBERED_CONCEPTS = 32  # A user who moves a slider asks for the same filter again.


class Allowed(NamedTuple):
    mask: Bools
    warnings: list[str]


def allowed_rows(snapshot: Snapshot, filters: Filters, members: Mapping[int, Ints]) -> Allowed:
    """`members` holds the rows of each cohort that the filters name."""
    allowed = Allowed(_by_demographics(snapshot, filters), [])
    mask, warnings = allowed
    for concept in filters.has_concepts:
        mask &= _with_concept(snapshot, concept, warnings)
    for concept in filters.lacks_concepts:
        mask &= ~_with_concept(snapshot, concept, warnings)
    for variant in filters.has_variants:
        mask &= _with_variant(snapshot, variant, warnings)
    if filters.in_cohort is not None:
        mask &= _marked(snapshot.size, members[filters.in_cohort])
    if filters.not_in_cohort is not None:
        mask[members[filters.not_in_cohort]] = False
    if filters.databases:
        mask &= _in_databases(snapshot, filters.databases)
    return allowed


def _by_demographics(snapshot: Snapshot, filters: Filters) -> Bools:
    if filters.age_range is None and filters.gender_concept_id is None:
        return np.ones(snapshot.size, bool)
    if not snapshot.has(DEMOGRAPHICS.key):
        raise InvalidRequestError("filters: this source has no ages or genders.")
    groups = snapshot.demographics
    passes = np.ones(len(groups.age), bool)
    if filters.age_range is not None:
        passes &= (filters.age_range[0] <= groups.age) & (groups.age <= filters.age_range[1])
    if filters.gender_concept_id is not None:
        passes &= groups.gender == filters.gender_concept_id
    return np.take(passes, groups.group)


def _with_concept(snapshot: Snapshot, concept: int | str, warnings: list[str]) -> Bools:
    if snapshot.has(PHENOTYPES.key):
        resolved = snapshot.phenotypes.resolver.resolve([str(concept)]).required()
        concept_ids = resolved.terms
        warnings += resolved.notes
    elif re.fullmatch(r"-?[0-9]{1,19}", str(concept)) and -(2**63) <= int(concept) < 2**63:
        concept_ids = [int(concept)]
    else:
        raise InvalidRequestError(f"filters: {concept} is not an OMOP concept id.")
    holders: Bools = np.any([_at_or_below(snapshot, concept_id) for concept_id in concept_ids], axis=0)
    if not holders.any():
        warnings.append(f"Nobody in this source has the concept {concept}, or one below it, as a feature.")
    return holders


@lru_cache(REMEMBERED_CONCEPTS)
def _at_or_below(snapshot: Snapshot, concept_id: int) -> Bools:
    holders = np.zeros(snapshot.size, bool)
    for sets in snapshot.concept_sets.values():
        if (term := int(sets.terms_of(concept_id))) >= 0:
            holders |= _holding(sets.recorded, _marked(len(sets.concept_ids), sets.recorded_below.row(term)))
    if snapshot.has(MEASUREMENTS.key):
        vocabulary = snapshot.vocabulary
        tests = np.array([test.concept_id for test in snapshot.labs.panel])
        is_below = tests == concept_id
        for slot, entry in enumerate(find(vocabulary.ids, tests).tolist()):
            is_below[slot] |= entry >= 0 and concept_id in vocabulary.ids[vocabulary.ancestors.row(entry)]
        if is_below.any():
            holders |= _holding(snapshot.labs.slots, is_below)
    return holders


def _with_variant(snapshot: Snapshot, variant: VariantFilter, warnings: list[str]) -> Bools:
    genomics, symbol = snapshot.genomics, variant.gene_symbol.upper()
    gene = genomics.symbols.find(symbol) if snapshot.has(GENOMICS.key) else -1
    if gene < 0:
        warnings.append(f"Nobody in this source has a variant in {symbol}.")
        return np.zeros(snapshot.size, bool)
    if variant.hgvs_p is None:
        return _holding(genomics.recorded, np.arange(len(genomics.holders)) // TIERS == gene)
    same = changes_in(snapshot, symbol).get(short_form(variant.hgvs_p), [])
    if not same:
        warnings.append(f"Nobody in this source has the change {variant.hgvs_p} in {symbol}.")
    return _holding(genomics.changes, _marked(len(genomics.change_names), np.array(same, np.int64)))


def _in_databases(snapshot: Snapshot, databases: list[str]) -> Bools:
    present = snapshot.databases
    mask = np.zeros(snapshot.size, bool)
    for database in databases:
        name = database.upper().replace("ORPHANET", "ORPHA")
        if name not in present:
            choices = f" Choose from {', '.join(present)}." if present else ""
            raise InvalidRequestError(f"filters.databases: this source has no ids from {database}.{choices}")
        mask |= present[name]
    return mask


def _marked(size: int, positions: Ints) -> Bools:
    marks = np.zeros(size, bool)
    marks[positions] = True
    return marks


@kernel
def _holding(lists: Ragged, is_wanted: Bools) -> Bools:
    """Which lists hold a wanted value. One flat pass, since a loop for each short list would mispredict its end."""
    holders = np.zeros(len(lists.offsets) - 1, np.bool_)
    owner = 0
    for position in range(len(lists.values)):
        if is_wanted[np.uint32(lists.values[position])]:
            while lists.offsets[owner + 1] <= position:
                owner += 1
            holders[owner] = True
    return holders
