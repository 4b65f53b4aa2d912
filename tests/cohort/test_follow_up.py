import pytest

from tests.cohort import clinic as c
from tests.cohort.clinic import cohort, refusal
from tests.support.home import Home

OWN = (c.DIAGNOSED, "--source", "clinic")


def endings(group, column):
    return {day: count for day, count in zip(group["curve"]["days"], group["curve"][column], strict=True) if count}


def sizes(outcomes):
    return {group["label"]: group["persons"] for group in outcomes["groups"]}


def test_follow_up_ends_with_the_period_of_the_index_date_or_a_death_soon_after(clinic):
    outcomes = cohort(clinic, "outcomes", *OWN)
    [group] = outcomes["groups"]
    assert endings(group, "events") == {0: 1, 100: 1, 260: 1, 300: 1}
    assert endings(group, "censored") == {50: 1, 200: 1, 400: 1, 500: 1}
    assert (outcomes["persons"], outcomes["followed"], outcomes["late_deaths"]) == (11, 8, 2)
    assert {k: n for k, n in outcomes["left_out"].items() if n} == {"died_before_index": 1, "not_observed_at_index": 2}
    assert group["curve"]["estimate"][-1] == pytest.approx(7 / 8 * 5 / 6 * 3 / 4 * 2 / 3)
    assert group["median_days"] == 300
    assert dict(zip(outcomes["at_risk_days"], group["at_risk"], strict=True))[90] == 6


def test_the_grace_period_is_a_setting(clinic):
    outcomes = cohort(Home(clinic.folder, death_grace_days=0), "outcomes", *OWN)
    assert endings(outcomes["groups"][0], "events") == {0: 1, 100: 1, 300: 1}
    assert outcomes["late_deaths"] == 3


def test_another_outcome_counts_descendants_and_competes_with_death(clinic):
    outcomes = cohort(clinic, "outcomes", *OWN, "--outcome", c.RELAPSE)
    [group] = outcomes["groups"]
    assert (outcomes["method"], outcomes["outcome"][0]["name"]) == ("aalen-johansen", "Relapse")
    assert outcomes["left_out"]["had_outcome_by_index"] == 1
    assert endings(group, "events") == {100: 1, 150: 1}
    assert endings(group, "censored") == {50: 1, 400: 1}
    assert group["competing_deaths"] == 3
    assert group["curve"]["estimate"][-1] == pytest.approx(6 / 7 * 2 / 5)


def test_treatments_are_tallied_by_ingredient_during_follow_up(clinic):
    treatments = cohort(clinic, "outcomes", *OWN)["treatments"]
    found = [(t["name"], t["persons"], t["share"], t["new_users"], t["median_days"]) for t in treatments]
    assert found == [("Platin", 3, 3 / 8, 1, 21), ("Aspirin", 1, 1 / 8, 1, 500)]


def test_treatment_groups_do_not_overlap(clinic):
    outcomes = cohort(clinic, "outcomes", *OWN, "--split-by", "treatment")
    assert sizes(outcomes) == {"Platin": 2, "Tinib": 1, "More than one": 1, "None of these": 4}
    assert outcomes["log_rank"]["degrees_of_freedom"] == 3


def test_a_window_past_the_index_date_is_a_landmark(clinic):
    outcomes = cohort(clinic, "outcomes", *OWN, "--treatment", c.PLATINS, "--days-after", 60)
    assert sizes(outcomes) == {"Platins": 4, "No Platins": 2}
    assert outcomes["left_out"]["ended_before_landmark"] == 2
    assert outcomes["groups"][1]["person_years"] == pytest.approx((260 + 200 - 2 * 60) / 365.25)


def test_hits_are_set_against_the_rest_of_the_anchored_set(clinic):
    search = clinic.search("clinic", person_id=1, feature_set="at-diagnosis", limit=2, weights={"demographics": 0})
    assert search.similar_patients[0].person_id == "2"
    outcomes = cohort(clinic, "outcomes", "--job", search.job_id, "--split-by", "rest")
    assert sizes(outcomes) == {"Similar patients": 2, "Everybody else": 6}
    assert cohort(clinic, "outcomes", "--job", search.job_id, "--min-score", 0)["persons"] == 10


def test_whatever_was_chosen_on_whole_records_has_no_survival(clinic, tmp_path):
    search = clinic.search("clinic", person_id=1)
    exported = cohort(clinic, "export", search.job_id, "Whole")["cohort_definition_id"]
    (tmp_path / "again.csv").write_text(clinic.cli("cohort", "download", exported).stdout)
    uploaded = cohort(clinic, "upload", "clinic", tmp_path / "again.csv")["cohort_definition_id"]
    filtered = clinic.search("clinic", person_id=1, feature_set="at-diagnosis", filters={"in_cohort": exported})
    for asked in (
        ["--job", search.job_id],
        [exported],
        [exported, "--feature-set", "at-diagnosis"],
        [uploaded, "--feature-set", "at-diagnosis"],
        ["--job", filtered.job_id],
    ):
        message = refusal(clinic, "outcomes", *asked)
        assert "no valid time zero" in message
        assert "likemine compute clinic --feature-set" in message


def test_a_list_without_dates_borrows_those_of_an_anchored_set(clinic, tmp_path):
    (tmp_path / "ids.txt").write_text("2\n6\n10\n")
    uploaded = cohort(clinic, "upload", "clinic", tmp_path / "ids.txt")["cohort_definition_id"]
    assert "without index dates" in refusal(clinic, "outcomes", uploaded)
    outcomes = cohort(clinic, "outcomes", uploaded, "--feature-set", "at-diagnosis")
    assert endings(outcomes["groups"][0], "events") == {100: 1, 300: 1}
    assert outcomes["left_out"]["not_in_feature_set"] == 1


def test_a_list_with_dates_starts_when_it_says(clinic, tmp_path):
    (tmp_path / "ids.csv").write_text(f"id,index date\n6,{c.on(250)}\n5,{c.on(500)}\n6,{c.on(200)}\n")
    uploaded = cohort(clinic, "upload", "clinic", tmp_path / "ids.csv")["cohort_definition_id"]
    assert endings(cohort(clinic, "outcomes", uploaded)["groups"][0], "events") == {100: 1, 300: 1}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--outcome", 999], "outcome_concept_ids: the source's vocabulary and records do not hold 999"),
        (["--outcome", c.CANCER], "Nobody can be followed from their index date: 1 died before index"),
        (["--treatment", 999], "treatment.concept_ids"),
        (["--split-by", "rest"], "The rest of the source has no index dates"),
        (["--split-by", "gender"], "split_by"),
    ],
)
def test_a_question_without_an_answer_says_why(clinic, options, cause):
    assert cause in refusal(clinic, "outcomes", *OWN, *options)


def test_an_unknown_concept_among_known_ones_is_named(clinic):
    assert "999" in cohort(clinic, "outcomes", *OWN, "--outcome", c.RELAPSE, "--outcome", 999)["warnings"][0]
