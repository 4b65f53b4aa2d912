"""A small CDM whose concepts have real names, and no ancestors but for the drugs' ingredients."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

CONDITIONS = [
    "Hyperglycemia", "Type 2 diabetes mellitus", "Diabetic neuropathy", "Obesity", "Fracture of femur",
    "Fracture of ankle", "Sprain of wrist", "Osteoporosis", "Asthma", "Acute bronchitis", "Pneumonia",
    "Chronic sinusitis", "Myocardial infarction", "Atrial fibrillation", "Heart failure", "Essential hypertension",
    "Migraine", "Epilepsy", "Major depression", "Insomnia", "Gout", "Eczema", "Cataract", "Kidney stone",
]  # fmt: skip
INGREDIENTS = ["Metformin", "Insulin", "Ibuprofen", "Morphine", "Albuterol", "Amoxicillin", "Warfarin", "Aspirin"]
PROCEDURES = ["Colonoscopy", "Chest X-ray", "Knee replacement", "Electrocardiogram", "Appendectomy", "Spirometry"]
LABS = ["Glucose in serum", "Hemoglobin", "Creatinine"]
GENES = ["KRAS", "TP53", "BRCA1", "EGFR"]
PRODUCTS = [f"{ingredient} 10 MG Oral Tablet" for ingredient in INGREDIENTS]
ELSEWHERE = ["Broken thigh bone", "Endoscopy of the colon", "Heart attack", "Tracing of the heart's rhythm"]
RARE = "Malaria"

NAMES = [*CONDITIONS, *INGREDIENTS, *PRODUCTS, *PROCEDURES, *LABS, *ELSEWHERE, RARE]
ID = {name: number for number, name in enumerate(NAMES, 101)}
NAMELESS = 999
FEMALE, MALE = 8532, 8507
YEAR, DAY = 2020, "2020-06-01"

SEED, TWIN, RARE_CASE = 1, 2, 4
SEED_PROFILE = {
    "age": 60,
    "gender_concept_id": FEMALE,
    "conditions": [ID["Hyperglycemia"], ID["Obesity"], ID["Gout"]],
    "drugs": [ID["Metformin 10 MG Oral Tablet"], ID["Aspirin"]],
    "procedures": [ID["Spirometry"]],
    "measurements": [{"concept_id": ID["Glucose in serum"], "value": 9.0}],
    "variants": [{"gene_symbol": "KRAS"}],
}
COHORT = 7
MEMBERS = range(20, 30)


def clinic_patients(count):
    """By person id, as inline profiles. A third of them have nothing on record but the seed's age and gender."""
    random = np.random.default_rng(0)

    def some(names, most):
        return [ID[name] for name in random.choice(names, random.integers(1, most + 1), replace=False)]

    def patient():
        return {
            "age": int(random.integers(20, 90)),
            "gender_concept_id": int(random.choice([FEMALE, MALE])),
            "conditions": some(CONDITIONS, 5),
            "drugs": some(PRODUCTS, 3),
            "procedures": some(PROCEDURES, 2),
            "measurements": [{"concept_id": lab, "value": random.normal(5, 2)} for lab in some(LABS, 3)],
            "variants": [{"gene_symbol": str(random.choice(GENES))}] * (random.random() < 0.3),
        }

    empty = {"age": 60, "gender_concept_id": FEMALE}
    planted = {
        SEED: SEED_PROFILE,
        TWIN: SEED_PROFILE,
        RARE_CASE: {"conditions": [ID[RARE], NAMELESS]},
    }
    return {person: patient() if person <= count * 2 // 3 else empty for person in range(1, count + 1)} | planted


def write_clinic(folder, patients, names=NAMES):
    def events(key, column, date):
        return [{"person_id": i, column: c, date: DAY} for i, p in patients.items() for c in p.get(key, [])]

    def items(key):
        return [(i, item) for i, patient in patients.items() for item in patient.get(key, [])]

    tables = {
        "person": [
            {
                "person_id": i,
                "year_of_birth": YEAR - p.get("age", 40),
                "gender_concept_id": p.get("gender_concept_id", MALE),
                "race_concept_id": 0,
            }
            for i, p in patients.items()
        ],
        "observation_period": [
            {"person_id": i, "observation_period_start_date": "2010-01-01", "observation_period_end_date": DAY}
            for i in patients
        ],
        "condition_occurrence": events("conditions", "condition_concept_id", "condition_start_date"),
        "drug_exposure": events("drugs", "drug_concept_id", "drug_exposure_start_date"),
        "procedure_occurrence": events("procedures", "procedure_concept_id", "procedure_date"),
        "measurement": [
            {
                "person_id": i,
                "measurement_concept_id": m["concept_id"],
                "value_as_number": m["value"],
                "measurement_date": DAY,
            }
            for i, m in items("measurements")
        ],
        "genomic_variants": [{"person_id": i, **v, "clinvar_significance": "Pathogenic"} for i, v in items("variants")],
        "concept": [
            {"concept_id": ID[n], "concept_name": n, "concept_class_id": "Ingredient" if n in INGREDIENTS else "Other"}
            for n in names
        ],
        "concept_ancestor": [
            {"ancestor_concept_id": ID[a], "descendant_concept_id": ID[d], "min_levels_of_separation": 1}
            for a, d in zip(INGREDIENTS, PRODUCTS, strict=True)
        ],
        "cohort": [
            {"cohort_definition_id": COHORT, "subject_id": i, "cohort_start_date": DAY, "cohort_end_date": DAY}
            for i in MEMBERS
        ],
    }
    folder.mkdir()
    for name, rows in tables.items():
        if rows:
            pq.write_table(pa.Table.from_pylist(rows), folder / f"{name}.parquet")
    return folder


def write_other_clinic(folder):
    """Its patients have what some of the clinic's have, in other words and under other ids."""
    patients = {
        1: {"conditions": [ID["Broken thigh bone"]], "procedures": [ID["Endoscopy of the colon"]]},
        2: {"conditions": [ID["Heart attack"]], "procedures": [ID["Tracing of the heart's rhythm"]]},
        3: SEED_PROFILE,
    }
    return write_clinic(folder, patients)
