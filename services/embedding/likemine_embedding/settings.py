"""Which model the embedding service uses."""

from typing import Literal

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from likemine.errors import ModelError

Pooling = Literal["cls", "mean"]


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LIKEMINE_EMBEDDING_", env_ignore_empty=True, frozen=True)

    model: str = Field(
        default="cambridgeltl/SapBERT-from-PubMedBERT-fulltext",
        description="A model's name on Hugging Face, or a folder that holds its files.",
    )
    revision: str = Field(default="main", description="The branch, tag or commit to fetch from Hugging Face.")
    pooling: Pooling | None = Field(
        default=None,
        description="How token vectors become one. Default: what the model's 1_Pooling/config.json says, else cls.",
    )
    onnx_file: str | None = Field(default=None, description="A ready ONNX file of the model, to use as it is.")

    @classmethod
    def of(cls, model: str | None = None) -> "ModelSettings":
        """The configured model, or another. The configured revision, pooling and file are not for another."""
        try:
            configured = cls()
        except ValidationError as error:
            fault = error.errors()[0]
            raise ModelError(f"LIKEMINE_EMBEDDING_{fault['loc'][0]}".upper() + f": {fault['msg']}.") from None
        return configured if model in (None, configured.model) else cls.model_construct(model=model)
