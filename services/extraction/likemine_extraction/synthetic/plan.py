"""What is true of a synthetic population as a whole: how common each concept is, and what sets each subtype apart."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from likemine.arrays import Floats, Ints
from likemine_extraction.synthetic import words
from likemine_extraction.synthetic.vocabulary import Recordable, Vocabulary, vocabulary

MOST_SUBTYPES = 200
FEWEST_SUBTYPES = 4
PERSONS_PER_SUBTYPE = 250
SEQUENCED_COHORT_ID = 1000
TARGETED_HAZARD_RATIO = 0.5
SHIFTED_LABS = 24
LAB_SHIFT = 0.9


@dataclass(frozen=True)
class Habit:
    """How one event table is filled."""

    draws: float
    """Concepts drawn for the average person who has any. Some draws repeat a concept."""
    rows_per_draw: float
    empty_share: float
    steepness: float
    """The exponent of the power law that concept frequencies follow."""
    signature_size: int
    signature_share: float
    """The share of draws that come from the concepts of the person's subtype."""


CONDITIONS = Habit(30.7, 2.33, 0.03, 1.2, 24, 0.165)
DRUGS = Habit(13.5, 4.05, 0.06, 1.2, 12, 0.165)
PROCEDURES = Habit(19, 1.7, 0.08, 1.2, 16, 0.165)


@dataclass(frozen=True)
class ConceptPlan:
    habit: Habit
    ids: Ints
    frequencies: Floats
    signatures: Ints
    """One row of concept ids per subtype."""


@dataclass(frozen=True)
class Plan:
    """Arrays have one entry or row per subtype, `lab_frequencies` aside. Hazards are per year from the index date."""

    vocabulary: Vocabulary
    conditions: ConceptPlan
    drugs: ConceptPlan
    procedures: ConceptPlan
    lab_frequencies: Floats
    lab_shifts: Floats
    mean_ages: Floats
    genes: Ints
    death_hazards: Floats
    progression_hazards: Floats

    @property
    def subtypes(self) -> int:
        return len(self.genes)

    def cohort_names(self) -> pa.Table:
        genes = np.array(list(words.HOTSPOTS))[self.genes]
        names = [f"Known cases of subtype {number} ({gene})" for number, gene in enumerate(genes, 1)]
        ids = pa.array([*range(1, self.subtypes + 1), SEQUENCED_COHORT_ID], pa.int32())
        return pa.table({"cohort_definition_id": ids, "cohort_definition_name": [*names, "Sequenced"]})

    def definitions(self) -> pa.Table:
        """The planted truth, to check results against."""
        targeted = self.vocabulary.therapies[words.TARGETED_STEM]
        return pa.table(
            {
                "subtype": np.arange(1, self.subtypes + 1),
                "gene_symbol": np.array(list(words.HOTSPOTS))[self.genes],
                "hgvs_p": np.array(list(words.HOTSPOTS.values()))[self.genes],
                "death_hazard": self.death_hazards,
                "targeted_concept_id": [targeted[gene].ingredient_id for gene in self.genes],
                "targeted_hazard_ratio": np.full(self.subtypes, TARGETED_HAZARD_RATIO),
                "progression_concept_id": np.full(self.subtypes, self.vocabulary.progression_id),
                "progression_hazard": self.progression_hazards,
            }
        )


def make_plan(persons: int, seed: int, flat: bool) -> Plan:
    rng = np.random.default_rng(seed)
    subtypes = min(MOST_SUBTYPES, max(FEWEST_SUBTYPES, persons // PERSONS_PER_SUBTYPE))
    known = vocabulary()
    tests = len(known.labs.ids)
    ordinary = tests - words.TUMOUR_MARKERS

    lab_shifts = np.zeros((subtypes, tests))
    for subtype, shifts in enumerate(lab_shifts):
        shifts[rng.choice(ordinary, SHIFTED_LABS, replace=False)] = rng.choice([-LAB_SHIFT, LAB_SHIFT], SHIFTED_LABS)
        shifts[ordinary + subtype % words.TUMOUR_MARKERS] = 2

    return Plan(
        known,
        _plan_concepts(known.conditions, CONDITIONS, subtypes, flat, rng),
        _plan_concepts(known.drugs, DRUGS, subtypes, flat, rng),
        _plan_concepts(known.procedures, PROCEDURES, subtypes, flat, rng),
        lab_frequencies=np.append(np.geomspace(0.9, 0.085, ordinary), np.full(words.TUMOUR_MARKERS, 0.05)),
        lab_shifts=lab_shifts,
        mean_ages=rng.uniform(45, 72, subtypes),
        genes=np.arange(subtypes) % len(words.HOTSPOTS),
        death_hazards=rng.permutation(np.geomspace(0.04, 0.6, subtypes)).round(4),
        progression_hazards=rng.uniform(0.1, 0.5, subtypes).round(4),
    )


def _plan_concepts(known: Recordable, habit: Habit, subtypes: int, flat: bool, rng: np.random.Generator) -> ConceptPlan:
    weights = np.ones(len(known.ids)) if flat else (np.arange(len(known.ids)) + 3.0) ** -habit.steepness
    # Half of a signature concerns one organ or drug class, so that its concepts are also related in the hierarchy.
    themes = np.resize(rng.permutation(np.unique(known.themes)), subtypes)
    half = habit.signature_size // 2
    signatures = [
        np.append(rng.choice(known.ids[known.themes == theme], half, replace=False), rng.choice(known.ids, half))
        for theme in themes
    ]
    return ConceptPlan(habit, known.ids, weights / weights.sum(), np.array(signatures, np.int32))
