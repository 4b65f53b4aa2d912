"""The quality report: everything that was dropped or is doubtful, counted."""

from collections.abc import Iterable

import numpy as np

from likemine.api.sources import Finding
from likemine.arrays import Bools

MOST_EXAMPLES = 5
MESSAGES = {
    "missing_table": "The table is missing, and counts as empty.",
    "empty_table": "The table has no rows.",
    "no_person_id": "Rows without a person id were ignored.",
    "repeated_person": "Rows that repeat a person were ignored; the one with most known values counts.",
    "unknown_person": "Rows of persons who are not in the person table were ignored.",
    "repeated_row_id": "Rows repeat another row's id. Row ids play no part in any feature.",
    "unknown_age": "Persons have no age: they lack a birth year or any date, or it would be outside 0 to 120.",
    "unknown_gender": "Persons have no gender concept.",
    "unknown_race": "Persons have no race concept.",
    "no_concept": "Rows with concept 0 or none are not features.",
    "no_date": "Rows have no date. They play no part in anchored feature sets or outcomes.",
    "no_value": "Rows without a finite value, or with the placeholder 9999999, are not features.",
    "outliers": "Latest values over 20 IQR from the median were left out of the mean and SD.",
    "several_units": "Panel concepts come in several units, each of which is a test of its own.",
    "pinned_lab_unusable": "Pinned lab concepts were left out: they need 10 persons in one unit, and values that vary.",
    "no_period": "Persons have no observation period, so their latest event gives their age.",
    "bad_period": "Periods that lack a date or end before they start give no follow-up.",
    "overlapping_periods": "Periods that overlap an earlier one were joined to it.",
    "period_after_death": "Periods outlast a death. Follow-up ends at the death.",
    "several_deaths": "Persons have several death rows. The latest date counts.",
    "after_death": "Rows are dated after the person's death.",
    "no_gene": "Variants without a gene symbol are not features.",
    "unknown_significance": "Variants whose clinical significance is missing or has no tier are not features.",
    "no_index_date": "Persons without an index date were left out.",
    "undated_variant": "Undated variants were left out of this anchored feature set.",
    "no_cohort_id": "Rows without a cohort id were ignored.",
    "nameless_concept": "Recorded concepts are missing from the concept table, and are shown by their id.",
    "no_hierarchy": "Recorded concepts have no ancestor in concept_ancestor, so they match only themselves.",
    "low_hierarchy_coverage": "Most recorded concepts have no ancestor. Add the full vocabulary with --vocabulary.",
    "no_ingredient": "Recorded drugs have no ingredient, and keep their own id.",
    "incomplete_ancestor": "Rows that lack a concept were ignored, and those that lack a distance count as distant.",
    "unused_anchor_concept": "Anchor concepts match no condition, drug, procedure or measurement.",
    "mostly_unknown_persons": "Most rows are of persons who are not in the person table. Do the two use the same ids?",
}
GRAVE = {
    "missing_table",
    "mostly_unknown_persons",
    "low_hierarchy_coverage",
    "pinned_lab_unusable",
    "unknown_significance",
    "unused_anchor_concept",
}


class Quality:
    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self._found: dict[tuple[str, str], Finding] = {}
        for finding in findings:
            self.note(finding.table, finding.code, finding.count, finding.examples)

    def note(self, table: str, code: str, count: int | None = None, examples: Iterable[object] = ()) -> None:
        if count == 0:
            return
        blank = Finding(table=table, code=code, message=MESSAGES[code], count=None)
        finding = self._found.setdefault((table, code), blank)
        finding.count = None if count is None else (finding.count or 0) + int(count)
        finding.examples = sorted({*finding.examples, *(str(example)[:80] for example in examples)})[:MOST_EXAMPLES]

    def count(self, table: str, code: str, faulty: Bools) -> None:
        self.note(table, code, int(np.count_nonzero(faulty)))

    @property
    def findings(self) -> list[Finding]:
        return [self._found[key] for key in sorted(self._found)]
