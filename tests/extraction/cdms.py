"""Small CDMs written by hand, and what a snapshot made of one holds."""

import csv
import itertools
from datetime import date, timedelta

import pyarrow as pa
import pytest

from likemine.errors import SourceError
from likemine.snapshot.features import UNKNOWN_AGE
from likemine.snapshot.timeline import NO_DATE

HEADERS = {
    "person": "person_id year_of_birth gender_concept_id race_concept_id",
    "observation_period": "person_id observation_period_start_date observation_period_end_date",
    "death": "person_id death_date",
    "condition_occurrence": "person_id condition_concept_id condition_start_date condition_occurrence_id",
    "drug_exposure": "person_id drug_concept_id drug_exposure_start_date",
    "procedure_occurrence": "person_id procedure_concept_id procedure_date",
    "measurement": "person_id measurement_concept_id measurement_date value_as_number unit_concept_id "
    "measurement_datetime",
    "genomic_variants": "person_id gene_symbol clinvar_significance hgvs_p variant_date",
    "cohort": "cohort_definition_id subject_id cohort_start_date cohort_end_date",
    "cohort_definition": "cohort_definition_id cohort_definition_name",
    "concept": "concept_id concept_name concept_class_id",
    "concept_ancestor": "ancestor_concept_id descendant_concept_id min_levels_of_separation",
}
FEMALE, MALE, WHITE = 8532, 8507, 8527
_names = (f"source{number}" for number in itertools.count())


def day(text):
    return date.fromisoformat(text)


def people(count):
    return [(person, 1970, FEMALE, WHITE) for person in range(1, count + 1)]


def lab(concept, values, unit=None):
    """One value for each of the persons 1, 2, …"""
    return [(person, concept, day("2020-01-15"), value, unit) for person, value in enumerate(values, 1)]


# Every table, with days above 12 so that any order of day and month can be told.
CLEAN = {
    "person": [*people(10), (11, 1941, MALE, None), (12, 2001, 0, WHITE)],
    "observation_period": [(person, day("1965-03-17"), day("2021-06-30")) for person in range(1, 12)],
    "death": [(11, day("2019-02-23"))],
    "condition_occurrence": [
        (1, 101, day("1969-12-25"), 1),
        (1, 102, day("2020-02-03"), 2),
        (2, 101, day("2018-11-30"), 3),
        (12, 0, day("2015-05-20"), 4),
    ],
    "drug_exposure": [(1, 201, day("2020-01-14")), (2, 202, day("2020-03-04")), (3, 201, None)],
    "procedure_occurrence": [(1, 301, day("2020-04-25")), (11, 302, day("2018-07-08"))],
    "measurement": [*lab(401, [1.5, 2.25, -3.5, 4, 5, 6, 7, 8, 9, 1010.5], 501), (11, 401, day("2018-01-20"))],
    "genomic_variants": [
        (1, "KRAS", "Pathogenic", "p.G12C", day("2020-05-21")),
        (2, "TP53", "Uncertain significance", None, None),
    ],
    "cohort": [(7, 1, day("2020-01-31"), day("2021-01-31")), (7, 2, day("2019-01-02"), day("2019-12-31"))],
    "concept": [
        (100, "Disease", "Disorder"),
        (101, "Ménière's disease, left", "Disorder"),
        (102, '"Other" disease', "Disorder"),
        (200, "Aspirin", "Ingredient"),
        (201, "Aspirin 100 MG", "Clinical Drug"),
        (401, "Glucose", "Lab Test"),
        (501, "mg/dL", "Unit"),
    ],
    "concept_ancestor": [(100, 101, 1), (100, 102, 2), (200, 201, 2)],
}


def padded(table, rows):
    header = HEADERS[table].split()
    return header, [[*row, *[None] * (len(header) - len(row))] for row in rows]


def as_arrow(table, rows):
    header, rows = padded(table, rows)
    columns = [pa.array([row[at] for row in rows]) for at in range(len(header))]
    return pa.table([c.cast(pa.string()) if c.null_count == len(c) else c for c in columns], names=header)


def write_csv(folder, tables, cell=lambda value: value, name=lambda name: name, **dialect):
    folder.mkdir(parents=True, exist_ok=True)
    for table, rows in tables.items():
        header, rows = padded(table, rows)
        with (folder / f"{name(table)}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, **dialect).writerows([map(name, header), *(map(cell, row) for row in rows)])
    return folder


def extract(home, location, **spec):
    """The name of a new source, computed."""
    name = next(_names)
    home.add(name, location, **spec)
    return name


def read(home, location, **spec):
    return contents(home.snapshot(extract(home, location, **spec)))


def refusal(home, location, **spec):
    with pytest.raises(SourceError) as refused:
        extract(home, location, **spec)
    return str(refused.value)


def findings(snapshot):
    return {(finding.table, finding.code): finding.count for finding in snapshot.summary.quality}


def contents(snapshot):
    vocabulary = snapshot.vocabulary
    return {
        "persons": features(snapshot),
        "timelines": timelines(snapshot),
        "panel": [test.model_dump() for test in snapshot.labs.panel],
        "names": {
            key: name for key, name in zip(vocabulary.ids.tolist(), vocabulary.names.to_list(), strict=True) if name
        },
        "cohorts": cohorts(snapshot),
    }


def features(snapshot):
    return {person: _features_of(snapshot, row) for row, person in enumerate(snapshot.person_ids.tolist())}


def _features_of(snapshot, row):
    group, *parts = snapshot.demographics
    age, gender, race = (int(part[group[row]]) for part in parts)
    found = {"age": None if age == UNKNOWN_AGE else age, "gender": gender, "race": race}
    for key in ("conditions", "drugs", "procedures"):
        sets = snapshot.concept_sets.get(key)
        found[key] = set(sets.concept_ids[sets.roll_up.take(sets.recorded.row(row)).values].tolist()) if sets else set()
    labs = snapshot.labs
    found["labs"] = {
        (labs.panel[labs.slots.values[at]].concept_id, labs.panel[labs.slots.values[at]].unit_concept_id): labs.values[
            at
        ]
        for at in labs.slots.locate([row]).values
    }
    found["genes"] = snapshot.genomics.tiers_of(row)
    found["changes"] = set(snapshot.genomics.change_names.take(snapshot.genomics.changes.row(row)))
    return found


def timelines(snapshot):
    timeline, found = snapshot.timeline, {}
    for row, person in enumerate(snapshot.person_ids.tolist()):
        starts, ends = timeline.periods
        found[person] = {
            "as_of": _date(timeline.as_of[row]),
            "death": _date(timeline.death[row]),
            "periods": [(_date(starts.values[at]), _date(ends[at])) for at in starts.locate([row]).values],
        }
        for key in ("conditions", "drugs", "procedures"):
            concepts, days = timeline.events(key)
            found[person][key] = sorted(
                (int(snapshot.vocabulary.ids[concepts.values[at]]), _date(days[at]))
                for at in concepts.locate([row]).values
            )
    return found


def cohorts(snapshot):
    own = snapshot.timeline.cohorts
    return {
        cohort: {
            int(snapshot.person_ids[own.rows.values[at]]): (_date(own.starts[at]), _date(own.ends[at]))
            for at in own.rows.locate([position]).values
        }
        for position, cohort in enumerate(own.ids.tolist())
    }


def _date(days):
    return None if days == NO_DATE else date(1970, 1, 1) + timedelta(int(days))
