"""What happened to a search's hits or a cohort's members. Time is in days from each person's index date."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from likemine.api.cohorts import EXAMPLE_JOB, Population
from likemine.api.common import Concept, ConceptId, Request, Response, Result

MAX_TREATMENT_GROUPS = 6


class TreatmentAtIndex(Request):
    """Counts a drug exposure that starts inside a window around the index date, both ends included."""

    concept_ids: list[ConceptId] = Field(
        [],
        max_length=MAX_TREATMENT_GROUPS,
        description="Ingredients or drug classes, a group for each. By default, the three commonest ingredients.",
    )
    days_before: int = Field(30, ge=0, le=3650)
    days_after: int = Field(
        0, ge=0, le=3650, description="A landmark: whoever is not followed this long is left out of every group."
    )


class OutcomesRequest(Population):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"job_id": EXAMPLE_JOB, "split_by": "rest"},
                {"source_id": "demo", "cohort_definition_id": 1000, "split_by": "treatment"},
            ]
        }
    )

    outcome_concept_ids: list[ConceptId] = Field(
        [],
        max_length=1000,
        description="Conditions, drugs or procedures, with their descendants. Without any, the outcome is death.",
    )
    split_by: Literal["treatment", "rest"] | None = Field(
        None, description="`rest` adds everybody else in the anchored feature set as a second group."
    )
    treatment: TreatmentAtIndex = Field(default_factory=lambda: TreatmentAtIndex())

    @model_validator(mode="after")
    def _uses_its_treatment(self) -> Self:
        if self.treatment != TreatmentAtIndex() and self.split_by != "treatment":
            raise ValueError('treatment needs split_by: "treatment"')
        return self


class Curve(Response):
    """A step function in columns of equal length: day 0, then each day on which somebody's follow-up ends."""

    days: list[int]
    estimate: list[float] = Field(description="Survival for death, else cumulative incidence, at the end of the day.")
    lower: list[float] = Field(description="The 95% pointwise band, on the log-log scale.")
    upper: list[float]
    at_risk: list[int] = Field(description="At the start of the day.")
    events: list[int]
    censored: list[int]


class OutcomeGroup(Response):
    label: str
    persons: int
    events: int
    competing_deaths: int
    person_years: float
    events_per_year: float | None
    median_days: int | None = Field(description="When the curve reaches one half; null if it never does.")
    median_lower: int | None
    median_upper: int | None
    at_risk: list[int] = Field(description="On each of `at_risk_days`.")
    curve: Curve


class LogRank(Response):
    """Compares the outcome's own hazard: competing deaths count as censored."""

    statistic: float
    degrees_of_freedom: int
    p_value: float


class LeftOut(Response):
    """Persons of the cohort or search who are in no curve, by the first reason that applies."""

    not_in_feature_set: int = 0
    died_before_index: int = 0
    not_observed_at_index: int = 0
    had_outcome_by_index: int = 0
    ended_before_landmark: int = 0


class Treatment(Concept):
    """An ingredient with an exposure that starts after the index date and during follow-up."""

    persons: int
    share: float = Field(description="Of those followed.")
    new_users: int = Field(description="Those with no exposure on or before the index date.")
    median_days: float = Field(description="To the first such exposure.")


class Outcomes(Result):
    job_id: str = ""
    source_id: int
    feature_set: str
    snapshot: str
    method: Literal["kaplan-meier", "aalen-johansen"]
    outcome: list[Concept] = Field(description="Empty for death.")
    persons: int = Field(description="In the cohort or search.")
    followed: int = Field(description="Of those, alive and observed on their index date.")
    left_out: LeftOut
    late_deaths: int = Field(description="Deaths too long after the end of observation to count; they are censored.")
    at_risk_days: list[int]
    groups: list[OutcomeGroup]
    log_rank: LogRank | None = Field(description="Null with one group, or when no event tells the groups apart.")
    treatments: list[Treatment] = Field(description="The commonest first.")
    warnings: list[str]
