"""The rules by which rows become features."""

import statistics
from datetime import datetime

import pytest

from tests.extraction.cdms import CLEAN, FEMALE, MALE, WHITE, cohorts, day, features, findings, lab, people, timelines

JANUARY, JUNE = day("2020-01-15"), day("2020-06-15")


def column(snapshot, name):
    return [person[name] for person in features(snapshot).values()]


def test_the_clean_source_has_all_six_dimensions(clean):
    assert clean["persons"][1] == {
        "age": 51,
        "gender": FEMALE,
        "race": WHITE,
        "conditions": {100, 101, 102},
        "drugs": {200},
        "procedures": {301},
        "labs": {(401, 501): 1.5},
        "genes": {"KRAS": 3},
        "changes": {"KRAS p.G12C"},
    }
    assert clean["timelines"][1]["conditions"] == [(101, day("1969-12-25")), (102, day("2020-02-03"))]
    assert (clean["panel"][0]["name"], clean["panel"][0]["unit"]) == ("Glucose", "mg/dL")
    assert clean["names"][101] == "Ménière's disease, left"


def test_age_is_taken_at_the_last_period_else_the_last_event_and_never_after_death(snapshot_of):
    snapshot = snapshot_of(
        person=people(6),
        observation_period=[
            (1, day("2015-01-01"), day("2016-01-01")),
            (1, day("2000-01-01"), day("2001-01-01")),
            (2, day("2000-01-01"), day("2020-01-01")),
        ],
        death=[(2, day("2010-12-31")), (4, day("2005-01-01")), (6, day("2005-01-01"))],
        condition_occurrence=[(1, 5, day("2024-01-01")), (3, 5, day("2001-01-01")), (4, 5, day("2009-01-01"))],
        measurement=[(3, 0, day("2012-01-01"))],
    )
    assert column(snapshot, "age") == [46, 40, 42, 35, None, None]


def test_an_age_outside_0_to_120_is_unknown_and_a_future_one_is_not(snapshot_of):
    births = [2151, 2150, 2030, 2029, None, 2095]
    snapshot = snapshot_of(
        person=[(person, year, MALE) for person, year in enumerate(births)],
        observation_period=[(person, day("2149-01-01"), day("2150-01-01")) for person in range(6)],
    )
    assert column(snapshot, "age") == [None, 0, 120, None, None, 55]
    assert findings(snapshot)["person", "unknown_age"] == 3


def test_conditions_roll_up_three_levels_without_concept_rows_or_self_rows(snapshot_of):
    snapshot = snapshot_of(
        person=people(2),
        condition_occurrence=[(1, 10, JUNE), (2, 99, JUNE)],
        concept_ancestor=[(11, 10, 1), (13, 10, 3), (14, 10, 4), (15, 10, 5), (15, 10, 2), (0, 10, 1), (16, 10, None)],
    )
    assert column(snapshot, "conditions") == [{10, 11, 13, 15}, {99}]
    assert snapshot.concept_sets["conditions"].concept_ids.tolist() == [10, 11, 13, 14, 15, 16, 99]
    assert snapshot.vocabulary.concepts([11])[0].name == "11"
    assert findings(snapshot)["condition_occurrence", "nameless_concept"] == 2


def test_an_empty_hierarchy_is_reported(snapshot_of):
    snapshot = snapshot_of(**CLEAN | {"concept_ancestor": []})
    assert features(snapshot)[1]["conditions"] == {101, 102}
    assert {("concept_ancestor", "empty_table"), ("condition_occurrence", "low_hierarchy_coverage")} <= {
        *findings(snapshot)
    }


def test_drugs_become_their_ingredients_at_any_distance_or_keep_their_id(snapshot_of):
    snapshot = snapshot_of(
        person=people(3),
        drug_exposure=[(1, 20, JUNE), (2, 21, JUNE), (3, 30, JUNE)],
        procedure_occurrence=[(1, 20, JUNE)],
        concept=[(21, "A", "Ingredient"), (22, "B", "INGREDIENT"), (23, "Class", "ATC 4th")],
        concept_ancestor=[(21, 20, 1), (22, 20, 9), (23, 20, 2), (23, 21, 1), (23, 30, 1)],
    )
    assert column(snapshot, "drugs") == [{21, 22}, {21}, {30}]
    assert column(snapshot, "procedures") == [{20}, set(), set()]
    assert findings(snapshot)["drug_exposure", "no_ingredient"] == 1


