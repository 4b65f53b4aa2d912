"""Cohorts: making them, and what is known about one."""

from datetime import date, datetime
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, computed_field, model_validator

from likemine.api.common import (
    CohortId,
    Name,
    PersonId,
    Request,
    Response,
    Result,
    Score,
    ShortText,
    SourceId,
    shown_count,
)
from likemine.api.search import MAX_LIMIT
from likemine.api.sources import DEFAULT_FEATURE_SET

MAX_MEMBERS = 250_000
MAX_UPLOAD_BYTES = 32 << 20
MAX_LISTED_IDS = 1000
MAX_PAGE = 10_000
EXAMPLE_JOB = "3f2b8c1e9a4d4e0f8b7a6c5d4e3f2a1b"

Origin = Literal["source", "export", "upload", "import", "expansion"]
WriteBack = Literal["none", "pending", "written"]
Timing = Literal["index_date", "undated", "whole_record"]


class ExportPreviewRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"job_id": EXAMPLE_JOB, "min_score": 0.35}]})

    job_id: ShortText = Field(description="One of the caller's own searches.")
    min_score: Score | None = Field(None, description="On the search's `rank_by` field. By default, the search's own.")


class ExportRequest(ExportPreviewRequest):
    """Everybody at or above `min_score`, not only the page that the search showed."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"job_id": EXAMPLE_JOB, "cohort_name": "Like our patient", "min_score": 0.35}]}
    )

    cohort_name: ShortText


class NewCohort(Request):
    source_id: SourceId
    name: ShortText


class UploadRequest(NewCohort):
    model_config = ConfigDict(ser_json_bytes="base64")

    file: bytes


class NewCohortRequest(NewCohort):
    """The members are given by exactly one of `person_ids` and `source_cohort_id`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"source_id": "demo", "name": "Trial responders", "person_ids": ["17", "204", "311"]},
                {"source_id": "demo", "name": "Sequenced", "source_cohort_id": 1000},
            ]
        }
    )

    person_ids: list[PersonId] = Field([], max_length=MAX_MEMBERS)
    source_cohort_id: CohortId | None = Field(None, description="Copies it from the source's table as that is now.")

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.person_ids) == (self.source_cohort_id is not None):
            raise ValueError("give exactly one of person_ids and source_cohort_id")
        return self


class SourceQuery(Request):
    source_id: SourceId | None = Field(None, description="Needed for a cohort of the source's own.")


class CohortAddress(SourceQuery):
    cohort_definition_id: CohortId


class DeleteQuery(SourceQuery):
    keep_rows: bool = Field(False, description="Leave its rows in the source's table, as when the source is gone.")


class DeleteRequest(CohortAddress, DeleteQuery):
    pass


class Page(Request):
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    cursor: CohortId | None = Field(None, description="The `next_cursor` of the page before.")


class MemberQuery(SourceQuery, Page):
    pass


class CohortQuery(Page):
    source_id: SourceId | None = Field(None, description="With it, the source's own cohorts are listed too.")


