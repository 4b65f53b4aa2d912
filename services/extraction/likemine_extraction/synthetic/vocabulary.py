"""The synthetic vocabulary. It is the same for every seed and size, so two synthetic sources share their concepts."""

import re
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pyarrow as pa

from likemine.arrays import Floats, Ints
from likemine.dimensions import GENDERS
from likemine_extraction.synthetic import words
from likemine_extraction.synthetic.lattice import Lattice, compose

# OMOP sets ids from two billion aside for local concepts. Gender and race keep their standard ids.
FIRST_ID = 2_000_000_001
TUMOUR_MARKER_ID = 2_000_038_387  # Carcinoembryonic antigen, which is too rare for the panel unless it is pinned.
RACES = {8527: "White", 8516: "Black or African American", 8515: "Asian"}


@dataclass(frozen=True)
class Recordable:
    """The concepts that one event table draws from, commonest first, and the theme (organ or drug class) of each."""

    ids: Ints
    themes: Ints


@dataclass(frozen=True)
class Labs:
    ids: Ints
    unit_ids: Ints
    medians: Floats
    spreads: Floats


@dataclass(frozen=True)
class Therapy:
    ingredient_id: int
    product_id: int


@dataclass(frozen=True)
class Vocabulary:
    concept: pa.Table
    concept_ancestor: pa.Table
    conditions: Recordable
    drugs: Recordable
    procedures: Recordable
    labs: Labs
    therapies: dict[str, list[Therapy]]
    """Cancer drugs by stem. They are given from the day of sequencing only."""
    progression_id: int


@dataclass
class _Concepts:
    rows: list[tuple[int, str, str, str]] = field(default_factory=list)
    links: list[tuple[int, int, int]] = field(default_factory=list)
    lattices: list[Ints] = field(default_factory=list)

    def add(self, name: str, domain: str, concept_class: str, ancestors: dict[int, int] | None = None) -> int:
        concept_id = FIRST_ID + len(self.rows)
        self.rows.append((concept_id, name, domain, concept_class))
        self.links += [(above, concept_id, levels) for above, levels in {concept_id: 0, **(ancestors or {})}.items()]
        return concept_id

    def add_lattice(self, lattice: Lattice, domain: str, concept_class: str) -> Recordable:
        first = FIRST_ID + len(self.rows)
        self.rows += [(first + index, name, domain, concept_class) for index, name in enumerate(lattice.names)]
        self.lattices.append(lattice.ancestry + np.array([first, first, 0]))
        return self.by_popularity(first + np.flatnonzero(lattice.recordable), lattice.organs[lattice.recordable])

    def by_popularity(self, ids: Ints, themes: Ints) -> Recordable:
        """As in real records, plain concepts with short names tend to be the common ones."""
        names = [self.rows[index][1] for index in (ids - FIRST_ID).tolist()]
        rarity = np.random.default_rng(0).lognormal(0, 0.6, len(ids)) * [len(name) for name in names]
        chosen = {name: place for place, name in enumerate(_entries(words.COMMONEST))}
        order = np.lexsort((rarity, np.array([chosen.get(name, len(chosen)) for name in names])))
        return Recordable(ids[order].astype(np.int32), themes[order])

    def concept_table(self) -> pa.Table:
        standard = [(key, name, "Gender", "Gender") for key, name in GENDERS.items()]
        standard += [(key, name, "Race", "Race") for key, name in RACES.items()]
        ids, names, domains, classes = zip(*standard, *self.rows, strict=True)
        return pa.table(
            {
                "concept_id": pa.array(ids, pa.int32()),
                "concept_name": names,
                "domain_id": domains,
                "vocabulary_id": pa.repeat("Synthetic", len(ids)),
                "concept_class_id": classes,
                "standard_concept": pa.repeat("S", len(ids)),
                "concept_code": pa.array(ids).cast(pa.string()),
            }
        )

    def ancestor_table(self) -> pa.Table:
        ancestors, descendants, levels = np.concatenate([*self.lattices, self.links], dtype=np.int32).T
        return pa.table(
            {
                "ancestor_concept_id": ancestors,
                "descendant_concept_id": descendants,
                "min_levels_of_separation": levels,
                "max_levels_of_separation": levels,
            }
        )


@cache
def vocabulary() -> Vocabulary:
    concepts = _Concepts()
    conditions = concepts.add_lattice(compose("disorder", words.DISEASES), "Condition", "Disorder")
    progression_id = concepts.add("Progression of cancer", "Condition", "Disorder", {FIRST_ID: 1})
    procedures = concepts.add_lattice(compose("procedure", words.METHODS), "Procedure", "Procedure")
    drugs, therapies = _add_drugs(concepts)
    labs = _add_labs(concepts)
    tables = concepts.concept_table(), concepts.ancestor_table()
    return Vocabulary(*tables, conditions, drugs, procedures, labs, therapies, progression_id)


def _add_drugs(concepts: _Concepts) -> tuple[Recordable, dict[str, list[Therapy]]]:
    """Class, ingredient, form and product; neighbouring everyday classes also have two-ingredient products."""
    therapies: dict[str, list[Therapy]] = {
        stem: [] for stem in (words.TARGETED_STEM, words.CHEMOTHERAPY_STEM, words.SECOND_LINE_STEM)
    }
    products: list[tuple[int, int]] = []
    partners: dict[str, tuple[str, dict[int, int]]] = {}
    for theme, (stem, class_name) in enumerate(words.DRUG_CLASSES.items()):
        drug_class = concepts.add(class_name, "Drug", "Drug Class")
        form = "injection" if stem in (words.CHEMOTHERAPY_STEM, words.SECOND_LINE_STEM) else "oral tablet"
        for prefix in words.DRUG_PREFIXES.split():
            name = prefix + stem
            ingredient = concepts.add(name, "Drug", "Ingredient", {drug_class: 1})
            shaped = concepts.add(f"{name} {form}", "Drug", "Clinical Drug Form", {ingredient: 1, drug_class: 2})
            above = {shaped: 1, ingredient: 2, drug_class: 3}
            made = [concepts.add(f"{name} {mg} mg {form}", "Drug", "Clinical Drug", above) for mg in words.STRENGTHS]
            if stem in therapies:
                therapies[stem].append(Therapy(ingredient, made[-1]))
                continue
            own = {ingredient: 1, drug_class: 2}
            if theme % 2:
                partner, theirs = partners[prefix]
                made.append(concepts.add(f"{partner} / {name} {form}", "Drug", "Clinical Drug", own | theirs))
            partners[prefix] = name, own
            products += [(product, theme) for product in made]
    return concepts.by_popularity(*np.transpose(products)), therapies


def _entries(text: str) -> list[str]:
    return re.split("; |\n", text.strip())


def _add_labs(concepts: _Concepts) -> Labs:
    names, units, medians, spreads = zip(*(lab.split("|") for lab in _entries(words.LABS)), strict=True)
    unit_ids = {unit: concepts.add(unit, "Unit", "Unit") for unit in dict.fromkeys(units)}
    return Labs(
        np.array([concepts.add(name, "Measurement", "Lab Test") for name in names], np.int32),
        np.array([unit_ids[unit] for unit in units], np.int32),
        np.array(medians, float),
        np.array(spreads, float),
    )
