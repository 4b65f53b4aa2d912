"""What sets a search's hits or a cohort's members apart."""

import numpy as np

from likemine.api.common import Concept
from likemine.api.profiles import AgeBand, CohortProfile, ConceptShare, LabMean, Mean, Share
from likemine.arrays import Ints, Ragged
from likemine.dimensions import DEMOGRAPHICS, GENDERS, GENOMICS, MEASUREMENTS
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.snapshot.features import OUTLIER_IQRS, TIERS, UNKNOWN_AGE
from likemine.snapshot.sets import TermSets
from likemine.work.outcomes import ProfileTask
from likemine_cohort.contrasts import Contrast, Spread
from likemine_cohort.populations import persons_of

BAND_YEARS = 10
_TIER_NAMES = ("any variant", "likely pathogenic or pathogenic", "pathogenic")


def handle(task: ProfileTask, job: RunningJob) -> CohortProfile:
    persons = persons_of(job, task.group)
    snapshot = job.workspace.snapshot(task.group.snapshot)
    warnings = persons.warnings
    if task.against is None or task.against.cohort is None:
        contrast, reference = Contrast(persons.rows, np.arange(snapshot.size), True), "everybody in the feature set"
    else:
        others = persons_of(job, task.against)
        contrast, reference = Contrast(persons.rows, others.rows, False), f"cohort {task.against.cohort.id}"
        if others.absent:
            warnings.append(f"{others.absent:,} members of {reference} are not in the feature set.")
        if both := len(np.intersect1d(persons.rows, others.rows, assume_unique=True)):
            warnings.append(f"{both:,} persons are on both sides.")

    term_sets: dict[str, TermSets] = {**snapshot.concept_sets}
    term_sets |= {GENOMICS.key: snapshot.genomics} if snapshot.has(GENOMICS.key) else {}
    extremes = {key: _extremes(snapshot, sets, contrast, task.limit) for key, sets in term_sets.items()}
    coverage = {key: sets.sizes > 0 for key, sets in term_sets.items()}
    if snapshot.has(MEASUREMENTS.key):
        coverage[MEASUREMENTS.key] = snapshot.labs.slots.lengths() > 0
    profile = CohortProfile(
        source_id=task.group.source_id,
        feature_set=task.group.feature_set,
        snapshot=snapshot.id,
        persons=len(persons.rows),
        not_in_feature_set=persons.absent,
        reference=reference,
        reference_persons=len(contrast.reference),
        coverage={key: Share(**contrast.share_with(has)) for key, has in coverage.items()},
        over_represented={key: over for key, (over, _) in extremes.items()},
        under_represented={key: under for key, (_, under) in extremes.items()},
        labs=_labs(snapshot, contrast) if snapshot.has(MEASUREMENTS.key) else [],
        warnings=warnings,
    )
    if snapshot.has(DEMOGRAPHICS.key):
        _add_demographics(profile, snapshot, contrast)
    return profile


def _add_demographics(profile: CohortProfile, snapshot: Snapshot, contrast: Contrast) -> None:
    group, ages, genders, races = snapshot.demographics
    ours, theirs = (np.bincount(group[rows], minlength=len(ages)) for rows in (contrast.rows, contrast.reference))

    def tally(values: Ints, unknown: int) -> dict[int, dict[str, float]]:
        present = np.unique(values[(values != unknown) & (ours + theirs > 0)]).tolist()
        return {v: contrast.shares(int(ours[values == v].sum()), int(theirs[values == v].sum())) for v in present}

    def named(shares: dict[int, dict[str, float]]) -> list[ConceptShare]:
        if snapshot.summary.kind == "omop":
            concepts = snapshot.vocabulary.concepts(list(shares))
        else:  # Its vocabulary is an ontology.
            concepts = [Concept(concept_id=key, name=GENDERS.get(key, str(key))) for key in shares]
        return [ConceptShare(**c.model_dump(), **share) for c, share in zip(concepts, shares.values(), strict=True)]

    has_age = ages != UNKNOWN_AGE
    our_ages, their_ages = (Spread.of(np.repeat(ages[has_age], counts[has_age])) for counts in (ours, theirs))
    profile.age = our_ages.against(their_ages)
    bands = tally(np.where(has_age, ages // BAND_YEARS * BAND_YEARS, UNKNOWN_AGE), UNKNOWN_AGE)
    profile.age_bands = [AgeBand(label=f"{age}–{age + BAND_YEARS - 1}", **share) for age, share in bands.items()]
    profile.genders, profile.races = named(tally(genders, 0)), named(tally(races, 0))
    known = has_age | (genders != 0) | (races != 0)
    share = Share(**contrast.shares(int(ours[known].sum()), int(theirs[known].sum())))
    profile.coverage = {DEMOGRAPHICS.key: share, **profile.coverage}


def _extremes(snapshot: Snapshot, sets: TermSets, contrast: Contrast, limit: int) -> list[list[ConceptShare]]:
    """The most over-represented features, and the most under-represented."""
    ours, theirs = contrast.holders(sets)
    differences = contrast.differences(ours, theirs)
    lists = []
    for excess in (differences, -differences):
        terms = np.flatnonzero(excess > 0)
        terms = terms[np.lexsort((-terms, -excess[terms]))]  # Of a gene's equal tiers, the highest comes first.
        if sets.name == GENOMICS.key:
            terms = terms[np.sort(np.unique(terms // TIERS, return_index=True)[1])]
        terms = terms[:limit]
        shares = (contrast.shares(int(ours[term]), int(theirs[term])) for term in terms)
        concepts = _concepts(snapshot, sets.name, terms)
        lists.append([ConceptShare(**c.model_dump(), **share) for c, share in zip(concepts, shares, strict=True)])
    return lists


def _concepts(snapshot: Snapshot, dimension: str, terms: Ints) -> list[Concept]:
    if dimension != GENOMICS.key:
        return snapshot.vocabulary.concepts(snapshot.concept_sets[dimension].concept_ids[terms])
    genes = zip(snapshot.genomics.symbols.take(terms // TIERS), terms % TIERS, strict=True)
    return [Concept(concept_id=symbol, name=f"{symbol} ({_TIER_NAMES[tier]})") for symbol, tier in genes]


def _labs(snapshot: Snapshot, contrast: Contrast) -> list[LabMean]:
    panel = snapshot.labs.panel
    whole = [Spread(test.persons, test.mean, test.sd) for test in panel]
    theirs = whole if contrast.is_everybody else _lab_spreads(snapshot, contrast.reference)
    means: list[Mean] = [a.against(b) for a, b in zip(_lab_spreads(snapshot, contrast.rows), theirs, strict=True)]
    labs = [
        LabMean(**test.model_dump(include={"concept_id", "name", "unit_concept_id", "unit"}), **mean.model_dump())
        for test, mean in zip(panel, means, strict=True)
        if mean.persons
    ]
    return sorted(labs, key=lambda lab: -abs(lab.smd or 0))


def _lab_spreads(snapshot: Snapshot, rows: Ints) -> list[Spread]:
    """As in the source's own statistics, an absurd value counts as a person but not towards the mean."""
    labs = snapshot.labs
    positions = labs.slots.locate(rows).values
    by_test = Ragged.grouped(labs.slots.values[positions], labs.values[positions], len(labs.panel))
    spreads = []
    for slot, test in enumerate(labs.panel):
        values, reach = by_test.row(slot), OUTLIER_IQRS * (test.q3 - test.q1) or np.inf
        spreads.append(Spread.of(values[np.abs(values - test.median) <= reach], len(values)))
    return spreads
