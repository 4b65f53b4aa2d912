"""Chooses the lab tests that are features, and works out their statistics."""

from collections import Counter

import numpy as np

from likemine.api.sources import LabStatistics
from likemine.arrays import Floats, Ragged
from likemine.snapshot.features import OUTLIER_IQRS
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.schema import LABS
from likemine_extraction.omop.scratch import Scratch

PANEL_TESTS = 50
MOST_TESTS = 255  # A slot is one byte.
FEWEST_PERSONS = 10


def choose_panel(
    catalogue: Scratch, ranges: list[Scratch], pinned: list[int], quality: Quality
) -> dict[int, LabStatistics]:
    """By test, in slot order: the commonest tests, then the pinned ones that are not among them."""
    tests, names = catalogue["tests"], catalogue.note("lab_names")
    offsets = [part.read("labs.offsets") for part in ranges]
    persons = sum((np.diff(starts) for starts in offsets), np.zeros(len(tests), np.int64))
    panel: dict[int, LabStatistics] = {}
    # Tests are numbered by concept id and then unit id, which is how ties are to be broken.
    for test in np.argsort(-persons, kind="stable")[: np.count_nonzero(persons >= FEWEST_PERSONS)].tolist():
        concept_id, unit_id = tests[test].tolist()
        if len(panel) >= (MOST_TESTS if concept_id in pinned else PANEL_TESTS):
            continue
        parts = [part["labs.value"][at[test] : at[test + 1]].copy() for part, at in zip(ranges, offsets, strict=True)]
        figures, outliers = _statistics(np.concatenate(parts))
        if 0 < figures["sd"] < np.inf:
            quality.note(LABS, "outliers", outliers, [concept_id])
            name, unit = names.get(str(concept_id), str(concept_id)), names.get(str(unit_id))
            panel[test] = LabStatistics(
                concept_id=concept_id, name=name, unit_concept_id=unit_id, unit=unit, persons=persons[test], **figures
            )
    units = Counter(test.concept_id for test in panel.values())
    several, unusable = [key for key, count in units.items() if count > 1], set(pinned) - units.keys()
    quality.note(LABS, "several_units", len(several), several)
    quality.note(LABS, "pinned_lab_unusable", len(unusable), unusable)
    return panel


def _statistics(values: Floats) -> tuple[dict[str, float], int]:
    values.sort()
    with np.errstate(over="ignore", invalid="ignore"):  # Absurd values give no finite SD, and so no test.
        q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
        usual = values[np.abs(values - median) <= OUTLIER_IQRS * (q3 - q1)] if q3 > q1 else values
        # Rounding would give equal values, such as 0.1, an SD just above 0.
        sd = float(usual.std(ddof=1)) if usual[0] < usual[-1] else 0.0
        return {"mean": float(usual.mean()), "sd": sd, "q1": q1, "median": median, "q3": q3}, len(values) - len(usual)


def panel_values(part: Scratch, tests: list[int]) -> tuple[Ragged, Floats]:
    """For each row of a range, the slots in which it has a value; and those values."""
    offsets, rows, values = (part[f"labs.{name}"] for name in ("offsets", "row", "value"))
    table = np.full((len(part["rows"]), len(tests)), np.nan)
    for slot, test in enumerate(tests):
        table[rows[offsets[test] : offsets[test + 1]], slot] = values[offsets[test] : offsets[test + 1]]
    has_value = ~np.isnan(table)
    return Ragged.from_lengths(has_value.sum(axis=1), np.nonzero(has_value)[1]), table[has_value]
