"""Named features, for explanations. Within a dimension, a feature is a term, a lab slot or a gene."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from likemine.api.results import Feature
from likemine.arrays import Floats, Ints, Ragged, find
from likemine.dimensions import GENOMICS, MEASUREMENTS
from likemine.snapshot import Snapshot
from likemine.snapshot.features import TIERS
from likemine.unions import unions
from likemine_scoring.seed import Seed

SHOWN_FEATURES = 10
PREVALENCE_DECIMALS = 7

Names = list[tuple[int | str, str]]


@dataclass(frozen=True)
class Features:
    persons: int
    holders: Ints
    of_rows: Callable[[Ints], Ragged]
    names: Callable[[Ints], Names]

    @classmethod
    def of(cls, snapshot: Snapshot, key: str) -> "Features":
        if key == MEASUREMENTS.key:
            panel = snapshot.labs.panel
            return cls(
                snapshot.size,
                np.array([test.persons for test in panel]),
                snapshot.labs.slots.take,
                lambda slots: [(panel[slot].concept_id, panel[slot].name) for slot in slots],
            )
        if key == GENOMICS.key:
            genomics = snapshot.genomics
            return cls(
                snapshot.size,
                genomics.holders[::TIERS],
                genomics.genes_of,
                lambda genes: [(symbol, symbol) for symbol in genomics.symbols.take(genes)],
            )
        sets = snapshot.concept_sets[key]
        return cls(
            snapshot.size,
            sets.holders,
            lambda rows: unions(sets.recorded.take(rows), sets.roll_up),
            lambda terms: snapshot.vocabulary.named(sets.concept_ids[terms]),
        )

    def rarest_first(self, lists: Ragged) -> list[list[Feature]]:
        distinct, positions = np.unique(lists.values, return_inverse=True)
        prevalences = (self.holders[distinct] / self.persons).round(PREVALENCE_DECIMALS).tolist()
        features = [
            Feature(concept_id=concept_id, name=name, prevalence=prevalence)
            for (concept_id, name), prevalence in zip(self.names(distinct), prevalences, strict=True)
        ]
        order = np.lexsort((lists.values, self.holders[lists.values], lists.owners()))
        listed = [features[position] for position in positions[order].tolist()]
        return [listed[start:stop] for start, stop in pairwise(lists.offsets.tolist())]


def shared_features(snapshot: Snapshot, seed: Seed, key: str, rows: Ints) -> list[list[Feature]]:
    """For each row, the most telling features that it shares with the seed: rare, and in much of a cohort."""
    features = Features.of(snapshot, key)
    in_seed, shares = _of_seed(seed, key)
    by_interest = np.argsort(shares * np.log(features.holders[in_seed].clip(min=1) / snapshot.size), kind="stable")
    held = features.of_rows(rows)
    positions = find(in_seed, held.values)
    shared = Ragged(held.offsets, positions).keep(positions >= 0)
    owners = shared.owners().astype(np.int64)
    places = np.sort(owners * len(in_seed) + np.argsort(by_interest)[shared.values]) - owners * len(in_seed)
    is_shown = np.arange(len(owners)) - shared.offsets[owners] < SHOWN_FEATURES
    return features.rarest_first(Ragged(shared.offsets, in_seed[by_interest[places]]).keep(is_shown))


def _of_seed(seed: Seed, key: str) -> tuple[Ints, Floats]:
    if key == MEASUREMENTS.key and seed.labs:
        return seed.labs.slots, seed.labs.shares
    if key == GENOMICS.key and seed.genes:
        genes = np.unique(seed.genes.terms // TIERS)
        return genes, np.ones(len(genes))
    return seed.concepts[key].terms, seed.concepts[key].shares
