"""What each feature of a source adds to its slice of a patient vector."""

import numpy as np
from scipy.linalg import block_diag

from likemine.arrays import Floats
from likemine.snapshot.features import TIERS
from likemine.vectors.geometry import unit
from likemine.vectors.space import AGE_BUCKETS, SLICE_WIDTHS, DemographicFeatures, Projection

AGE_WIDTH, GENDER_WIDTH, RACE_WIDTH = 20, 4, 8
# As in the demographics score, which the product of two slices then follows.
AGE_SHARE, GENDER_SHARE, RACE_SHARE, AGE_REACH = 0.4, 0.4, 0.2, 4
NEGLIGIBLE_VARIANCE = 1e-4


def fit_projection(vectors: Floats, width: int) -> Projection:
    """The principal axes of a source's concepts. What all names share is removed, since it tells nobody apart."""
    named = vectors[vectors.any(axis=1)]
    centre = named.sum(axis=0) / (len(named) + 1)  # With the origin counted in, even a lone concept keeps a direction.
    centred = named - centre
    variances, directions = (part[..., ::-1][..., :width] for part in np.linalg.eigh(centred.T @ centred))
    # Half-way to whitening. Without any, a few broad themes drown out single concepts; with all of it, a source that
    # has fewer concepts than the slice has places would see no two of them as related.
    is_used = variances > NEGLIGIBLE_VARIANCE
    axes = np.zeros((vectors.shape[1], width))
    axes[:, : is_used.sum()] = directions[:, is_used] * variances[is_used] ** -0.25
    # A rotation changes no cosine, and spreads the variance evenly over the quantiser's bits.
    return Projection(centre.astype(np.float32), (axes @ _distinct(width, width)).astype(np.float32))


def demographics_table(features: DemographicFeatures) -> Floats:
    buckets = np.arange(AGE_BUCKETS)
    likeness = np.linalg.eigh((1 - np.abs(buckets - buckets[:, None]) / AGE_REACH).clip(min=0))
    ages = unit(likeness.eigenvectors[:, -AGE_WIDTH:] * np.sqrt(likeness.eigenvalues[-AGE_WIDTH:]))
    genders, races = _distinct(len(features.genders), GENDER_WIDTH), _distinct(len(features.races), RACE_WIDTH)
    blocks = ages * AGE_SHARE**0.5, genders * GENDER_SHARE**0.5, races * RACE_SHARE**0.5
    return np.asarray(block_diag(*blocks), np.float32)


def genomics_table(genes: int) -> Floats:
    """A row for each gene at each tier. Products of square roots come closest to the score's minimum of two tiers."""
    amounts = np.sqrt(np.arange(1, TIERS + 1, dtype=np.float32))
    directions = _distinct(genes, SLICE_WIDTHS["genomics"])
    return (directions[:, None] * amounts[:, None]).reshape(-1, directions.shape[1])


def _distinct(count: int, width: int) -> Floats:
    """Unit vectors that are at right angles if there is room, and else nearly so."""
    random = np.random.default_rng(0).standard_normal((count, width))
    return unit(np.linalg.qr(random.T).Q.T if count <= width else random)
