"""Twelve patients whose follow-up can be worked out on paper. Days count from the index date, 2020-01-01."""

import csv
from datetime import date, timedelta

CANCER, RELAPSE, LOCAL_RELAPSE, COUGH = 100, 200, 201, 300
PLATINS, PLATIN, PLATIN_VIAL, TINIB, TINIB_PILL, ASPIRIN = 400, 410, 411, 420, 421, 430
HUGE, NEGATIVE = 2**62 + 1, -7
DIAGNOSED = 5  # The source's own cohort: everybody but person 10.

# Person: observation periods, day of death.
LIVES = {
    1: ([(-100, 500)], None),
    2: ([(-100, 100)], 100),
    3: ([(-100, 200)], 260),  # On the last day of grace.
    4: ([(-100, 200)], 261),
    5: ([(-400, -300), (-100, 50), (400, 900)], 800),  # Follow-up ends with the period of the index date.
    6: ([(-100, 700)], 300),  # The period outlasts the death.
    7: ([(-100, -1), (1, 100)], None),  # Not observed on the index date.
    8: ([(-100, 100)], -5),
    9: ([], None),
    10: ([(-100, 100)], None),
    NEGATIVE: ([(-100, 400)], None),
    HUGE: ([(-100, 0)], 0),
}
CONDITIONS = [
    *((person, CANCER, 0) for person in LIVES if person != 10),
    *((person, COUGH, -10) for person in (1, 2, 3, 10)),
    (1, LOCAL_RELAPSE, 150),
    (2, RELAPSE, 100),  # On the day of death.
    (4, RELAPSE, 0),
    (5, RELAPSE, 450),  # After follow-up.
]
DRUGS = [
    *((person, PLATIN_VIAL, day) for person in (1, 2) for day in (0, 21)),
    (3, TINIB_PILL, -30),
    (4, TINIB_PILL, -31),
    (6, TINIB_PILL, 0),
    (6, PLATIN_VIAL, 0),
    (NEGATIVE, PLATIN_VIAL, 120),
    (NEGATIVE, PLATIN_VIAL, 60),
    (1, ASPIRIN, 500),
    (5, ASPIRIN, 450),
]
NAMES = {CANCER: "Cancer", RELAPSE: "Relapse", LOCAL_RELAPSE: "Local relapse", COUGH: "Cough", PLATINS: "Platins"}
INGREDIENTS = {PLATIN: "Platin", TINIB: "Tinib", ASPIRIN: "Aspirin"}
LINKS = [
    (RELAPSE, LOCAL_RELAPSE),
    (PLATINS, PLATIN),
    (PLATINS, PLATIN_VIAL),
    (PLATIN, PLATIN_VIAL),
    (TINIB, TINIB_PILL),
]


def on(day):
    return date(2020, 1, 1) + timedelta(day)


TABLES = {
    "person": (
        "person_id bigint, gender_concept_id bigint, year_of_birth bigint, race_concept_id bigint",
        [(person, 8532 if person % 2 else 8507, 1960, 0) for person in LIVES],
    ),
    "observation_period": (
        "person_id bigint, observation_period_start_date date, observation_period_end_date date",
        [(person, on(start), on(end)) for person, (periods, _) in LIVES.items() for start, end in periods],
    ),
    "death": (
        "person_id bigint, death_date date",
        [(person, on(day)) for person, (_, day) in LIVES.items() if day is not None],
    ),
    "condition_occurrence": (
        "person_id bigint, condition_concept_id bigint, condition_start_date date",
        [(person, concept, on(day)) for person, concept, day in CONDITIONS],
    ),
    "drug_exposure": (
        "person_id bigint, drug_concept_id bigint, drug_exposure_start_date date",
        [(person, concept, on(day)) for person, concept, day in DRUGS],
    ),
    "concept": (
        "concept_id bigint, concept_name text, concept_class_id text",
        [*((*pair, "Other") for pair in NAMES.items()), *((*pair, "Ingredient") for pair in INGREDIENTS.items())],
    ),
    "concept_ancestor": (
        "ancestor_concept_id bigint, descendant_concept_id bigint, min_levels_of_separation bigint",
        [(*link, 1) for link in LINKS],
    ),
    "cohort": (
        "cohort_definition_id integer, subject_id bigint, cohort_start_date date, cohort_end_date date",
        [(DIAGNOSED, person, on(0), on(10)) for person in LIVES if person != 10] + [(DIAGNOSED, 1, on(30), on(40))],
    ),
}


def write_csv(folder):
    folder.mkdir()
    for name, (columns, rows) in TABLES.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([[column.split()[0] for column in columns.split(", ")], *rows])
    return folder


def write_sql(execute):
    for name, (columns, rows) in TABLES.items():
        execute(f"CREATE TABLE {name} ({columns})")
        values = ", ".join(
            str(tuple(str(value) if isinstance(value, date) else value for value in row)) for row in rows
        )
        execute(f"INSERT INTO {name} VALUES {values}")


def add_clinic(home, location, **spec):
    home.add("clinic", location, **spec)
    home.compute("clinic", feature_set="at-diagnosis", anchor={"concept_ids": [CANCER]})
    return home


def cohort(home, *arguments):
    """The JSON of a `likemine cohort` command."""
    return home.cli("cohort", *arguments, "--json").json()


def refusal(home, *arguments):
    finished = home.cli("cohort", *arguments)
    assert finished.status == 1, finished
    return finished.stderr


def members(home, cohort_id):
    return {
        member.pop("person_id"): member for member in cohort(home, "members", cohort_id, "--limit", 10_000)["members"]
    }
