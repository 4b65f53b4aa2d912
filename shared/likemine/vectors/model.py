"""How stored vectors name the model that made them."""

from pydantic import BaseModel, Field


class ModelCard(BaseModel, frozen=True):
    name: str
    pooling: str
    fingerprint: str = Field(description="Hashes weights, tokenizer and pooling. Vectors mix only if it is equal.")
