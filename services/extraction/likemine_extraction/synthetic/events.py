"""The clinical events of one batch of synthetic persons, sorted by person."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from likemine.arrays import Bools, Ints
from likemine_extraction.synthetic import words
from likemine_extraction.synthetic.persons import Persons, dates, waiting_days
from likemine_extraction.synthetic.plan import ConceptPlan, Plan

HISTORY_SHARE = 0.75
NO_LABS_SHARE = 0.07
ROWS_PER_LAB = 6.0
DRIVER_SHARE = 0.6
OTHER_VARIANTS = 2.5
SIGNIFICANCES = {"Pathogenic": 0.2, "Likely pathogenic": 0.15, "Uncertain significance": 0.5, "Benign": 0.15}
AMINO_ACIDS = np.array(list("ACDEFGHIKLMNPQRSTVWY"))


class Events(NamedTuple):
    owners: Ints
    concept_ids: Ints
    days: Ints

    def plus(self, other: "Events") -> "Events":
        """Add a few events, keeping the order of persons."""
        places = np.searchsorted(self.owners, other.owners)
        return Events(*(np.insert(mine, places, theirs) for mine, theirs in zip(self, other, strict=True)))

    def table(self, persons: Persons, concept_column: str, date_column: str) -> pa.Table:
        return pa.table(
            {"person_id": persons.ids[self.owners], concept_column: self.concept_ids, date_column: dates(self.days)}
        )


def event_tables(persons: Persons, plan: Plan, rng: np.random.Generator) -> dict[str, pa.Table]:
    conditions = _draw_events(persons, plan.conditions, rng).plus(_progressions(persons, plan, rng))
    drugs = _draw_events(persons, plan.drugs, rng)
    for course in _therapies(persons, plan, rng):
        drugs = drugs.plus(course)
    procedures = _draw_events(persons, plan.procedures, rng)
    return {
        "condition_occurrence": conditions.table(persons, "condition_concept_id", "condition_start_date"),
        "drug_exposure": drugs.table(persons, "drug_concept_id", "drug_exposure_start_date"),
        "procedure_occurrence": procedures.table(persons, "procedure_concept_id", "procedure_date"),
        "measurement": _measurements(persons, plan, rng),
        "genomic_variants": _variants(persons, plan, rng),
    }


def _draw_events(persons: Persons, plan: ConceptPlan, rng: np.random.Generator) -> Events:
    habit, count = plan.habit, len(persons.ids)
    draws = 1 + rng.poisson((habit.draws - 1) * persons.intensities)
    draws *= persons.with_example(rng.random(count) >= habit.empty_share)
    owners = np.repeat(np.arange(count, dtype=np.int32), draws)
    concept_ids = rng.choice(plan.ids, len(owners), p=plan.frequencies)
    own = np.flatnonzero(rng.random(len(owners)) < habit.signature_share)
    concept_ids[own] = plan.signatures[persons.subtypes[owners[own]], rng.integers(habit.signature_size, size=len(own))]
    rows = rng.geometric(1 / habit.rows_per_draw, len(owners))
    owners = np.repeat(owners, rows)
    return Events(owners, np.repeat(concept_ids, rows), _draw_days(persons, owners, rng))


def _draw_days(persons: Persons, owners: Ints, rng: np.random.Generator) -> Ints:
    """A fixed share of events precedes the index day, so the length of a history says nothing about survival."""
    place = rng.random(len(owners), np.float32) - HISTORY_SHARE
    before = ((persons.index_days - persons.starts) / HISTORY_SHARE).astype(np.float32)
    after = ((persons.ends - persons.index_days) / (1 - HISTORY_SHARE)).astype(np.float32)
    offsets = np.ceil(place * np.where(place < 0, before[owners], after[owners])).astype(np.int32)
    days: Ints = np.minimum(persons.index_days.astype(np.int32)[owners] + offsets, persons.ends[owners])
    return days


def _while_observed(persons: Persons, chosen: Bools, concept_ids: Ints, days_after_index: Ints | int) -> Events:
    days = persons.index_days + days_after_index
    owners = np.flatnonzero(chosen & (days <= persons.ends))
    return Events(owners, concept_ids[owners], days[owners])


def _progressions(persons: Persons, plan: Plan, rng: np.random.Generator) -> Events:
    concept_ids = np.full(len(persons.ids), plan.vocabulary.progression_id)
    waits = waiting_days(plan.progression_hazards[persons.subtypes], rng)
    return _while_observed(persons, persons.sequenced, concept_ids, waits)


def _therapies(persons: Persons, plan: Plan, rng: np.random.Generator) -> list[Events]:
    """Three cycles of targeted therapy or chemotherapy from the day of sequencing; later, a second line for some."""
    count = len(persons.ids)
    products = {
        stem: np.array([therapy.product_id for therapy in therapies])
        for stem, therapies in plan.vocabulary.therapies.items()
    }
    targeted = products[words.TARGETED_STEM][plan.genes[persons.subtypes]]
    first_line = np.where(persons.targeted, targeted, rng.choice(products[words.CHEMOTHERAPY_STEM][:2], count))
    second_line = rng.choice(products[words.SECOND_LINE_STEM][:3], count, p=[0.6, 0.3, 0.1])
    switched = persons.sequenced & (rng.random(count) < 0.6)
    return [
        *(_while_observed(persons, persons.sequenced, first_line, day) for day in (0, 21, 42)),
        _while_observed(persons, switched, second_line, rng.integers(90, 360, count)),
    ]


def _measurements(persons: Persons, plan: Plan, rng: np.random.Generator) -> pa.Table:
    labs, count = plan.vocabulary.labs, len(persons.ids)
    tested = np.sqrt(persons.intensities) * persons.with_example(rng.random(count) >= NO_LABS_SHARE)
    owners, tests = np.nonzero(rng.random((count, len(labs.ids))) < np.outer(tested, plan.lab_frequencies))
    levels = rng.standard_normal(len(owners)) * 0.9 + plan.lab_shifts[persons.subtypes[owners], tests]
    rows = rng.geometric(1 / ROWS_PER_LAB, len(owners))
    owners, tests = np.repeat(owners, rows), np.repeat(tests, rows)
    z = np.repeat(levels, rows) + rng.standard_normal(len(owners), np.float32) * 0.4
    values = labs.medians[tests] * np.exp(z * labs.spreads[tests])
    events = Events(owners, labs.ids[tests], _draw_days(persons, owners, rng))
    precision = np.where(labs.medians < 20, 100, 1)[tests]
    return (
        events.table(persons, "measurement_concept_id", "measurement_date")
        .append_column("value_as_number", pa.array(np.rint(values * precision) / precision))
        .append_column("unit_concept_id", pa.array(labs.unit_ids[tests]))
    )


def _variants(persons: Persons, plan: Plan, rng: np.random.Generator) -> pa.Table:
    genes = np.array([*words.HOTSPOTS, *words.OTHER_GENES.split()])
    sequenced = np.flatnonzero(persons.sequenced)
    has_driver = persons.with_example(rng.random(len(persons.ids)) < DRIVER_SHARE)[sequenced]
    carriers = sequenced[has_driver]
    drivers = plan.genes[persons.subtypes[carriers]]
    # Everybody sequenced has a variant, so that "first variant date" finds exactly them.
    others = np.repeat(sequenced, np.maximum(rng.poisson(OTHER_VARIANTS, len(sequenced)), ~has_driver))
    count = len(others)
    was = rng.integers(len(AMINO_ACIDS), size=count)
    now = (was + rng.integers(1, len(AMINO_ACIDS), count)) % len(AMINO_ACIDS)
    changes = "p." + AMINO_ACIDS[was] + rng.integers(2, 150, count).astype(str) + AMINO_ACIDS[now]
    significances = rng.choice(list(SIGNIFICANCES), count, p=list(SIGNIFICANCES.values()))
    owners = np.append(carriers, others)
    return pa.table(
        {
            "person_id": persons.ids[owners],
            "gene_symbol": np.append(genes[drivers], rng.choice(genes, count)),
            "hgvs_p": np.append(np.array(list(words.HOTSPOTS.values()))[drivers], changes),
            "clinvar_significance": np.append(np.full(len(carriers), "Pathogenic"), significances),
            "variant_date": dates(persons.index_days[owners]),
        }
    ).sort_by("person_id")
