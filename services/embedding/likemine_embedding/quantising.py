"""Patient vectors are stored twice: a byte for each value, and a bit for each value in an index that is scanned."""

import faiss
import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Floats
from likemine.compiled import kernel
from likemine.vectors.space import WIDTH

PART_WIDTH, CODE_BITS = 4, 4  # Each four values become the nearest of 16 centroids, which SIMD lookups can score.
PARTS = WIDTH // PART_WIDTH
TRAINING_ROUNDS = 10

Codes = NDArray[np.uint8]


def as_bytes(vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers up to ±127, and the factor that gives each row its length again."""
    largest = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))[:, np.newaxis]
    steps = np.rint(vectors * (127 / np.where(largest > 0, largest, 1)))
    return steps.astype(np.int8), np.sqrt(np.vecdot(vectors, vectors) / np.vecdot(steps, steps).clip(min=1))


class IndexBuilder:
    def __init__(self, sample: Floats) -> None:
        self._index = faiss.IndexPQ(WIDTH, PARTS, CODE_BITS, faiss.METRIC_INNER_PRODUCT)
        self._index.pq.cp.niter = TRAINING_ROUNDS
        self._index.train(sample)
        centroids = faiss.vector_to_array(self._index.pq.centroids).reshape(PARTS, -1, PART_WIDTH)
        self._centroids = np.ascontiguousarray(centroids.transpose(1, 2, 0))

    def encode(self, vectors: Floats) -> Codes:
        """The same codes as faiss makes, many times faster."""
        nearest = _nearest_centroids(vectors.reshape(-1, PARTS, PART_WIDTH), self._centroids)
        return np.asarray(nearest[:, 0::2] | nearest[:, 1::2] << CODE_BITS, np.uint8)

    def add(self, codes: Codes) -> None:
        self._index.add_sa_codes(codes)

    def serialised(self) -> NDArray[np.uint8]:
        return np.asarray(faiss.serialize_index(faiss.IndexPQFastScan(self._index)))


@kernel
def _nearest_centroids(vectors: Floats, centroids: Floats) -> Codes:
    """`centroids` is [centroid, value, part]: with the parts innermost, every loop over them vectorises."""
    nearest = np.empty((len(vectors), PARTS), np.uint8)
    values = np.empty((PART_WIDTH, PARTS), np.float32)
    least, best = np.empty(PARTS, np.float32), np.zeros(PARTS, np.int32)
    for row in range(len(vectors)):
        for part in range(PARTS):
            least[part] = np.inf
            for value in range(PART_WIDTH):
                values[value, part] = vectors[row, part, value]
        for number in range(len(centroids)):
            centroid = centroids[number]
            for part in range(PARTS):
                distance = np.float32(0)
                for value in range(PART_WIDTH):
                    gap = values[value, part] - centroid[value, part]
                    distance += gap * gap
                best[part] = number if distance < least[part] else best[part]
                least[part] = min(distance, least[part])
        for part in range(PARTS):
            nearest[row, part] = best[part]
    return nearest
