"""Measuring how good a source's matches are, and learning weights that make them better."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from likemine.api.common import (
    Aggregate,
    CohortId,
    ConceptId,
    DimensionKey,
    Measure,
    Name,
    PersonId,
    Request,
    Response,
    Result,
    ShortText,
    SourceId,
    Weight,
)
from likemine.api.jobs import FileResult
from likemine.api.search import MAX_FILTER_ITEMS, MAX_PROFILE_TERMS, Mode, RankBy
from likemine.api.sources import DEFAULT_FEATURE_SET

MAX_SEEDS = 4000
MAX_LABELS = 2_000_000
MAX_CASES = 20_000
MAX_LABEL_COHORTS = 1000

Databases = Annotated[list[ShortText], Field(max_length=MAX_FILTER_ITEMS)]
ChartFormat = Literal["svg", "png", "pdf"]


class Labels(Request):
    """A neighbour is right if it shares a label with the seed. A person may have several."""

    kind: Literal["labels"] = "labels"
    cohort_ids: list[CohortId] = Field([], max_length=MAX_LABEL_COHORTS, description="Each cohort is a label.")
    groups: dict[ShortText, list[PersonId]] = Field({}, description="Each label, with the persons who have it.")
    labelled_only: bool = Field(False, description="Leave unlabelled persons out, instead of counting them as wrong.")

    @model_validator(mode="after")
    def _has_labels(self) -> Self:
        if not self.cohort_ids and not self.groups:
            raise ValueError("give cohort_ids or groups")
        if sum(map(len, self.groups.values())) > MAX_LABELS:
            raise ValueError(f"give at most {MAX_LABELS:,} labels")
        return self


class HiddenDimension(Request):
    """Neighbours are found without one dimension, and should still resemble the seed in it."""

    kind: Literal["dimension"] = "dimension"
    dimension: DimensionKey = "conditions"


class Outcome(Request):
    """In an anchored feature set, what happened to the neighbours should foretell what happened to the seed."""

    kind: Literal["outcome"] = "outcome"
    concept_ids: list[ConceptId] = Field([], max_length=1000, description="Without any, the outcome is death.")


class Simulation(Request):
    """Patients are made up from a pool of diseases, and each should find its own among the pool."""

    kind: Literal["simulation"] = "simulation"
    databases: Databases = Field([], description="Where the pool comes from. By default OMIM, if the source has it.")
    pool: int = Field(60, ge=2, le=2000)
    fewest_terms: int = Field(10, ge=1, description="Of a disease in the pool.")
    most_terms: int = Field(30, ge=1)
    patients: int = Field(3, ge=1, le=100, description="For each disease.")
    terms: int = Field(3, ge=1, le=100, description="The disease's own terms in a patient.")
    imprecision: float = Field(0.8, ge=0, le=1, description="The chance that one gives way to a near ancestor.")
    noise: int = Field(4, ge=0, le=100, description="Terms of other diseases in a patient.")
    repeats: int = Field(1, ge=1, le=100, description="Pools, drawn with successive random seeds.")

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if not self.terms <= self.fewest_terms <= self.most_terms:
            raise ValueError("terms must not exceed fewest_terms, nor fewest_terms most_terms")
        if self.pool * self.patients * self.repeats > MAX_CASES:
            raise ValueError(f"pool × patients × repeats must not exceed {MAX_CASES:,}")
        return self


class Case(Request):
    id: PersonId | None = None
    disease: ShortText
    observed: list[ShortText] = Field(max_length=MAX_PROFILE_TERMS)
    excluded: list[ShortText] = Field([], max_length=MAX_PROFILE_TERMS)


class Cases(Request):
    """Diagnosed patients, each of whom should find their disease in the catalogue."""

    kind: Literal["cases"] = "cases"
    cases: list[Case] = Field(min_length=1, max_length=MAX_CASES)
    databases: Databases = Field([], description="Whose diseases are ranked. By default, those of the diagnoses.")


PatientObjective = Labels | HiddenDimension | Outcome
DiseaseObjective = Simulation | Cases


class Study(Request):
    """What evaluating and tuning both take. The weights and the preset make the default that is compared."""

    source_id: SourceId
    feature_set: Name = DEFAULT_FEATURE_SET
    preset: Name | None = None
    weights: dict[DimensionKey, Weight] = {}
    measures: list[Measure] = Field([], max_length=20, description="Those to try. By default, all that can run.")
    k: int = Field(25, ge=1, le=200, description="Neighbours of each seed.")
    random_seed: int = Field(0, ge=0, lt=2**32)


class EvaluateRequest(Study):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "source_id": "demo",
                    "objective": {"kind": "labels", "cohort_ids": [1, 2]},
                    "measures": ["jaccard", "ic_jaccard"],
                    "seeds": 20,
                },
                {"source_id": "diseases", "objective": {"kind": "simulation", "repeats": 10}},
            ]
        }
    )

    objective: Annotated[PatientObjective | DiseaseObjective, Field(discriminator="kind")] | None = Field(
        None, description="By default a simulation for a catalogue, and a hidden dimension for patients."
    )
    seeds: int | None = Field(None, ge=2, le=MAX_SEEDS, description="Patients drawn: 200, or 1,000 for an outcome.")
    aggregates: list[Aggregate] = Field(
        [], max_length=4, description="Those to try with each best-match measure: bma, and for a catalogue one_sided."
    )
    modes: list[Mode] = Field([], max_length=2, description="By default, embedding mode too if there are vectors.")
    chart: ChartFormat | None = Field("svg", description="The format of the job's file; null draws no chart.")


class TuneRequest(Study):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "source_id": "demo",
                    "objective": {"kind": "labels", "cohort_ids": [1, 2]},
                    "measures": ["jaccard", "ic_jaccard"],
                    "seeds": 20,
                }
            ]
        }
    )

    objective: Annotated[PatientObjective, Field(discriminator="kind")] | None = None
    seeds: int | None = Field(
        None, ge=4, le=MAX_SEEDS, description="Half to learn from, half to report on: 400, or 2,000 for an outcome."
    )
    save_as: Name | None = Field(None, description="The name of a new preset for what is learnt.")
    replace: bool = Field(False, description="Overwrite a preset of that name.")


class Estimate(Response):
    """A figure with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


