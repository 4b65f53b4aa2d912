"""Kaplan-Meier, Aalen-Johansen and the log-rank test, on whole days."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from scipy.special import chdtrc

from likemine.api.outcomes import Curve, LogRank
from likemine.arrays import Floats, Ints
from likemine.cohorts.follow_up import Sample

Z = NormalDist().inv_cdf(0.975)
_ROUNDING = 1e-12  # A product of fractions that is exactly one half may come out just above it.


def kaplan_meier(sample: Sample) -> Curve:
    """With Greenwood's variance."""
    days = _days(sample)
    at_risk, events = sample.at_risk(days).astype(float), sample.ending_on(days, sample.events)
    survival = np.cumprod(1 - events / at_risk)
    return _curve(sample, days, survival, survival**2 * np.cumsum(_greenwood(at_risk, events)))


def aalen_johansen(sample: Sample) -> Curve:
    """Cumulative incidence beside a competing event, with the delta-method variance."""
    days = _days(sample)
    at_risk, events = sample.at_risk(days).astype(float), sample.ending_on(days, sample.events)
    exits = events + sample.ending_on(days, sample.competing)
    free_before = np.append(1, np.cumprod(1 - exits / at_risk)[:-1])
    incidence = np.minimum(np.cumsum(free_before * events / at_risk), 1)

    # Each sum runs over the days j up to t, with (F(t) - F(j)) multiplied out so that running sums serve every t.
    spread, shared = _greenwood(at_risk, exits), free_before * events / at_risk**2
    variance = (
        incidence**2 * np.cumsum(spread)
        - 2 * incidence * np.cumsum(spread * incidence)
        + np.cumsum(spread * incidence**2)
        + np.cumsum(free_before**2 * events * (at_risk - events) / at_risk**3)
        - 2 * (incidence * np.cumsum(shared) - np.cumsum(shared * incidence))
    )
    return _curve(sample, days, incidence, np.maximum(variance, 0))


def day_of_half(days: list[int], estimates: list[float], *, rising: bool) -> int | None:
    values = np.array(estimates)
    reached = values >= 0.5 - _ROUNDING if rising else values <= 0.5 + _ROUNDING
    return days[reached.argmax()] if reached.any() else None


def log_rank(samples: Sequence[Sample]) -> LogRank | None:
    days = np.unique(np.concatenate([_days(sample) for sample in samples]))
    at_risk = np.array([sample.at_risk(days) for sample in samples], float)
    events = np.array([sample.ending_on(days, sample.events) for sample in samples], float)
    all_at_risk, all_events = at_risk.sum(0), events.sum(0)
    shares = at_risk / all_at_risk
    excess = (events - shares * all_events).sum(1)
    weighted = shares * all_events * (all_at_risk - all_events) / np.maximum(all_at_risk - 1, 1)
    covariance = np.diag(weighted.sum(1)) - weighted @ shares.T
    # A group with nobody at risk at any event says nothing. Of the others, the last follows from the rest.
    kept = np.flatnonzero(np.diag(covariance) > _ROUNDING)[:-1]
    if not len(kept):
        return None
    statistic = float(excess[kept] @ np.linalg.solve(covariance[np.ix_(kept, kept)], excess[kept]))
    return LogRank(statistic=statistic, degrees_of_freedom=len(kept), p_value=float(chdtrc(len(kept), statistic)))


def _days(sample: Sample) -> Ints:
    return np.union1d(0, np.flatnonzero(np.bincount(sample.durations)))


def _greenwood(at_risk: Floats, events: Ints) -> Floats:
    terms: Floats = np.divide(events, at_risk * (at_risk - events), out=np.zeros(len(events)), where=at_risk > events)
    return terms


def _curve(sample: Sample, days: Ints, estimate: Floats, variance: Floats) -> Curve:
    inside = (estimate > 0) & (estimate < 1 - _ROUNDING)
    width = np.zeros(len(days))
    width[inside] = Z * np.sqrt(variance[inside]) / (estimate[inside] * -np.log(estimate[inside]))
    return Curve(
        days=days.tolist(),
        estimate=estimate.tolist(),
        lower=(estimate ** np.exp(width)).tolist(),
        upper=(estimate ** np.exp(-width)).tolist(),
        at_risk=sample.at_risk(days).tolist(),
        events=sample.ending_on(days, sample.events).tolist(),
        censored=sample.ending_on(days, ~sample.events & ~sample.competing).tolist(),
    )
