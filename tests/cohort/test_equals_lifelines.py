import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines import AalenJohansenFitter, KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import median_survival_times

from likemine.cohorts.follow_up import Sample
from likemine_cohort.survival import aalen_johansen, day_of_half, kaplan_meier, log_rank
from tests.cohort.clinic import cohort


def sample_of(durations, endings):
    """0 is censoring, 1 the outcome, and 2 a competing death."""
    return Sample(np.array(durations), np.array(endings) == 1, np.array(endings) == 2)


def assert_same_survival(curve, durations, events):
    fitted = KaplanMeierFitter().fit(durations, events)
    assert curve["days"] == fitted.timeline.tolist()
    for column, theirs in (("at_risk", "at_risk"), ("events", "observed"), ("censored", "censored")):
        assert curve[column] == fitted.event_table[theirs].tolist()
    assert curve["estimate"] == pytest.approx(fitted.survival_function_.iloc[:, 0].tolist(), abs=1e-12)
    assert np.transpose([curve["lower"], curve["upper"]]) == pytest.approx(fitted.confidence_interval_.values, abs=1e-9)
    return fitted


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 1)), min_size=1, max_size=30))
def test_kaplan_meier_with_ties_and_deaths_on_day_zero(persons):
    durations, endings = zip(*persons, strict=True)
    assert_same_survival(kaplan_meier(sample_of(durations, endings)).model_dump(), durations, endings)


def test_a_curve_that_comes_to_exactly_one_half_has_its_median_there():
    for size in range(2, 60, 2):
        curve = kaplan_meier(sample_of(range(1, size + 1), [1] * size))
        assert day_of_half(curve.days, curve.estimate, rising=False) == size // 2


@pytest.mark.parametrize("seed", range(3))
def test_aalen_johansen_and_its_band(seed):
    """Without ties, which lifelines breaks at random."""
    rng = np.random.default_rng(seed)
    durations, endings = rng.permutation(500)[:60] + 1, rng.integers(3, size=60)
    curve = aalen_johansen(sample_of(durations, endings))
    fitted = AalenJohansenFitter().fit(durations, endings, event_of_interest=1)
    assert curve.estimate == pytest.approx(fitted.cumulative_density_.iloc[:, 0].tolist(), abs=1e-12)
    theirs = np.sort(fitted.confidence_interval_.values)
    defined = np.isfinite(theirs).all(axis=1)
    assert defined.sum() > 40
    assert np.transpose([curve.lower, curve.upper])[defined] == pytest.approx(theirs[defined], abs=1e-9)


def test_with_nothing_competing_incidence_is_the_complement_of_survival():
    rng = np.random.default_rng(0)
    sample = sample_of(rng.integers(10, size=200), rng.integers(2, size=200))
    assert aalen_johansen(sample).estimate == pytest.approx(1 - np.array(kaplan_meier(sample).estimate))


@pytest.mark.parametrize("groups", [2, 3, 5])
def test_log_rank(groups):
    rng = np.random.default_rng(groups)
    durations, endings, labels = rng.integers(20, size=90), rng.integers(2, size=90), rng.integers(groups, size=90)
    ours = log_rank([sample_of(durations[labels == g], endings[labels == g]) for g in range(groups)])
    theirs = multivariate_logrank_test(durations, labels, endings)
    assert (ours.statistic, ours.p_value) == pytest.approx((theirs.test_statistic, theirs.p_value))


def test_no_log_rank_when_no_event_tells_the_groups_apart():
    assert log_rank([sample_of([5, 9], [0, 0]), sample_of([7], [0])]) is None
    assert log_rank([sample_of([5, 9], [1, 1]), sample_of([2], [0])]) is None


def test_survival_in_the_mimic_demo(home, reference_data, tmp_path):
    """From each patient's first diagnosis of any kind, worked out here with pandas alone."""
    folder = reference_data / "omop/mimic_iv_demo"

    def read(table, *dates):
        frame = pd.read_csv(folder / f"{table}.csv")
        return frame.assign(**{name: pd.to_datetime(frame[name]) for name in dates})

    conditions = read("condition_occurrence", "condition_start_date").query("condition_concept_id != 0")
    periods = read("observation_period", "observation_period_start_date", "observation_period_end_date")
    frame = periods.merge(conditions.groupby("person_id").condition_start_date.min().rename("start").reset_index())
    frame = frame.query("observation_period_start_date <= start <= observation_period_end_date")
    frame = frame.merge(read("death", "death_date"), on="person_id", how="left")
    frame["died"] = frame.death_date <= frame.observation_period_end_date + pd.Timedelta(days=60)
    frame["days"] = (frame.death_date.where(frame.died, frame.observation_period_end_date) - frame.start).dt.days
    assert (len(frame), frame.died.sum()) == (100, 15)

    home.add("mimic", folder)
    home.compute(
        "mimic", feature_set="first", anchor={"concept_ids": conditions.condition_concept_id.unique().tolist()}
    )
    search = home.search("mimic", feature_set="first", person_id=str(frame.person_id[frame.died].iloc[0]), limit=30)
    is_hit = frame.person_id.isin([int(hit.person_id) for hit in search.similar_patients])
    outcomes = cohort(home, "outcomes", "--job", search.job_id, "--split-by", "rest")
    frame[["person_id", "start"]].to_csv(tmp_path / "all.csv", index=False, header=False)
    everybody = cohort(home, "outcomes", cohort(home, "upload", "mimic", tmp_path / "all.csv")["cohort_definition_id"])

    for group, rows in zip(
        outcomes["groups"] + everybody["groups"], (frame[is_hit], frame[~is_hit], frame), strict=True
    ):
        fitted = assert_same_survival(group["curve"], rows.days, rows.died)
        medians = [fitted.median_survival_time_, *median_survival_times(fitted.confidence_interval_).values[0]]
        ours = [group[field] for field in ("median_days", "median_lower", "median_upper")]
        assert ours == [days if np.isfinite(days) else None for days in medians]
    theirs = multivariate_logrank_test(frame.days, is_hit, frame.died)
    assert outcomes["log_rank"]["statistic"] == pytest.approx(theirs.test_statistic)
    assert outcomes["log_rank"]["p_value"] == pytest.approx(theirs.p_value)
