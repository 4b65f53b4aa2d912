"""A seed's genes as terms of a snapshot."""

from collections.abc import Mapping

import numpy as np

from likemine.dimensions import GENOMICS
from likemine.snapshot import Snapshot
from likemine.snapshot.features import TIERS
from likemine_scoring.seed import SetSeed


def gene_seed(snapshot: Snapshot, tiers: Mapping[str, int]) -> SetSeed | None:
    if not tiers or not snapshot.has(GENOMICS.key):
        return None
    genes = {snapshot.genomics.symbols.find(symbol): tier for symbol, tier in tiers.items()}
    terms = sorted(gene * TIERS + step for gene, tier in genes.items() if gene >= 0 for step in range(tier))
    return SetSeed(np.array(terms, np.int64), np.ones(len(terms)), sum(tiers.values()) - len(terms))
