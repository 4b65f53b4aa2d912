"""Searching for many seeds in one job."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from likemine.api.common import CohortId, Name, PersonId, SourceId
from likemine.api.jobs import FileResult
from likemine.api.search import Mode, SearchOptions
from likemine.api.sources import DEFAULT_FEATURE_SET

MAX_LISTED_SEEDS = 1_000_000
MAX_BATCH_ROWS = 250_000_000

FileFormat = Literal["parquet", "csv"]


class BatchRequest(SearchOptions):
    """Each seed is searched for on its own. The seeds are `person_ids`, a cohort's members, or everybody."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"source_id": "demo", "person_ids": ["1", "2"], "limit": 10, "format": "csv"},
                {"source_id": "demo", "cohort_definition_id": 1},
            ]
        }
    )

    person_ids: list[PersonId] | None = Field(None, min_length=1, max_length=MAX_LISTED_SEEDS)
    cohort_definition_id: CohortId | None = None
    everybody: bool = False
    seed_source_id: SourceId | None = Field(None, description="Where the seeds are, if not in the searched source.")
    seed_feature_set: Name = Field(DEFAULT_FEATURE_SET, description="The feature set of `seed_source_id`.")
    format: FileFormat = "parquet"

    @model_validator(mode="after")
    def _has_one_list_of_seeds(self) -> Self:
        if (self.person_ids is not None) + (self.cohort_definition_id is not None) + self.everybody != 1:
            raise ValueError("give exactly one of person_ids, cohort_definition_id and everybody")
        if self.seed_feature_set != DEFAULT_FEATURE_SET and self.seed_source_id is None:
            raise ValueError("seed_feature_set needs a seed_source_id")
        return self


class BatchResult(FileResult):
    """Its file has a row for each hit, in the order of the seeds' ids and then by rank."""

    job_id: str = ""
    snapshot: str
    mode: Mode = Field(description="The mode that ran.")
    seeds: int = Field(description="Distinct seeds that were searched for.")
    seeds_without_hits: int
    unknown_seeds: int = Field(description="Those who are not in the feature set, and were left out.")
    rows: int
    warnings: list[str]