def test_a_profile_rolls_up_through_concepts_that_nobody_has(sources, snapshot_of):
    tables = CLEAN | {"concept_ancestor": [*CLEAN["concept_ancestor"], (100, 103, 1), (900, 901, 1)]}
    vocabulary = snapshot_of(**tables).vocabulary
    ancestors = {int(key): {*vocabulary.ids[vocabulary.ancestors.row(at)]} for at, key in enumerate(vocabulary.ids)}
    assert (ancestors[103], ancestors[901]) == ({100, 103}, {900, 901})


def test_concept_0_unknown_persons_and_repeated_ids_are_counted_and_change_nothing(snapshot_of, clean):
    noise = [
        (3, 0, JUNE, 1),
        (3, None, JUNE, 1),
        (99, 101, JUNE, 2),
        (None, 101, JUNE, 9),
        (1, 102, day("2020-02-03"), 2),
    ]
    person = [*CLEAN["person"], (1, 1970, FEMALE, WHITE), (2, 1970, None, None)]
    snapshot = snapshot_of(**CLEAN | {"condition_occurrence": CLEAN["condition_occurrence"] + noise, "person": person})
    assert features(snapshot) == clean["persons"]
    counts = {"no_concept": 3, "unknown_person": 1, "no_person_id": 1, "repeated_row_id": 4}
    assert {code: findings(snapshot)["condition_occurrence", code] for code in counts} == counts
    assert findings(snapshot)["person", "repeated_person"] == 2


def test_the_latest_value_is_the_greatest_by_date_then_time_then_value(snapshot_of):
    morning, evening = datetime(2020, 6, 15, 8), datetime(2020, 6, 15, 20)
    later = [
        *[(1, 4, JUNE, 7), (1, 4, None, 70)],
        *[(2, 4, JUNE, 1, None, evening), (2, 4, JUNE, 9, None, morning)],
        *[(3, 4, JUNE, 1, None, morning), (3, 4, JUNE, 9, None, None)],
        *[(4, 4, JUNE, 2), (4, 4, JUNE, 8), (4, 4, JUNE, -9)],
        *[(5, 4, JUNE, 9999999), (5, 4, JUNE, None), (5, 4, JUNE, "NaN"), (5, 4, JUNE, "inf")],
        (6, 4, JUNE, -2.5),
    ]
    snapshot = snapshot_of(person=people(10), measurement=later + lab(4, [3] * 10))
    assert [labs[4, 0] for labs in column(snapshot, "labs")[:6]] == [7, 1, 1, 8, 3, -2.5]
    assert findings(snapshot)["measurement", "no_value"] == 4


def test_far_outliers_count_as_persons_but_not_in_the_mean_and_sd(snapshot_of):
    usual = [*range(1, 11)]
    snapshot = snapshot_of(person=people(11), measurement=lab(4, [*usual, 107]) + lab(5, [*usual, 106]))
    far, near = snapshot.labs.panel
    assert (far.persons, far.q1, far.median, far.q3) == (11, 3.5, 6, 8.5)
    assert (far.mean, far.sd) == pytest.approx((5.5, statistics.stdev(usual)))
    assert near.mean == pytest.approx(statistics.mean([*usual, 106]))
    assert snapshot.labs.scale.z_scores(snapshot.labs.slots.values, snapshot.labs.values)[-2] == 5


def test_without_an_iqr_nothing_is_an_outlier(snapshot_of):
    (test,) = snapshot_of(person=people(10), measurement=lab(4, [0] * 9 + [1000])).labs.panel
    assert test.mean == 100


def test_each_unit_is_a_test_and_needs_ten_persons_and_values_that_vary(snapshot_of):
    varied = range(10)
    rows = lab(4, varied, 2) + lab(4, varied) + lab(4, range(9), 3) + lab(5, [0.1] * 10) + lab(0, varied)
    snapshot = snapshot_of(person=people(10), measurement=rows + lab(6, [1e308, -1e308] * 5))
    assert [(test.concept_id, test.unit_concept_id) for test in snapshot.labs.panel] == [(4, 0), (4, 2)]
    assert findings(snapshot)["measurement", "several_units"] == 1


MANY_LABS = (
    [row for concept in range(1, 54) for row in lab(concept, range(10))] + lab(60, range(11)) + lab(70, [1] * 11)
)


