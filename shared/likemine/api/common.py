"""Field types and base classes for every body."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, StringConstraints

from likemine.dimensions import DIMENSIONS
from likemine.errors import ForbiddenError

SMALLEST_SHOWN_COUNT = 5
PRINTABLE = r"^[^\x00-\x1f]*$"
_NAME = r"^[A-Za-z][A-Za-z0-9_.-]*$"
_PATTERN_RULES = {
    PRINTABLE: "must hold no line break, tab or other control character",
    _NAME: "must start with a letter, and hold only letters, digits, dots, - and _",
}


class Request(BaseModel):
    """A misspelt field must not pass for a default, so unknown fields are refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Response(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Result(Response):
    """What a job gives. The restricted tier sees nothing of a result until its class says what may be seen."""

    def restricted(self) -> Response:
        raise ForbiddenError("This result needs the permission profiles.view.")

    def stamped(self, job_id: str, cached: bool) -> Self:
        """The result as one job's own: a cached one was first made for another."""
        return self.model_copy(update={"job_id": job_id}) if "job_id" in type(self).model_fields else self

    def may_be_cached(self) -> bool:
        return True


class Concept(Response):
    concept_id: int | str = Field(description="An OMOP concept id, or an ontology term such as HP:0001250.")
    name: str


def shown_count(count: int) -> int | None:
    """A count as the restricted tier sees it: a small one could single out a person."""
    return None if 0 < count < SMALLEST_SHOWN_COUNT else count


def message_of(fault: Mapping[str, Any]) -> str:
    """One of pydantic's faults, in words that need no knowledge of pydantic or of regular expressions."""
    return _PATTERN_RULES.get(fault.get("ctx", {}).get("pattern")) or str(fault["msg"]).removeprefix("Value error, ")


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _known_dimension(key: str) -> str:
    if key not in DIMENSIONS:
        raise ValueError(f"unknown dimension; choose from {', '.join(DIMENSIONS)}")
    return key


ShortText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=PRINTABLE)]
Name = Annotated[str, StringConstraints(pattern=_NAME, max_length=64)]
PersonId = Annotated[ShortText, BeforeValidator(_number_as_text, json_schema_input_type=StrictInt | ShortText)]
SourceId = Annotated[PersonId, Field(description="A source's number or name.")]
ConceptId = Annotated[int, Field(ge=-(2**63), lt=2**63)]
CohortId = Annotated[int, Field(ge=-(2**63), lt=2**63)]
DimensionKey = Annotated[str, AfterValidator(_known_dimension), Field(json_schema_extra={"enum": [*DIMENSIONS]})]
Weight = Annotated[float, Field(ge=0, le=10)]
Score = Annotated[float, Field(ge=0, le=1)]
Measure = Literal[
    "jaccard", "ic_jaccard", "jaccard_bma", "resnik_bma", "phenodigm_bma", "cosine_bma", "mean_vector", "likelihood"
]
Aggregate = Literal["bma", "one_sided", "max", "oak"]
