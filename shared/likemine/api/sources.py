"""Sources, their feature sets, and what computing one gives."""

from datetime import datetime
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from likemine.api.common import (
    CohortId,
    Concept,
    ConceptId,
    Name,
    Request,
    Response,
    Result,
    SourceId,
    Weight,
    shown_count,
)
from likemine.dimensions import SourceKind

DEFAULT_FEATURE_SET = "default"


class Anchor(Request):
    """What gives each person an index date. Set exactly one field."""

    cohort_definition_id: CohortId | None = Field(None, description="First entry into this cohort.")
    concept_ids: list[ConceptId] = Field([], max_length=1000, description="First of these or their descendants.")
    first_variant: bool = Field(False, description="First variant date.")

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if (self.cohort_definition_id is not None) + bool(self.concept_ids) + self.first_variant != 1:
            raise ValueError("give exactly one of cohort_definition_id, concept_ids and first_variant")
        return self


class FeatureSetRules(Request):
    anchor: Anchor | None = None
    lookback_days: int | None = Field(None, ge=0, le=100_000)
    pinned_labs: list[ConceptId] = Field([], max_length=50, description="Tests to keep beside the commonest 50.")

    @model_validator(mode="after")
    def _looks_back_from_an_anchor(self) -> Self:
        if self.lookback_days is not None and self.anchor is None:
            raise ValueError("lookback_days needs an anchor")
        return self


class ComputeRequest(FeatureSetRules):
    """A request that sets no rule computes the feature set by the rules that it has."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"source_id": "demo"},
                {"source_id": "demo", "feature_set": "at-sequencing", "anchor": {"first_variant": True}},
            ]
        }
    )

    source_id: SourceId
    feature_set: Name = DEFAULT_FEATURE_SET
    embed: bool = Field(False, description="Also add vectors, in a job of their own.")


class LabTest(Response):
    concept_id: int
    name: str
    unit_concept_id: int
    unit: str | None
    persons: int


class LabStatistics(LabTest):
    mean: float
    sd: float
    q1: float
    median: float
    q3: float


class CountedFinding(Response):
    table: str
    code: str = Field(description="The kind of finding, such as unknown_person.")
    message: str = Field(description="Quotes no value and no count from the data.")
    count: int | None


class Finding(CountedFinding):
    """Something that was dropped or is doubtful."""

    examples: list[str] = Field([])

    def restricted(self) -> CountedFinding:
        count = self.count and shown_count(self.count)
        return CountedFinding(table=self.table, code=self.code, message=self.message, count=count)


class SnapshotSummary(Response):
    kind: SourceKind
    rules: FeatureSetRules = Field(default_factory=lambda: FeatureSetRules())
    persons: int
    coverage: dict[str, int] = Field(description="Persons who have each dimension.")
    lab_statistics: list[LabStatistics] = Field([], description="The panel, in slot order.")
    quality: list[Finding] = Field([])


class VectorStatus(Response):
    state: Literal["missing", "queued", "running", "ready", "failed"] = "missing"
    job_id: str | None = None
    model: str | None = None
    layer: str | None = Field(None, description="Names the ready vectors inside their snapshot.")
    concepts: int | None = None
    nameless_concepts: int | None = None
    error: str | None = None


class RestrictedComputeResult(Response):
    job_id: str = ""
    source_id: int
    feature_set: str
    snapshot: str
    persons: int | None
    embedding_job_id: str | None = None
    warnings: list[str] = Field([], description="The gravest findings. The status has the whole quality report.")


class ComputeResult(RestrictedComputeResult, Result):
    persons: int

    def restricted(self) -> RestrictedComputeResult:
        return RestrictedComputeResult(**self.model_dump() | {"persons": shown_count(self.persons)})


class FeatureSetInfo(Response):
    name: str
    anchored: bool
    snapshot: str
    persons: int | None
    computed_at: datetime
    stale: bool
    vectors: VectorStatus


class SourceInfo(Response):
    """Never the location: it names a host or a path, and may hold a password."""

    id: int
    name: str
    kind: SourceKind
    dimensions: list[str]
    feature_sets: list[FeatureSetInfo]


class SourceList(Response):
    sources: list[SourceInfo]


class _Status(Response):
    source_id: int
    name: str
    kind: SourceKind
    feature_set: str
    feature_sets: list[str]
    computed: bool
    computing_job_id: str | None = None
    snapshot: str | None = None
    computed_at: datetime | None = None
    stale: bool = False
    anchored: bool = False
    vectors: VectorStatus = Field(default_factory=lambda: VectorStatus())


class RestrictedStatus(_Status):
    persons: int | None
    coverage: dict[str, int | None]
    lab_statistics: list[LabTest]
    quality: list[CountedFinding]


class Status(_Status):
    rules: FeatureSetRules | None = None
    persons: int = 0
    coverage: dict[str, int] = Field({}, description="Persons who have each dimension.")
    lab_statistics: list[LabStatistics] = Field([])
    quality: list[Finding] = Field([])

    def restricted(self) -> RestrictedStatus:
        return RestrictedStatus(
            **self.model_dump(include=set(_Status.model_fields)),
            persons=shown_count(self.persons),
            coverage={key: shown_count(count) for key, count in self.coverage.items()},
            lab_statistics=[LabTest(**test.model_dump()) for test in self.lab_statistics if shown_count(test.persons)],
            quality=[finding.restricted() for finding in self.quality],
        )


class DimensionSetting(Response):
    key: str
    description: str
    default_weight: float
    enabled: bool
    measures: list[str] = Field(description="Empty unless the dimension is a concept set.")


class DimensionList(Response):
    dimensions: list[DimensionSetting]


class DimensionChange(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"default_weight": 2.0}, {"enabled": False}]})

    default_weight: Weight | None = None
    enabled: bool | None = None


class FoundConcept(Concept):
    dimension: str
    persons: int | None = Field(description="Persons with the concept or one below it.")
    synonym: str | None = Field(None, description="The synonym that matched, when the name did not.")
    unit_concept_id: int | None = Field(None, description="For a lab test.")
    unit: str | None = None


class ConceptList(Result):
    concepts: list[FoundConcept]

    def restricted(self) -> "ConceptList":
        """Rare concepts are left out: that a small source holds one at all says something about a patient."""
        return ConceptList(concepts=[found for found in self.concepts if shown_count(found.persons or 0)])
