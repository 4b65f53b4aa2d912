"""The dimensions on which patients are compared. Another concept set is one more declaration here."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

SourceKind = Literal["omop", "hpoa", "phenopackets", "associations"]
PUBLIC_KINDS: frozenset[SourceKind] = frozenset({"hpoa"})  # These hold no patients.


class RollUp(Enum):
    """Which of its ancestors a recorded concept stands for."""

    NONE = auto()
    THREE_LEVELS = auto()
    INGREDIENTS = auto()
    CLOSURE = auto()


@dataclass(frozen=True)
class EventTable:
    name: str
    concept_column: str
    date_column: str


@dataclass(frozen=True)
class Dimension:
    key: str
    description: str
    roll_up: RollUp | None = None  # Set for concept sets.
    table: EventTable | None = None


DEMOGRAPHICS = Dimension("demographics", "Age, gender and race")
CONDITIONS = Dimension(
    "conditions",
    "Diagnoses, with their ancestors up to three levels",
    RollUp.THREE_LEVELS,
    EventTable("condition_occurrence", "condition_concept_id", "condition_start_date"),
)
MEASUREMENTS = Dimension(
    "measurements",
    "The latest value of each common lab test, as a z-score",
    table=EventTable("measurement", "measurement_concept_id", "measurement_date"),
)
DRUGS = Dimension(
    "drugs",
    "Drugs, by ingredient",
    RollUp.INGREDIENTS,
    EventTable("drug_exposure", "drug_concept_id", "drug_exposure_start_date"),
)
PROCEDURES = Dimension(
    "procedures",
    "Procedures, as recorded",
    RollUp.NONE,
    EventTable("procedure_occurrence", "procedure_concept_id", "procedure_date"),
)
GENOMICS = Dimension("genomics", "Genes with a variant, by clinical significance")
PHENOTYPES = Dimension("phenotypes", "Ontology terms, such as HPO's", RollUp.CLOSURE)

DIMENSIONS = {d.key: d for d in (DEMOGRAPHICS, CONDITIONS, MEASUREMENTS, DRUGS, PROCEDURES, GENOMICS, PHENOTYPES)}
CONCEPT_SETS = {key: dimension for key, dimension in DIMENSIONS.items() if dimension.roll_up}

DIMENSIONS_OF_KIND: dict[SourceKind, list[str]] = {
    "omop": [key for key in DIMENSIONS if key != PHENOTYPES.key],
    "hpoa": [PHENOTYPES.key],
    "phenopackets": [DEMOGRAPHICS.key, GENOMICS.key, PHENOTYPES.key],
    "associations": [PHENOTYPES.key],
}

AGE_BUCKET_YEARS = 5
FEMALE, MALE = 8532, 8507
GENDERS = {FEMALE: "Female", MALE: "Male"}
OLDEST_AGE = 120