class ChosenHits(Request):
    """A cohort of the source's own is never changed: expanding it makes a stored copy."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"job_id": EXAMPLE_JOB, "person_ids": ["17", "204"]}]})

    job_id: ShortText = Field(description="One of the caller's own searches, of the cohort's source.")
    person_ids: list[PersonId] | None = Field(
        None, min_length=1, max_length=MAX_LIMIT, description="The chosen hits. By default, all that it showed."
    )


class ExpandRequest(CohortAddress, ChosenHits):
    pass


class Population(Request):
    """A search's hits or a cohort's members: give exactly one of `job_id` and `cohort_definition_id`."""

    job_id: ShortText | None = Field(None, description="One of the caller's own searches.")
    min_score: Score | None = Field(None, description="Takes everybody at or above it, instead of the hits shown.")
    cohort_definition_id: CohortId | None = None
    source_id: SourceId | None = Field(None, description="Needed for a cohort of the source's own.")
    feature_set: Name | None = Field(None, description="For a cohort. By default, the one that it was made from.")

    @model_validator(mode="after")
    def _is_hits_or_members(self) -> Self:
        if (self.job_id is None) == (self.cohort_definition_id is None):
            raise ValueError("give exactly one of job_id and cohort_definition_id")
        if self.job_id is None and self.min_score is not None:
            raise ValueError("min_score needs a job_id")
        if self.job_id is not None and (self.source_id or self.feature_set):
            raise ValueError("a search has its own source_id and feature_set, so leave them out")
        return self


class Step(Response):
    """One event in a cohort's history."""

    origin: Origin
    by: str
    at: datetime
    job_id: str
    snapshot: str
    added: int
    feature_set: str = DEFAULT_FEATURE_SET
    search_job_id: str | None = None
    request: dict[str, Any] | None = Field(None, description="The search, with the weights and measures that it used.")
    min_score: float | None = None
    seed_source_id: int | None = Field(None, description="If the seed was a patient of another source.")
    source_cohort_id: int | None = None

    def without_foreign_seed(self) -> Self:
        if self.seed_source_id is None or self.request is None:
            return self
        return self.model_copy(update={"request": self.request | {"person_id": None}})


class RestrictedCohort(Response):
    cohort_definition_id: int
    source_id: int
    name: str
    size: int | None = Field(description="Without profiles.view, null when under 5.")
    origin: Origin = Field(description="`source` is the source's own cohort table; Likemine stores the others.")


class Cohort(RestrictedCohort):
    size: int
    timing: Timing = Field(
        description="`index_date`: its start dates are index dates. `undated`: it came without dates, and an anchored "
        "feature set can lend them. `whole_record`: members were chosen on their whole record, so it has no outcomes."
    )
    feature_set: str
    write_back: WriteBack = Field("none", description="Whether it is in the cohort table of the results schema.")
    created_by: str | None = None
    created_at: datetime | None = None
    provenance: list[Step] = Field([], description="Oldest first. Not in listings.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def has_time_zero(self) -> bool:
        return self.timing == "index_date"

    def restricted(self) -> RestrictedCohort:
        return RestrictedCohort.model_validate(self.model_dump() | {"size": shown_count(self.size)})


class CohortPage(Response):
    cohorts: list[Cohort | RestrictedCohort] = Field(description="Highest id first, so stored ones come newest first.")
    next_cursor: str | None


class RestrictedSavedCohort(RestrictedCohort):
    job_id: str = ""
    warnings: list[str] = []


class SavedCohort(Cohort, Result):
    """A cohort that was just made or expanded."""

    job_id: str = ""
    added: int
    repeated: int = Field(0, description="Rows or hits for somebody who was a member already.")
    unknown: int = Field(0, description="Ids that are not in the source, and were left out.")
    unknown_ids: list[str] = Field([], description=f"The first {MAX_LISTED_IDS} of them.")
    not_written: int = Field(0, description="Members with no observed dates, which the source's table requires.")
    warnings: list[str] = Field([], description="These quote no value and no count from the data.")

    def restricted(self) -> RestrictedSavedCohort:
        return RestrictedSavedCohort(**super().restricted().model_dump(), job_id=self.job_id, warnings=self.warnings)


class ExportPreview(Result):
    size: int | None = Field(description="Counting stops at `limit` + 1. Without profiles.view, null when under 5.")
    min_score: float
    limit: int = Field(MAX_MEMBERS, description="The most members that a cohort can have.")
    warnings: list[str]

    def restricted(self) -> Self:
        return type(self)(size=shown_count(self.size or 0), min_score=self.min_score, warnings=self.warnings)


class DeletedCohort(Result):
    cohort_definition_id: int
    warnings: list[str] = []

    def restricted(self) -> Self:
        return self


class Member(Response):
    person_id: str
    cohort_start_date: date | None
    cohort_end_date: date | None
    score: float | None = Field(description="In the search that brought the member in.")


class MemberPage(Response):
    members: list[Member] = Field(description="Best score first, then by id.")
    next_cursor: str | None
