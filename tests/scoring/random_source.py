"""Random records, both as a naive source and as a CDM on disk."""

import random
from datetime import date

import pyarrow as pa
import pyarrow.parquet

from tests.scoring.naive import SETS, NaiveSource, Record

YEAR = 2020
DAY = date(YEAR, 6, 1)
GENDERS, RACES, GENES = [8507, 8532], [8527, 8516, 8515], ["BRCA1", "EGFR", "KRAS", "TP53"]
LABS = range(9001, 9009)
LABELS = {1: "VUS", 2: "Likely pathogenic", 3: "Pathogenic"}
CONCEPTS = {"conditions": range(1000, 1400), "drugs": range(2000, 2040), "procedures": range(3000, 3030)}
TABLES = {
    "conditions": ("condition_occurrence", "condition_concept_id", "condition_start_date"),
    "drugs": ("drug_exposure", "drug_concept_id", "drug_exposure_start_date"),
    "procedures": ("procedure_occurrence", "procedure_concept_id", "procedure_date"),
}


def random_hierarchy(rng):
    ancestors = {}
    for concepts in CONCEPTS.values():
        for position, concept in enumerate(concepts):
            ancestors[concept] = {concept: 0}
            for parent in rng.sample(concepts[:position], min(position, rng.choice([0, 1, 1, 1, 2]))):
                for ancestor, distance in ancestors[parent].items():
                    ancestors[concept][ancestor] = min(distance + 1, ancestors[concept].get(ancestor, 99))
    return ancestors


def random_record(rng, person_id, lacking=(), presence=0.7):
    def has(key):
        return key not in lacking and rng.random() < presence

    def some(concepts):
        most = rng.choice([2, 2, 5, 12, 300 if rng.random() < 0.02 else 3])
        return {concepts[-1 - int(len(concepts) * rng.random() ** 3)] for _ in range(rng.randint(1, most))}

    return Record(
        person_id,
        rng.randint(0, 100) if has("demographics") else None,
        rng.choice(GENDERS) if has("demographics") else None,
        rng.choice(RACES) if has("demographics") else None,
        {key: some(CONCEPTS[key]) if has(key) else set() for key in SETS},
        {
            test: round(rng.gauss(50, 10) * rng.choice([1] * 40 + [-9, 400]), 1)
            for test in some(LABS)
            if has("measurements")
        },
        {gene: rng.randint(1, 3) for gene in rng.sample(GENES, rng.randint(1, 2)) if has("genomics")},
    )


def random_source(seed, persons, lacking=(), presence=0.7):
    rng = random.Random(seed)
    ancestors = random_hierarchy(rng)
    ids = rng.sample(range(-(2**61), 2**61), persons)
    records = [random_record(rng, person_id, lacking, presence) for person_id in ids]
    return NaiveSource(records, ancestors, set(CONCEPTS["drugs"][2:14]))


def write_cdm(source, folder, cohorts):
    """`cohorts` maps a cohort's id to its members' ids."""
    folder.mkdir()
    records = source.records.values()

    def write(name, columns, rows):
        if rows := [dict(zip(columns, row, strict=True)) for row in rows]:
            pyarrow.parquet.write_table(pa.Table.from_pylist(rows), folder / f"{name}.parquet")

    write(
        "person",
        ["person_id", "year_of_birth", "gender_concept_id", "race_concept_id"],
        ((r.id, 1800 if r.age is None else YEAR - r.age, r.gender or 0, r.race or 0) for r in records),
    )
    write(
        "observation_period",
        ["person_id", "observation_period_start_date", "observation_period_end_date"],
        ((r.id, date(YEAR, 1, 1), date(YEAR, 12, 31)) for r in records),
    )
    for key, (table, concept, day) in TABLES.items():
        write(table, ["person_id", concept, day], ((r.id, c, DAY) for r in records for c in r.concepts[key]))
    write(
        "measurement",
        ["person_id", "measurement_concept_id", "measurement_date", "value_as_number", "unit_concept_id"],
        ((r.id, test, DAY, value, 0) for r in records for test, value in r.labs.items()),
    )
    write(
        "genomic_variants",
        ["person_id", "gene_symbol", "clinvar_significance"],
        ((r.id, gene, LABELS[tier]) for r in records for gene, tier in r.genes.items()),
    )
    write(
        "concept",
        ["concept_id", "concept_name", "concept_class_id"],
        ((c, f"Concept {c}", "Ingredient" if c in source.ingredients else "Other") for c in [*source.ancestors, *LABS]),
    )
    write(
        "concept_ancestor",
        ["descendant_concept_id", "ancestor_concept_id", "min_levels_of_separation"],
        ((c, ancestor, distance) for c, above in source.ancestors.items() for ancestor, distance in above.items()),
    )
    write(
        "cohort",
        ["cohort_definition_id", "subject_id", "cohort_start_date", "cohort_end_date"],
        ((cohort_id, member, DAY, DAY) for cohort_id, members in cohorts.items() for member in members),
    )
