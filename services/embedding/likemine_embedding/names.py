"""Vectors for concept names, each encoded once."""

from collections.abc import Callable, Sequence
from itertools import compress

from likemine.arrays import Floats
from likemine.vectors.cache import VectorCache
from likemine_embedding.model.encoder import Encoder

NAMES_PER_SAVE = 512


def encode_names(
    names: Sequence[str], encoder: Encoder, cache: VectorCache, report: Callable[[float], None] = lambda share: None
) -> tuple[Floats, int]:
    """A vector for each name, and how many were not in the cache. `report` hears the share done after each save."""
    vectors, found = cache.look_up(names, encoder.width)
    # In order of length, each save holds few lengths and so fills its batches.
    new = sorted(set(compress(names, ~found)), key=lambda name: (len(encoder.tokenizer.encode(name)), name))
    encoded: dict[str, Floats] = {}
    for start in range(0, len(new), NAMES_PER_SAVE):
        batch = new[start : start + NAMES_PER_SAVE]
        fresh = encoder.encode(batch)
        cache.add(batch, fresh)
        encoded.update(zip(batch, fresh, strict=True))
        report(len(encoded) / len(new))
    for position in (~found).nonzero()[0]:
        vectors[position] = encoded[names[position]]
    return vectors, len(new)
