"""Similarity between terms. The output fields are those of OAK's similarity model."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, model_validator

from likemine.api.common import Aggregate, DimensionKey, PersonId, Request, Response, Result, SourceId

MAX_LISTED_TERMS = 25_000
MAX_COMPARED_PAIRS = 25_000_000
MAX_RETURNED_ROWS = 25_000

Metric = Literal["ancestor_information_content", "jaccard_similarity", "phenodigm_score", "cosine_similarity"]
Cosine = Literal["closure", "text"]
Term = PersonId  # A short text, or a number read as one.
TermList = Annotated[
    list[Term],
    Field(min_length=1, max_length=MAX_LISTED_TERMS, description="Ids, labels, or selectors such as `.all`."),
]


class TermRequest(Request):
    source_id: SourceId
    predicates: list[Term] = Field(["any"], min_length=1, max_length=50, description="is_a, part_of, any and so on.")
    use_associations: bool = Field(False, description="Take information content from the source's own records.")
    dimension: DimensionKey | None = Field(None, description="Whose records, in an OMOP source. Default: conditions.")


class TwoSetsRequest(TermRequest):
    subjects: TermList
    objects: TermList
    information_content: dict[Term, Annotated[float, Field(ge=0, le=1e6)]] | None = Field(
        None, max_length=MAX_LISTED_TERMS, description="Your own values by term, in place of computed ones."
    )
    cosine: Cosine = Field("closure", description="Between sets of ancestors, or between the labels' text embeddings.")

    @model_validator(mode="after")
    def _has_one_source_of_information(self) -> Self:
        if self.use_associations and self.information_content is not None:
            raise ValueError("give use_associations or information_content, not both")
        return self


_EXAMPLES: list[JsonValue] = [
    {"source_id": "demo", "subjects": ["Progression of cancer"], "objects": [".anc", "Progression of cancer"]},
    {"source_id": "diseases", "subjects": ["HP:0001250", "Microcephaly"], "objects": ["HP:0002069"]},
]


class TermSimilarityRequest(TwoSetsRequest):
    model_config = ConfigDict(json_schema_extra={"examples": _EXAMPLES})

    min_jaccard_similarity: float = Field(0, ge=0, le=1)
    min_ancestor_information_content: float = Field(0, ge=0)


class TermSetRequest(TwoSetsRequest):
    model_config = ConfigDict(json_schema_extra={"examples": _EXAMPLES})

    metric: Metric = "ancestor_information_content"
    aggregate: Aggregate = "bma"


class InformationRequest(TermRequest):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"source_id": "demo", "terms": ["Progression of cancer"]},
                {"source_id": "diseases", "terms": ["HP:0001250"]},
            ]
        }
    )

    terms: TermList = Field([".all"])


class TermPair(Response):
    subject_id: str
    subject_label: str | None = None
    object_id: str
    object_label: str | None = None
    ancestor_id: str | None = Field(description="The most informative common ancestor.")
    ancestor_label: str | None = None
    object_information_content: float | None
    subject_information_content: float | None
    ancestor_information_content: float = Field(description="Resnik's similarity, in bits.")
    jaccard_similarity: float
    cosine_similarity: float
    dice_similarity: float
    phenodigm_score: float


class TermPairList(Result):
    pairs: list[TermPair]
    warnings: list[str]


class TermInfo(Response):
    id: str
    label: str | None = None


class BestMatch(Response):
    match_source: str
    score: float
    similarity: TermPair
    match_source_label: str | None = None
    match_target: str
    match_target_label: str | None = None
    match_subsumer: str | None
    match_subsumer_label: str | None = None


class TermSetSimilarity(Result):
    subject_termset: dict[str, TermInfo]
    object_termset: dict[str, TermInfo]
    subject_best_matches: dict[str, BestMatch]
    object_best_matches: dict[str, BestMatch]
    average_score: float = Field(description="By the chosen aggregate.")
    best_score: float
    metric: Metric
    warnings: list[str]


class TermInformation(Response):
    id: str
    information_content: float


class InformationList(Result):
    terms: list[TermInformation]
    warnings: list[str]
