import numpy as np
import pytest
from lifelines.utils import concordance_index

from likemine_scoring.evaluation.statistics import concordance, estimate, mean, median, resample


@pytest.mark.parametrize("seed", range(5))
def test_each_resample_gives_the_figure_of_the_repeated_values(seed):
    random = np.random.default_rng(seed)
    days, events, risks = random.integers(10, size=40), random.random(40) < 0.5, random.integers(6, size=40) / 2
    counts = resample(np.arange(40), seed)[:10]
    drawn = [np.repeat(np.arange(40), own.astype(int)) for own in counts]

    assert mean(risks, counts) == pytest.approx([risks[rows].mean() for rows in drawn])
    assert median(risks, counts) == pytest.approx([np.median(risks[rows]) for rows in drawn])
    assert concordance(days, events)(risks, counts) == pytest.approx(
        [concordance_index(days[rows], -risks[rows], events[rows]) for rows in drawn]
    )


def test_the_interval_of_a_mean_is_about_two_standard_errors_each_way():
    values = np.random.default_rng(0).normal(size=400)
    found = estimate(mean(values, resample(np.arange(400), 0)))
    assert found.value == pytest.approx(values.mean(), abs=1e-6)
    assert found.high - found.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_copies_within_a_group_do_not_narrow_the_interval():
    values, groups = np.random.default_rng(0).normal(size=50), np.arange(50)
    copied = estimate(mean(values.repeat(4), resample(groups.repeat(4), 0)))
    assert copied == estimate(mean(values, resample(groups, 0)))
