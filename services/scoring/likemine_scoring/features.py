"""Named features, for explanations. Within a dimension, a feature is a term, a lab slot or a gene."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter

import numpy as np

from likemine.api.results import Feature
from likemine.arrays import Floats, Ints, Ragged
from likemine.compiled import kernel
from likemine.dimensions import DIMENSIONS, GENOMICS, MEASUREMENTS
from likemine.snapshot import Snapshot
from likemine.snapshot.features import TIERS
from likemine.snapshot.snapshot import OPEN_SNAPSHOTS
from likemine.unions import unions
from likemine_scoring.seed import Seed

SHOWN_FEATURES = 10
PREVALENCE_DECIMALS = 7


@dataclass(frozen=True)
class Features:
    persons: int
    holders: Ints
    of_rows: Callable[[Ints], Ragged]
    names: Callable[[Ints], Sequence[tuple[int | str, str]]]
    _described: dict[int, Feature] = field(default_factory=dict)

    def rarest_first(self, lists: Sequence[list[int]]) -> list[list[Feature]]:
        if new := list(set().union(*lists).difference(self._described)):
            prevalences = (self.holders[new] / self.persons).round(PREVALENCE_DECIMALS).tolist()
            for feature, (concept_id, name), share in zip(new, self.names(np.array(new)), prevalences, strict=True):
                self._described[feature] = Feature(concept_id=concept_id, name=name, prevalence=share)
        return [sorted(map(self._described.__getitem__, listed), key=attrgetter("prevalence")) for listed in lists]


@lru_cache(OPEN_SNAPSHOTS * len(DIMENSIONS))
def features_of(snapshot: Snapshot, key: str) -> Features:
    if key == MEASUREMENTS.key:
        panel = snapshot.labs.panel
        return Features(
            snapshot.size,
            np.array([test.persons for test in panel]),
            snapshot.labs.slots.take,
            lambda slots: [(panel[slot].concept_id, panel[slot].name) for slot in slots],
        )
    if key == GENOMICS.key:
        genomics = snapshot.genomics
        return Features(
            snapshot.size,
            genomics.holders[::TIERS],
            genomics.genes_of,
            lambda genes: [(symbol, symbol) for symbol in genomics.symbols.take(genes)],
        )
    sets = snapshot.concept_sets[key]
    return Features(
        snapshot.size,
        sets.holders,
        lambda rows: unions(sets.recorded.take(rows), sets.roll_up),
        lambda terms: snapshot.vocabulary.named(sets.concept_ids[terms]),
    )


def shared_features(snapshot: Snapshot, seed: Seed, key: str, rows: Ints) -> list[list[Feature]]:
    """For each row, the most telling features that it shares with the seed: rare, and in much of a cohort."""
    features = features_of(snapshot, key)
    in_seed, shares = _of_seed(seed, key)
    rarity = np.log(snapshot.size / np.maximum(features.holders[in_seed], 1))
    offsets, held = features.of_rows(rows)
    ordered = in_seed[np.argsort(-shares * rarity, kind="stable")].astype(np.int32)
    shown, counts = _first_held(ordered, offsets, held.astype(np.int32, copy=False), len(features.holders))
    return features.rarest_first(
        [listed[:count] for listed, count in zip(shown.tolist(), counts.tolist(), strict=True)]
    )


def _of_seed(seed: Seed, key: str) -> tuple[Ints, Floats]:
    if key == MEASUREMENTS.key and seed.labs:
        return seed.labs.slots, seed.labs.shares
    if key == GENOMICS.key and seed.genes:
        genes = np.unique(seed.genes.terms // TIERS)
        return genes, np.ones(len(genes))
    return seed.concepts[key].terms, seed.concepts[key].shares


@kernel
def _first_held(ordered: Ints, offsets: Ints, held: Ints, features: int) -> tuple[Ints, Ints]:
    """For each list of `held`, the first few of `ordered` that are in it, and how many they are."""
    shown = np.zeros((len(offsets) - 1, SHOWN_FEATURES), np.int32)
    counts = np.zeros(len(shown), np.int32)
    holder = np.full(features, -1, np.int32)
    for row in range(len(shown)):
        for feature in held[offsets[row] : offsets[row + 1]]:
            holder[feature] = row
        for feature in ordered:
            if counts[row] == SHOWN_FEATURES:
                break
            if holder[feature] == row:
                shown[row, counts[row]] = feature
                counts[row] += 1
    return shown, counts
