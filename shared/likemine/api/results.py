"""What a search or a comparison gives, in both privacy tiers."""

from typing import Literal, Self

from pydantic import Field

from likemine.api.common import Concept, Measure, Response, Result, shown_count
from likemine.api.search import Mode, RankBy
from likemine.dimensions import AGE_BUCKET_YEARS

OLDEST_RESTRICTED_AGE = 90  # Older ages are rare enough to identify somebody.


class Feature(Concept):
    """A concept, a lab test or a gene; a gene's `concept_id` is its symbol."""

    prevalence: float = Field(description="The share of the source that has it.")


class TermMatch(Response):
    """One line of a best-match or likelihood explanation."""

    side: Literal["seed", "candidate"] = Field(description="Whose term this is.")
    term: Concept
    match: Concept | None = Field(description="The other side's best match.")
    ancestor: Concept | None = Field(None, description="Their most informative common ancestor.")
    score: float = Field(description="The raw similarity, or the term's contribution to the log likelihood ratio.")
    excluded: bool = Field(False, description="The seed was found not to have the term.")


class Outline(Response):
    """What either tier may know about a patient."""

    age_bucket: int | None = Field(description="Age divided by 5, rounded down.")
    gender_concept_id: int | None
    counts: dict[str, int] = Field(description="Features in each dimension.")


class Scores(Response):
    match_score: float = Field(description="Counts what the candidate lacks against it.")
    overall_score: float = Field(description="Over the dimensions that both have.")
    coverage: float = Field(description="How much of the seed could be compared.")
    dimension_scores: dict[str, float | None] = Field(description="Null where there is nothing to compare.")


class RestrictedHit(Outline, Scores):
    rank: int
    z_score: float | None = Field(None, description="Standard deviations above the mean candidate.")
    cosine: float | None = Field(None, description="In embedding mode, between the two patient vectors.")


class Hit(RestrictedHit):
    person_id: str
    label: str | None = None
    shared_features: dict[str, list[Feature]] = Field(description="The rarest few in each dimension, rarest first.")
    best_matches: dict[str, list[TermMatch]] = {}


class RestrictedSeed(Outline):
    kind: Literal["person", "cohort", "profile"]
    members: int | None = Field(None, description="A cohort's members in this feature set.")


class SeedInfo(RestrictedSeed):
    person_id: str | None = None
    label: str | None = None
    cohort_definition_id: int | None = None


class TypicalScore(Response):
    """How candidates in general score against the seed, from an evenly spread sample."""

    sample: int
    median: float
    mean: float
    sd: float
    unusual_above: float = Field(description="Three standard deviations above the mean.")
    stands_out: bool = Field(description="Whether the first hit is above that.")


class SearchMetadata(Response):
    source_id: int
    feature_set: str
    anchored: bool
    snapshot: str
    candidates: int | None = Field(description="Those who pass the filters, the seed aside.")
    requested_mode: Mode
    rank_by: RankBy
    weights: dict[str, float]
    measures: dict[str, Measure]
    typical: TypicalScore | None = None
    cached: bool = False
    warnings: list[str] = []


class RestrictedSearchResponse(Response):
    job_id: str
    mode: Mode
    seed: RestrictedSeed
    similar_patients: list[RestrictedHit]
    metadata: SearchMetadata


class SearchResponse(Result):
    job_id: str = ""
    mode: Mode = Field(description="The mode that ran.")
    seed: SeedInfo
    similar_patients: list[Hit]
    metadata: SearchMetadata

    def stamped(self, job_id: str, cached: bool) -> Self:
        metadata = self.metadata.model_copy(update={"cached": cached})
        return self.model_copy(update={"job_id": job_id, "metadata": metadata})

    def may_be_cached(self) -> bool:
        return self.mode == self.metadata.requested_mode

    def restricted(self) -> RestrictedSearchResponse:
        """Only the fields that the restricted classes list are copied."""
        seen = RestrictedSearchResponse.model_validate(self.model_dump())
        seen.metadata.candidates = shown_count(self.metadata.candidates or 0)
        for outline in (seen.seed, *seen.similar_patients):
            if outline.age_bucket is not None:
                outline.age_bucket = min(outline.age_bucket, OLDEST_RESTRICTED_AGE // AGE_BUCKET_YEARS)
        return seen


class ComparedPerson(Outline):
    person_id: str
    label: str | None = None
    age: int | None
    race_concept_id: int | None


class ConceptComparison(Response):
    """Rolled-up concepts, rarest first."""

    shared: list[Feature]
    only_a: list[Feature]
    only_b: list[Feature]


class LabComparison(Response):
    concept_id: int
    name: str
    unit_concept_id: int
    unit: str | None
    value_a: float | None
    value_b: float | None
    z_a: float | None
    z_b: float | None


class GeneComparison(Response):
    """Tier 3 is pathogenic, 2 likely pathogenic, 1 uncertain."""

    gene_symbol: str
    tier_a: int | None
    tier_b: int | None
    changes_a: list[str]
    changes_b: list[str]


class Comparison(Scores, Result):
    job_id: str = ""
    snapshot: str
    weights: dict[str, float]
    measures: dict[str, Measure]
    person_a: ComparedPerson
    person_b: ComparedPerson
    concepts: dict[str, ConceptComparison]
    labs: list[LabComparison]
    genes: list[GeneComparison]
    best_matches: dict[str, list[TermMatch]]
    warnings: list[str]
