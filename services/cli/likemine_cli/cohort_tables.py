"""Cohorts, outcomes and profiles, as people read them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import singledispatch

from likemine.api.cohorts import Cohort, CohortPage, DeletedCohort, ExportPreview, MemberPage, SavedCohort, Step
from likemine.api.outcomes import Curve, OutcomeGroup, Outcomes
from likemine.api.profiles import CohortProfile, Share
from likemine_cli.output import print_table, say

SHOWN_ROWS = 10
_TIMINGS = {
    "index_date": "Its members have index dates.",
    "undated": "It has no index dates of its own; an anchored feature set can lend them.",
    "whole_record": "Its members were chosen on their whole record, so it has no time zero.",
}
_WRITTEN = {
    "none": "",
    "written": " It is in the source's cohort table.",
    "pending": " Writing it to the source's cohort table did not finish: repeat the request that made it.",
}


@singledispatch
def print_body(body: object) -> None:
    raise TypeError(type(body))


@print_body.register
def _page(page: CohortPage) -> None:
    rows = [(str(c.cohort_definition_id), str(c.source_id), c.name, c.size, c.origin) for c in page.cohorts]
    print_table(["Id", "Source", "Name", "Members", "Origin"], rows)
    _say_more(page.next_cursor)


@print_body.register
def _cohort(cohort: Cohort) -> None:
    _say_cohort(cohort)
    if cohort.provenance:
        rows = [(f"{s.at:%Y-%m-%d %H:%M}", s.by, s.origin, s.added, _whence(s)) for s in cohort.provenance]
        print_table(["When (UTC)", "By", "Step", "Added", "From"], rows)


@print_body.register
def _saved(cohort: SavedCohort) -> None:
    _say_cohort(cohort)
    if cohort.added != cohort.size or cohort.repeated:
        say(f"Added {cohort.added:,}; {cohort.repeated:,} were members already.")
    if cohort.unknown:
        more = ", …" if cohort.unknown > len(cohort.unknown_ids) else ""
        say(f"{cohort.unknown:,} unknown: {', '.join(cohort.unknown_ids)}{more}")


@print_body.register
def _preview(preview: ExportPreview) -> None:
    size = f"More than the limit of {preview.limit:,}" if (preview.size or 0) > preview.limit else f"{preview.size:,}"
    say(f"{size} score {preview.min_score:g} or more.")


@print_body.register
def _deleted(deleted: DeletedCohort) -> None:
    say(f"Deleted cohort {deleted.cohort_definition_id}.")


@print_body.register
def _members(page: MemberPage) -> None:
    rows = [(m.person_id, m.cohort_start_date, m.cohort_end_date, m.score) for m in page.members]
    print_table(["Person", "Start", "End", "Score"], rows)
    _say_more(page.next_cursor)


@print_body.register
def _outcomes(outcomes: Outcomes) -> None:
    names = ", ".join(concept.name for concept in outcomes.outcome)
    say(f"{outcomes.followed:,} of {outcomes.persons:,} followed from their index date.")
    for reason, count in outcomes.left_out:
        if count:
            say(f"Left out: {count:,} {reason.replace('_', ' ')}.")
    if outcomes.late_deaths:
        say(f"Censored: {outcomes.late_deaths:,} who died long after the end of observation.")
    groups = outcomes.groups
    _section(
        f"Cumulative incidence of {names} (Aalen-Johansen)" if names else "Survival (Kaplan-Meier)",
        ["Group", "Persons", "Events", "A year", "Median days (95% band)"],
        [(g.label, g.persons, g.events, g.events_per_year, _median(g)) for g in groups],
    )
    if test := outcomes.log_rank:
        say(f"Log-rank: χ² = {test.statistic:.2f} on {test.degrees_of_freedom} df, p = {test.p_value:.2g}")
    _section(
        "Estimate (95% band), and the number at risk",
        ["Day", *(group.label for group in groups)],
        [(day, *(_on(g.curve, day, g.at_risk[at]) for g in groups)) for at, day in enumerate(outcomes.at_risk_days)],
    )
    _section(
        "Treatments after the index date",
        ["Ingredient", "Persons", "Share", "New users", "Median days"],
        [(t.name, t.persons, t.share, t.new_users, round(t.median_days)) for t in outcomes.treatments[:SHOWN_ROWS]],
    )


@print_body.register
def _profile(profile: CohortProfile) -> None:
    say(f"{profile.persons:,} persons, against {profile.reference} ({profile.reference_persons:,}).")
    if profile.not_in_feature_set:
        say(f"Left out: {profile.not_in_feature_set:,} not in the feature set.")
    ages = ((f"Age {band.label}", band) for band in profile.age_bands)
    _shares("Demographics", [*ages, *((share.name, share) for share in profile.genders + profile.races)])
    _shares("Coverage", profile.coverage.items())
    for dimension, shares in profile.over_represented.items():
        _shares(f"Over-represented {dimension}", ((share.name, share) for share in shares))
    means = [("Age", profile.age)] if profile.age else []
    means += [(f"{lab.name} ({lab.unit})" if lab.unit else lab.name, lab) for lab in profile.labs[:SHOWN_ROWS]]
    rows = [(name, mean.persons, mean.mean, mean.reference_mean, mean.smd) for name, mean in means]
    _section("Age, and the labs that differ most", ["", "Persons", "Mean", "Reference", "SMD"], rows)


def _say_cohort(cohort: Cohort) -> None:
    say(f"Cohort {cohort.cohort_definition_id}, {cohort.name}: {cohort.size:,} members.")
    say(_TIMINGS[cohort.timing] + _WRITTEN[cohort.write_back])


def _say_more(cursor: str | None) -> None:
    if cursor is not None:
        say(f"There are more: add --cursor {cursor}")


def _whence(step: Step) -> str:
    if step.request is None:
        return "a list of ids" if step.source_cohort_id is None else f"the source's cohort {step.source_cohort_id}"
    seeds = {"person": step.request.get("person_id"), "cohort": step.request.get("cohort_definition_id")}
    seed = next((f"{kind} {key}" for kind, key in seeds.items() if key is not None), "a profile")
    threshold = "" if step.min_score is None else f", down to {step.min_score:g}"
    return f"a search from {seed} in {step.feature_set}{threshold}"


def _median(group: OutcomeGroup) -> str:
    median, lower, upper = (
        "not reached" if days is None else f"{days:,}"
        for days in (group.median_days, group.median_lower, group.median_upper)
    )
    return median if group.median_lower is None else f"{median} ({lower} to {upper})"


def _on(curve: Curve, day: int, at_risk: int) -> str | None:
    at = bisect_right(curve.days, day) - 1
    return f"{curve.estimate[at]:.2f} ({curve.lower[at]:.2f}–{curve.upper[at]:.2f})  {at_risk:,}" if at_risk else None


def _shares(title: str, shares: Iterable[tuple[str, Share]]) -> None:
    rows = [(name, share.persons, share.share, share.reference_share, share.smd) for name, share in shares]
    _section(title, ["", "Persons", "Share", "Reference", "SMD"], rows)


def _section(title: str, headings: list[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say("")
        print_table(headings, rows, title)