class MethodReport(Response):
    name: str
    measure: Measure | None = Field(None, description="Used for every concept dimension; null keeps the default's.")
    aggregate: Aggregate | None = None
    mode: Mode | None = Field(None, description="Null for random neighbours.")
    rank_by: RankBy | None = None
    model: str | None = None
    metrics: dict[str, Estimate]
    repeats: list[float] = Field([], description="In a repeated simulation, the MRR of each pool.")


class Report(Response):
    source_id: int
    feature_set: str
    snapshot: str
    objective: str
    title: str = Field(description="What was measured, in words.")
    metric: str = Field(description="The chief one of each method's metrics.")
    seeds: int = Field(description="The patients behind each figure.")
    methods: list[MethodReport]
    warnings: list[str]


class Evaluation(Report, FileResult):
    """Its file is the chart."""

    job_id: str = ""


class Tuning(Report, Result):
    """Its methods are measured on seeds that it did not learn from."""

    job_id: str = ""
    weights: dict[str, float]
    measures: dict[str, Measure]
    training_seeds: int
    gain: Estimate = Field(description="Tuned minus default, in the chief metric.")
    ratio: float | None = Field(description="Tuned over default.")
    verdict: Literal["better", "no better", "worse"] = Field(description="By the whole interval of the gain.")
    preset: str | None

    @property
    def summary(self) -> str:
        default, tuned = (method.metrics[self.metric].value for method in self.methods[-2:])
        return (
            f"{self.verdict.capitalize()} than the default: {self.metric} {tuned:.3f} against {default:.3f} on "
            f"{self.seeds:,} held-out seeds (95% interval of the gain: {self.gain.low:+.3f} to {self.gain.high:+.3f})."
        )
