"""One batch of synthetic persons: who they are, when they were observed and how long they lived."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from likemine.arrays import Bools, Floats, Ints
from likemine.dimensions import GENDERS
from likemine_extraction.synthetic.plan import SEQUENCED_COHORT_ID, TARGETED_HAZARD_RATIO, Plan
from likemine_extraction.synthetic.vocabulary import RACES

YEAR = 365.25
FIRST_INDEX_DAY = int(np.datetime64("2014-01-01").astype(int))
SEQUENCED_SHARE = 0.25
KNOWN_CASE_SHARE = 0.2
RECORD_LENGTH_SPREAD = 0.7
EXAMPLE_PERSON_ID = 1  # At any size and seed: of the first subtype, sequenced, with its driver and every dimension.
EXAMPLE_INTENSITY = 1.5


@dataclass(frozen=True)
class Persons:
    """Days count from 1970. Everybody has an index day, on which hazards start and the sequenced are sequenced."""

    ids: Ints
    subtypes: Ints
    intensities: Floats
    """The length of each record, relative to the average."""
    starts: Ints
    index_days: Ints
    ends: Ints
    died: Bools
    sequenced: Bools
    targeted: Bools

    def with_example(self, chosen: Bools) -> Bools:
        """Those who were drawn to have something, and the example person."""
        has: Bools = chosen | (self.ids == EXAMPLE_PERSON_ID)
        return has


def draw_persons(ids: Ints, plan: Plan, rng: np.random.Generator) -> Persons:
    count = len(ids)
    is_example = ids == EXAMPLE_PERSON_ID
    subtypes = np.where(is_example, 0, rng.integers(plan.subtypes, size=count))
    sequenced = is_example | (rng.random(count) < SEQUENCED_SHARE)
    targeted = sequenced & (rng.random(count) < 0.5)
    index_days = FIRST_INDEX_DAY + rng.integers(6 * 365, size=count)
    survival = waiting_days(plan.death_hazards[subtypes] * np.where(targeted, TARGETED_HAZARD_RATIO, 1), rng)
    followed = rng.integers(180, 6 * 365, count)
    intensities = rng.lognormal(-(RECORD_LENGTH_SPREAD**2) / 2, RECORD_LENGTH_SPREAD, count)
    return Persons(
        ids,
        subtypes,
        intensities=np.where(is_example, EXAMPLE_INTENSITY, intensities),
        starts=index_days - rng.integers(365, 8 * 365, count),
        index_days=index_days,
        ends=index_days + np.minimum(survival, followed),
        died=survival <= followed,
        sequenced=sequenced,
        targeted=targeted,
    )


def waiting_days(yearly_hazards: Floats, rng: np.random.Generator) -> Ints:
    days: Ints = np.ceil(rng.exponential(YEAR / yearly_hazards)).astype(np.int64)
    return days


def dates(days: Ints) -> pa.Array:
    return pa.array(days.astype(np.int32, copy=False)).view(pa.date32())


def person_tables(persons: Persons, plan: Plan, rng: np.random.Generator) -> dict[str, pa.Table]:
    count = len(persons.ids)
    ages = rng.normal(plan.mean_ages[persons.subtypes], 11).clip(18, 92)
    known_cases = np.flatnonzero(rng.random(count) < KNOWN_CASE_SHARE)
    sequenced = np.flatnonzero(persons.sequenced)
    members = np.append(known_cases, sequenced)
    cohort_ids = np.append(persons.subtypes[known_cases] + 1, np.full(len(sequenced), SEQUENCED_COHORT_ID))
    return {
        "person": pa.table(
            {
                "person_id": persons.ids,
                "gender_concept_id": rng.choice(np.array(list(GENDERS), np.int32), count),
                "year_of_birth": (1970 + persons.index_days / YEAR - ages).astype(np.int32),
                "race_concept_id": rng.choice(np.array([*RACES, 0], np.int32), count, p=[0.62, 0.17, 0.11, 0.1]),
                "ethnicity_concept_id": np.zeros(count, np.int32),
            }
        ),
        "observation_period": pa.table(
            {
                "observation_period_id": persons.ids,
                "person_id": persons.ids,
                "observation_period_start_date": dates(persons.starts),
                "observation_period_end_date": dates(persons.ends),
            }
        ),
        "death": pa.table({"person_id": persons.ids, "death_date": dates(persons.ends)}).filter(persons.died),
        "cohort": pa.table(
            {
                "cohort_definition_id": cohort_ids.astype(np.int32),
                "subject_id": persons.ids[members],
                "cohort_start_date": dates(persons.index_days[members]),
                "cohort_end_date": dates(persons.ends[members]),
            }
        ).sort_by("subject_id"),
        "subtypes": pa.table({"person_id": persons.ids, "subtype": persons.subtypes + 1}),
    }