def test_the_panel_is_the_fifty_commonest_tests_with_ties_to_the_lower_id(snapshot_of):
    panel = snapshot_of(person=people(11), measurement=MANY_LABS).labs.panel
    assert [test.concept_id for test in panel] == [60, *range(1, 50)]


def test_pinned_tests_join_the_fifty_and_unusable_ones_are_reported(snapshot_of):
    snapshot = snapshot_of({"pinned_labs": [53, 2, 70, 999]}, person=people(11), measurement=MANY_LABS)
    assert [test.concept_id for test in snapshot.labs.panel] == [60, *range(1, 50), 53]
    assert features(snapshot)[3]["labs"][53, 0] == 2
    assert [f.examples for f in snapshot.summary.quality if f.code == "pinned_lab_unusable"] == [["70", "999"]]


def test_a_gene_has_its_highest_tier_however_the_label_is_spelled(snapshot_of):
    snapshot = snapshot_of(
        person=people(2),
        genomic_variants=[
            (1, "KRAS", "vus", "p.A1B"),
            (1, " kras ", "LIKELY_PATHOGENIC", "p.G12C"),
            (1, "BRAF", "Pathogenic/Likely pathogenic"),
            (1, "EGFR", "Oncogenic"),
            (1, "TP53", "Likely benign", "p.P72R"),
            (2, "TP53", "drug response"),
            (2, "TP53", None),
            (2, None, "Pathogenic"),
        ],
    )
    assert column(snapshot, "genes") == [{"KRAS": 2, "BRAF": 2, "EGFR": 3}, {}]
    assert column(snapshot, "changes") == [{"KRAS p.A1B", "KRAS p.G12C"}, set()]
    (unknown,) = (finding for finding in snapshot.summary.quality if finding.code == "unknown_significance")
    assert (unknown.count, unknown.examples) == (2, ["drug response"])
    assert snapshot.summary.coverage["genomics"] == 1


def test_several_deaths_give_one_date_and_later_events_still_count(snapshot_of):
    snapshot = snapshot_of(
        person=people(1),
        death=[(1, day("2018-01-01")), (1, day("2019-03-01")), (1, None)],
        observation_period=[(1, day("2010-01-01"), day("2022-01-01"))],
        condition_occurrence=[(1, 5, JUNE)],
    )
    assert timelines(snapshot)[1]["death"] == timelines(snapshot)[1]["as_of"] == day("2019-03-01")
    assert column(snapshot, "conditions") == [{5}]
    doubts = [
        ("death", "several_deaths"),
        ("condition_occurrence", "after_death"),
        ("observation_period", "period_after_death"),
    ]
    assert [findings(snapshot)[doubt] for doubt in doubts] == [1, 1, 1]


def test_overlapping_periods_are_joined_and_reversed_ones_dropped(snapshot_of):
    spans = [("2005", "2006"), ("2000", "2010"), ("2009", "2012"), ("2015", "2016"), ("2019", "2018")]
    periods = [(1, day(f"{start}-01-01"), day(f"{end}-01-01")) for start, end in spans]
    snapshot = snapshot_of(person=people(2), observation_period=[*periods, (2, day("2001-01-01"), day("2002-01-01"))])
    years = [[(start.year, end.year) for start, end in person["periods"]] for person in timelines(snapshot).values()]
    assert years == [[(2000, 2012), (2015, 2016)], [(2001, 2002)]]


def test_the_sources_cohorts_keep_each_persons_first_entry(snapshot_of):
    entries = [(7, 2, JUNE, JUNE), (7, 2, JANUARY, JUNE), (7, 1, JUNE, None), (0, 1, JUNE, JUNE), (None, 2, JUNE, JUNE)]
    snapshot = snapshot_of(person=people(2), cohort=[*entries, (8, 99, JUNE, JUNE)], cohort_definition=[(7, "Cases")])
    assert cohorts(snapshot) == {0: {1: (JUNE, JUNE)}, 7: {1: (JUNE, None), 2: (JANUARY, JUNE)}}
    assert snapshot.timeline.cohorts.names.to_list() == ["", "Cases"]


def test_only_the_person_table_is_needed(snapshot_of):
    snapshot = snapshot_of(person=people(1))
    assert snapshot.summary.coverage == dict.fromkeys(snapshot.summary.coverage, 0) | {"demographics": 1}
    assert ("condition_occurrence", "missing_table") in findings(snapshot)
