"""What a search or a comparison asks for."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from likemine.api.common import (
    Aggregate,
    CohortId,
    ConceptId,
    DimensionKey,
    Measure,
    Name,
    PersonId,
    Request,
    Score,
    ShortText,
    SourceId,
    Weight,
)
from likemine.api.sources import DEFAULT_FEATURE_SET
from likemine.dimensions import CONCEPT_SETS, OLDEST_AGE
from likemine.significance import tier_of

MAX_LIMIT = 1000
MAX_PROFILE_TERMS = 2000
MAX_FILTER_ITEMS = 50

Mode = Literal["interpretable", "embedding"]
RankBy = Literal["match_score", "overall_score"]
Age = Annotated[int, Field(ge=0, le=OLDEST_AGE)]
AgeBound = Annotated[int, Field(ge=0, le=200)]


class LabValue(Request):
    concept_id: ConceptId
    value: float
    unit_concept_id: ConceptId | None = Field(None, description="Values are compared only in the same unit.")


class Variant(Request):
    gene_symbol: ShortText
    clinvar_significance: ShortText = "pathogenic"
    hgvs_p: ShortText | None = None

    @field_validator("clinvar_significance")
    @classmethod
    def _has_a_tier(cls, label: str) -> str:
        if tier_of(label) is None:
            raise ValueError("use pathogenic, likely pathogenic, uncertain significance, likely benign or benign")
        return label


class Profile(Request):
    """A patient who is not in the source. Concepts are given as recorded, and labs as raw values."""

    age: Age | None = None
    gender_concept_id: ConceptId | None = None
    race_concept_id: ConceptId | None = None
    conditions: list[ConceptId] = Field([], max_length=MAX_PROFILE_TERMS)
    drugs: list[ConceptId] = Field([], max_length=MAX_PROFILE_TERMS)
    procedures: list[ConceptId] = Field([], max_length=MAX_PROFILE_TERMS)
    measurements: list[LabValue] = Field([], max_length=MAX_PROFILE_TERMS)
    variants: list[Variant] = Field([], max_length=MAX_PROFILE_TERMS)
    phenotypes: list[ShortText] = Field([], max_length=MAX_PROFILE_TERMS)
    excluded_phenotypes: list[ShortText] = Field([], max_length=MAX_PROFILE_TERMS)


class VariantFilter(Request):
    gene_symbol: ShortText
    hgvs_p: ShortText | None = Field(None, description="Without it, any variant in the gene.")


class Filters(Request):
    """A candidate must pass every filter, and every item in it."""

    age_range: tuple[AgeBound, AgeBound] | None = Field(None, description="Years, both ends included.")
    gender_concept_id: ConceptId | None = None
    has_concepts: list[ConceptId | ShortText] = Field([], max_length=MAX_FILTER_ITEMS, description="Or a descendant.")
    lacks_concepts: list[ConceptId | ShortText] = Field([], max_length=MAX_FILTER_ITEMS)
    has_variants: list[VariantFilter] = Field([], max_length=MAX_FILTER_ITEMS)
    in_cohort: CohortId | None = None
    not_in_cohort: CohortId | None = None
    databases: list[ShortText] = Field([], max_length=MAX_FILTER_ITEMS, description="Any of these id prefixes: OMIM.")

    @field_validator("age_range")
    @classmethod
    def _ascends(cls, ages: tuple[int, int] | None) -> tuple[int, int] | None:
        if ages and ages[0] > ages[1]:
            raise ValueError("the lower age comes first")
        return ages

    @property
    def cohort_ids(self) -> list[int]:
        return [cohort_id for cohort_id in (self.in_cohort, self.not_in_cohort) if cohort_id is not None]


class ScoringOptions(Request):
    """How pairs in one source are scored. What is left out comes from the preset, then from the defaults."""

    source_id: SourceId
    feature_set: Name = DEFAULT_FEATURE_SET
    preset: Name | None = None
    weights: dict[DimensionKey, Weight] = {}
    measures: dict[DimensionKey, Measure] = {}
    aggregate: Aggregate = Field("bma", description="How a best-match measure sums up its matches.")

    @field_validator("measures")
    @classmethod
    def _are_for_concept_sets(cls, measures: dict[str, Measure]) -> dict[str, Measure]:
        if not measures.keys() <= CONCEPT_SETS.keys():
            raise ValueError(f"only {', '.join(CONCEPT_SETS)} have a choice of measure")
        return measures


class SearchOptions(ScoringOptions):
    """A search without its seed."""

    mode: Mode = "interpretable"
    limit: int = Field(25, ge=1, le=MAX_LIMIT)
    min_score: Score = 0
    rank_by: RankBy = "match_score"
    filters: Filters = Field(default_factory=lambda: Filters())


class SearchRequest(SearchOptions):
    """The seed is one of `person_id`, `cohort_definition_id` and `profile`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"source_id": "demo", "person_id": "1", "weights": {"genomics": 5}, "filters": {"age_range": [50, 75]}},
                {"source_id": "demo", "cohort_definition_id": 1, "measures": {"conditions": "ic_jaccard"}},
                {"source_id": "diseases", "profile": {"phenotypes": ["HP:0001250", "HP:0000252"]}},
            ]
        }
    )

    person_id: PersonId | None = None
    seed_source_id: SourceId | None = Field(None, description="Where `person_id` is, if not in the searched source.")
    seed_feature_set: Name = Field(DEFAULT_FEATURE_SET, description="The feature set of `seed_source_id`.")
    cohort_definition_id: CohortId | None = None
    centroid: Literal["mean", "union"] = "mean"
    profile: Profile | None = None

    @model_validator(mode="after")
    def _has_one_seed(self) -> Self:
        if sum(seed is not None for seed in (self.person_id, self.cohort_definition_id, self.profile)) != 1:
            raise ValueError("give exactly one of person_id, cohort_definition_id and profile")
        if self.seed_source_id is not None and self.person_id is None:
            raise ValueError("seed_source_id needs a person_id")
        if self.seed_feature_set != DEFAULT_FEATURE_SET and self.seed_source_id is None:
            raise ValueError("seed_feature_set needs a seed_source_id")
        return self


class CohortSearchRequest(SearchRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"source_id": "demo", "cohort_definition_id": 1}]})

    cohort_definition_id: CohortId


class CompareRequest(ScoringOptions):
    """`person_a` is the seed."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"source_id": "demo", "person_a": "1", "person_b": "2", "weights": {"drugs": 2}}]
        }
    )

    person_a: PersonId
    person_b: PersonId


class ConceptQuery(Request):
    source_id: SourceId
    q: ShortText = Field(description="Words of a name or synonym, in any order, or an id.")
    feature_set: Name = DEFAULT_FEATURE_SET
    dimension: DimensionKey | None = None
    limit: int = Field(20, ge=1, le=200)
