"""What happened to a search's hits or a cohort's members."""

import numpy as np

from likemine.api.outcomes import LeftOut, OutcomeGroup, Outcomes, OutcomesRequest
from likemine.arrays import Ints, find
from likemine.cohorts.follow_up import FollowUp, Sample, follow, time_to_outcome
from likemine.errors import InvalidRequestError
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.snapshot.timeline import NO_DATE
from likemine.work.outcomes import OutcomesTask
from likemine_cohort.populations import persons_of
from likemine_cohort.survival import aalen_johansen, day_of_half, kaplan_meier, log_rank
from likemine_cohort.treatments import groups_by_treatment, treatments_after

YEAR = 365.25
FEW_EVENTS = 10
MOST_TICKS = 7
NOT_CAUSAL = "Treatments were not assigned at random, so a difference between groups need not be their effect."


def handle(task: OutcomesTask, job: RunningJob) -> Outcomes:
    group, request = task.group, task.request
    persons = persons_of(job, group)
    snapshot, grace_days = job.workspace.snapshot(group.snapshot), job.workspace.settings.death_grace_days
    index_days = persons.start_days if group.timing == "index_date" else snapshot.timeline.as_of[persons.rows]
    followed, left_out = follow(snapshot, persons.rows, index_days, grace_days)
    left_out.not_in_feature_set = persons.absent

    samples = _samples(snapshot, request, followed, left_out, "Cohort" if group.cohort else "Similar patients")
    if not samples:
        reasons = ", ".join(f"{count} {reason.replace('_', ' ')}" for reason, count in left_out if count)
        raise InvalidRequestError(f"Nobody can be followed from their index date: {reasons}.")
    if request.split_by == "rest":
        rest = np.delete(np.arange(snapshot.size), persons.rows)
        others, uncounted = follow(snapshot, rest, snapshot.timeline.as_of[rest], grace_days)
        samples += _samples(snapshot, request, others, uncounted, "Everybody else")

    ticks = _ticks(max(int(sample.durations.max()) for _, sample in samples))
    groups = [_describe(label, sample, request, ticks) for label, sample in samples]
    return Outcomes(
        source_id=group.source_id,
        feature_set=group.feature_set,
        snapshot=group.snapshot,
        method="aalen-johansen" if request.outcome_concept_ids else "kaplan-meier",
        outcome=snapshot.vocabulary.concepts(request.outcome_concept_ids),
        persons=len(persons.rows) + persons.absent,
        followed=len(followed.rows),
        left_out=left_out,
        late_deaths=int(followed.died_late.sum()),
        at_risk_days=ticks.tolist(),
        groups=groups,
        log_rank=log_rank([sample for _, sample in samples]),
        treatments=treatments_after(snapshot, followed),
        warnings=persons.warnings + _cautions(snapshot, request, groups),
    )


def _samples(
    snapshot: Snapshot, request: OutcomesRequest, followed: FollowUp, left_out: LeftOut, label: str
) -> list[tuple[str, Sample]]:
    """The groups that have anybody in them. Those who are in none are counted in `left_out`."""
    sample, is_free = time_to_outcome(snapshot, followed, request.outcome_concept_ids)
    counted = is_free & (sample.durations >= request.treatment.days_after)
    left_out.had_outcome_by_index = int(np.count_nonzero(~is_free))
    left_out.ended_before_landmark = int(np.count_nonzero(is_free & ~counted))
    if not counted.any():
        return []
    sample = sample.take(counted)
    if request.split_by != "treatment":
        return [(label, sample)]
    groups = groups_by_treatment(snapshot, followed.take(counted), request.treatment)
    return [(name, sample.take(members)) for name, members in groups if members.any()]


def _describe(label: str, sample: Sample, request: OutcomesRequest, ticks: Ints) -> OutcomeGroup:
    rising = bool(request.outcome_concept_ids)
    curve = aalen_johansen(sample) if rising else kaplan_meier(sample)
    early, late = (curve.upper, curve.lower) if rising else (curve.lower, curve.upper)
    events = int(sample.events.sum())
    # Nobody is at risk before a landmark.
    years = float((sample.durations - request.treatment.days_after).sum()) / YEAR
    return OutcomeGroup(
        label=label,
        persons=len(sample.durations),
        events=events,
        competing_deaths=int(sample.competing.sum()),
        person_years=years,
        events_per_year=events / years if years else None,
        median_days=day_of_half(curve.days, curve.estimate, rising=rising),
        median_lower=day_of_half(curve.days, early, rising=rising),
        median_upper=day_of_half(curve.days, late, rising=rising),
        at_risk=sample.at_risk(ticks).tolist(),
        curve=curve,
    )


def _ticks(longest: int) -> Ints:
    """A few round days up to the longest follow-up: days, weeks, months or years apart."""
    steps = (1, 7, 30, 90, 180, 365, 730, 1825, 3650)
    step = next((step for step in steps if longest // step < MOST_TICKS), longest // MOST_TICKS + 1)
    return np.arange(0, longest + 1, step)


def _cautions(snapshot: Snapshot, request: OutcomesRequest, groups: list[OutcomeGroup]) -> list[str]:
    cautions = []
    wanted = np.array(request.outcome_concept_ids, np.int64)
    if len(unknown := wanted[find(snapshot.vocabulary.ids, wanted) < 0]):
        cautions.append(f"The source does not hold these outcome concepts: {', '.join(map(str, unknown[:20]))}.")
    if not len(wanted) and (snapshot.timeline.death == NO_DATE).all():
        cautions.append("No death is recorded in this feature set, so the curve says nothing about survival.")
    elif any(group.events < FEW_EVENTS for group in groups):
        cautions.append(f"A curve with fewer than {FEW_EVENTS} events is very uncertain: read its band.")
    if request.split_by == "treatment":
        cautions.append(NOT_CAUSAL)
    return cautions
