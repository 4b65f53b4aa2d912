"""What sets a search's hits or a cohort's members apart from the whole source, or from a second cohort."""

from pydantic import ConfigDict, Field

from likemine.api.cohorts import EXAMPLE_JOB, Population
from likemine.api.common import CohortId, Concept, Response, Result

_SMD = "The standardised mean difference, over the root of the mean of both variances. Null if neither side varies."


class ProfileRequest(Population):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"job_id": EXAMPLE_JOB}, {"source_id": "demo", "cohort_definition_id": 1, "against_cohort": 2}]
        }
    )

    against_cohort: CohortId | None = Field(None, description="By default, the reference is the whole feature set.")
    limit: int = Field(15, ge=1, le=500, description="Features listed per dimension and direction.")


class Share(Response):
    persons: int
    share: float
    reference_persons: int
    reference_share: float
    smd: float | None = Field(description=_SMD)


class ConceptShare(Share, Concept):
    """A gene's `concept_id` is its symbol, and its name adds the lowest tier that counts."""


class AgeBand(Share):
    label: str = Field(examples=["60–69"])


class Mean(Response):
    """Over those who have a value."""

    persons: int
    mean: float | None
    sd: float | None
    reference_persons: int
    reference_mean: float | None
    reference_sd: float | None
    smd: float | None = Field(description=_SMD)


class LabMean(Mean, Concept):
    unit_concept_id: int
    unit: str | None


class CohortProfile(Result):
    job_id: str = ""
    source_id: int
    feature_set: str
    snapshot: str
    persons: int
    not_in_feature_set: int
    reference: str = Field(description="What it is compared with.")
    reference_persons: int
    age: Mean | None = None
    age_bands: list[AgeBand] = []
    genders: list[ConceptShare] = []
    races: list[ConceptShare] = []
    coverage: dict[str, Share] = Field(description="Persons who have each dimension.")
    over_represented: dict[str, list[ConceptShare]] = Field(description="Per dimension, the largest `smd` first.")
    under_represented: dict[str, list[ConceptShare]]
    labs: list[LabMean] = Field(description="The largest difference first.")
    warnings: list[str]
