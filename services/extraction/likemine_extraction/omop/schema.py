"""The tables and columns that are read."""

from likemine.dimensions import CONCEPT_SETS, MEASUREMENTS, EventTable
from likemine.tabular import Column, Kind

PERSON, PERIODS, DEATH, VARIANTS = "person", "observation_period", "death", "genomic_variants"
CONCEPT, ANCESTORS = "concept", "concept_ancestor"
COHORT, RESULTS_COHORT, COHORT_NAMES = "cohort", "results.cohort", "cohort_definition"
LABS = "measurement"
SET_TABLES = {key: dimension.table.name for key, dimension in CONCEPT_SETS.items() if dimension.table}
EVENT_TABLES = [*SET_TABLES.values(), LABS]

_PERSON_ID = Column("person_id", Kind.ID)


def _date(name: str) -> Column:
    return Column(name, Kind.DATE, aliases=(f"{name}time",))


def _event_columns(table: EventTable, *others: Column) -> list[Column]:
    row_id = Column(f"{table.name}_id", Kind.ID, required=False, dispensable=True)
    return [_PERSON_ID, _date(table.date_column), Column(table.concept_column, Kind.ID), *others, row_id]


assert MEASUREMENTS.table is not None
_COHORT_COLUMNS = [
    Column("subject_id", Kind.ID, aliases=("person_id",)),
    Column("cohort_start_date", Kind.DATE),
    Column("cohort_definition_id", Kind.ID),
    Column("cohort_end_date", Kind.DATE, required=False),
]

# Where a table has them, the person comes first, then the date, then what happened; a row's own id is last.
COLUMNS: dict[str, list[Column]] = {
    PERSON: [
        _PERSON_ID,
        Column("year_of_birth", Kind.ID),
        Column("gender_concept_id", Kind.ID),
        Column("race_concept_id", Kind.ID, required=False),
    ],
    **{dimension.table.name: _event_columns(dimension.table) for dimension in CONCEPT_SETS.values() if dimension.table},
    LABS: _event_columns(
        MEASUREMENTS.table,
        Column("unit_concept_id", Kind.ID, required=False),
        Column("value_as_number", Kind.NUMBER, required=False),
        Column("measurement_datetime", Kind.DATETIME, required=False),
    ),
    PERIODS: [_PERSON_ID, _date("observation_period_start_date"), _date("observation_period_end_date")],
    DEATH: [_PERSON_ID, _date("death_date")],
    VARIANTS: [
        _PERSON_ID,
        Column("variant_date", Kind.DATE, required=False),
        Column("gene_symbol", aliases=("hugo_symbol", "gene")),
        Column("clinvar_significance", aliases=("clinical_significance",)),
        Column("hgvs_p", required=False, aliases=("hgvsp_short", "protein_change")),
    ],
    COHORT: _COHORT_COLUMNS,
    RESULTS_COHORT: _COHORT_COLUMNS,
    COHORT_NAMES: [Column("cohort_definition_id", Kind.ID), Column("cohort_definition_name")],
    CONCEPT: [Column("concept_id", Kind.ID), Column("concept_name"), Column("concept_class_id")],
    ANCESTORS: [
        Column("descendant_concept_id", Kind.ID),
        Column("ancestor_concept_id", Kind.ID),
        Column("min_levels_of_separation", Kind.ID),
    ],
}
SCANNED = [LABS, *SET_TABLES.values(), PERIODS, DEATH, VARIANTS, COHORT, RESULTS_COHORT]  # The largest first.


def stored_name(table: str) -> str:
    return COHORT if table == RESULTS_COHORT else table
