"""Settings, each read from the `LIKEMINE_*` variable of its name."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from likemine.jobs.kinds import Queue


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LIKEMINE_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("likemine"))
    database_url: SecretStr | None = None  # Without one, SQLite in `home`.
    redis_url: SecretStr = SecretStr("redis://127.0.0.1:6379/0")

    log_level: Literal["debug", "info", "warning", "error"] = "info"

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    wait_seconds: NonNegativeFloat = 10  # How long a request waits for its job before it answers 202.
    max_body_bytes: PositiveInt = 32 * 2**20
    max_queue_depth: PositiveInt = 1000
    max_open_requests: PositiveInt = 256
    requests_per_second: NonNegativeFloat = 200  # For each caller at each gateway. 0 is no limit.

    jwt_issuer: str | None = None
    jwt_audience: str | None = None
    jwt_jwks_url: str | None = Field(None, pattern=r"^https?://")

    # Processes for each queue, where not one: {"scoring": 4}.
    workers: Annotated[dict[Queue, NonNegativeInt], NoDecode] = {}

    cache_seconds: NonNegativeFloat = 3600
    job_retention_hours: PositiveFloat = 24
    lease_seconds: PositiveFloat = 10
    max_attempts: PositiveInt = 3
    stale_after_days: PositiveFloat = 7

    first_cohort_id: PositiveInt = 2_000_000_000  # Far above ATLAS's ids, and inside a 32-bit column.
    death_grace_days: int = Field(60, ge=0)

    @field_validator("workers", mode="before")
    @classmethod
    def _is_json(cls, value: Any) -> Any:
        """Decoded here, so that a mistake is reported like any other setting's."""
        return json.loads(value) if isinstance(value, str) else value

    @field_validator("redis_url")
    @classmethod
    def _is_for_redis(cls, url: SecretStr) -> SecretStr:
        if not url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("give redis://:PASSWORD@HOST:PORT/0, or rediss://… for TLS")
        return url

    @field_validator("jwt_jwks_url")
    @classmethod
    def _comes_with_issuer_and_audience(cls, url: str | None, info: ValidationInfo) -> str | None:
        """Without them, a token that the provider made for any other application would pass."""
        if len({value is None for value in (url, info.data["jwt_issuer"], info.data["jwt_audience"])}) > 1:
            raise ValueError("set it, LIKEMINE_JWT_ISSUER and LIKEMINE_JWT_AUDIENCE together")
        return url
