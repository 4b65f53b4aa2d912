"""How stored vectors name the model that made them, and what is said when there are none."""

from pydantic import BaseModel, Field

from likemine.errors import ConflictError

NO_VECTORS = "This feature set has no vectors yet."
HOW_TO_EMBED = "Run `likemine embed SOURCE`, or POST /api/v1/patient-similarity/embed."


class ModelCard(BaseModel, frozen=True):
    name: str
    pooling: str
    fingerprint: str = Field(description="Hashes weights, tokenizer and pooling. Vectors mix only if it is equal.")


class MissingVectorsError(ConflictError):
    """The source or the seed has no usable vectors. The message names no concept, so either tier may read it."""
