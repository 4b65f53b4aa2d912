"""Vectors for concept names, each encoded once."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from likemine.arrays import Floats
from likemine.vectors.cache import VectorCache
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.settings import ModelSettings

NAMES_PER_SAVE = 512

Report = Callable[[float], None]


def ignore(share_done: float) -> None:
    """The report of a caller that shows no progress."""


def vectors_of(names: Sequence[str], home: Path, model: str | None = None) -> Floats:
    """`encode_names` by the configured model, or another."""
    return encode_names(names, Encoder.load(ModelSettings.of(model), home), home)


def encode_names(names: Sequence[str], encoder: Encoder, home: Path, report: Report = ignore) -> Floats:
    """A unit vector for each name, and zeros for a blank one. New vectors are saved as they come."""
    cache = VectorCache(home, encoder.card)
    vectors, found = cache.look_up(names, encoder.width)
    places: dict[str, list[int]] = {}
    for position in np.flatnonzero(~found).tolist():
        if names[position].strip():
            places.setdefault(names[position], []).append(position)
    # In order of length, each save holds few lengths and so fills its batches.
    new = sorted(places, key=lambda name: len(encoder.tokenizer.encode(name)))
    for start in range(0, len(new), NAMES_PER_SAVE):
        batch = new[start : start + NAMES_PER_SAVE]
        encoded = encoder.encode(batch)
        cache.add(batch, encoded)
        for name, vector in zip(batch, encoded, strict=True):
            vectors[places[name]] = vector
        report((start + len(batch)) / len(new))
    return vectors
