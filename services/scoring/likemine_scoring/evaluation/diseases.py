"""Patients with a known disease, simulated or real, and where each method ranks that disease."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likemine.api.evaluation import Cases, MethodReport, Simulation
from likemine.api.search import Filters
from likemine.arrays import Ints, Ragged
from likemine.dimensions import PHENOTYPES
from likemine.errors import InvalidRequestError
from likemine.snapshot import Snapshot
from likemine_scoring.evaluation.methods import Method
from likemine_scoring.evaluation.statistics import estimate, mean, median, resample
from likemine_scoring.filters import allowed_rows
from likemine_scoring.progress import Progress
from likemine_scoring.seed import Seed
from likemine_scoring.seeds.profile import concept_seed

VAGUEST_LEVEL = 2
LISTED = 5


class Patient(NamedTuple):
    seed: Seed
    disease: int  # A row.
    candidates: Ints  # Ascending rows, the disease among them.
    repeat: int = 0


class Trial(NamedTuple):
    title: str
    patients: list[Patient]
    warnings: list[str]


def simulated(snapshot: Snapshot, asked: Simulation, random_seed: int) -> Trial:
    sets = snapshot.concept_sets[PHENOTYPES.key]
    profiles = Ragged(sets.recorded.offsets, sets.concept_ids[sets.recorded.values])
    rows = _rows_in(snapshot, asked.databases or (["OMIM"] if "OMIM" in snapshot.databases else []))
    sizes = profiles.lengths()[rows]
    eligible = rows[(asked.fewest_terms <= sizes) & (sizes <= asked.most_terms)]
    if len(eligible) < asked.pool:
        wanted = f"{asked.fewest_terms} to {asked.most_terms} terms"
        raise InvalidRequestError(f"A pool of {asked.pool} is too large: only {len(eligible)} diseases have {wanted}.")

    patients = []
    for repeat in range(asked.repeats):
        random = np.random.default_rng(random_seed + repeat)
        pool = np.sort(random.choice(eligible, asked.pool, replace=False))
        in_pool = np.unique(profiles.take(pool).values)
        for disease in pool.tolist():
            own = profiles.row(disease)
            others = np.setdiff1d(in_pool, own, assume_unique=True)
            for _ in range(asked.patients):
                chosen = random.choice(own, asked.terms, replace=False)
                told = [_vaguer(snapshot, t, random) if random.random() < asked.imprecision else t for t in chosen]
                noise = random.choice(others, min(asked.noise, len(others)), replace=False)
                patients.append(Patient(_seed(snapshot, [*told, *noise]), disease, pool, repeat))
    pools = "a pool" if asked.repeats == 1 else f"{asked.repeats} pools"
    return Trial(f"Simulated patients against {pools} of {asked.pool} diseases", patients, [])


def real(snapshot: Snapshot, asked: Cases) -> Trial:
    resolver = snapshot.phenotypes.resolver
    diseases = [_row_of(snapshot, case.disease) for case in asked.cases]
    known = [row for row in diseases if row >= 0]
    # Another database's entry for the same disease would otherwise count as a wrong answer.
    databases = asked.databases or [name for name, rows in snapshot.databases.items() if rows[known].any()]
    candidates = _rows_in(snapshot, databases)
    patients, unranked, without_terms, notes = [], [], [], []
    for number, (case, disease) in enumerate(zip(asked.cases, diseases, strict=True), 1):
        observed, excluded = resolver.resolve(case.observed), resolver.resolve(case.excluded)
        notes += [*observed.notes, *excluded.notes]
        if disease not in candidates:
            unranked.append(case.disease)
        elif not observed.terms:
            without_terms.append(case.id or f"case {number}")
        else:
            patients.append(Patient(_seed(snapshot, observed.terms, excluded.terms), disease, candidates))
    warnings = [
        *_listing("Cases left out because their disease is not among those ranked", unranked),
        *_listing("Cases left out for want of a usable observed term", without_terms),
        *_listing("Terms that were mapped or left out", [note.removesuffix(".") for note in dict.fromkeys(notes)]),
    ]
    if not patients:
        raise InvalidRequestError(" ".join(["No case can be ranked.", *warnings]))
    return Trial(
        f"Cases against {len(candidates):,} {' and '.join(databases)} diseases".replace("  ", " "), patients, warnings
    )


def measure(snapshot: Snapshot, trial: Trial, method: Method, random_seed: int, progress: Progress) -> MethodReport:
    ranks = np.empty(len(trial.patients))
    for position, patient in enumerate(trial.patients):
        progress.step(method.name)
        scores = np.nan_to_num(method.scorer(snapshot, patient.seed).score(patient.candidates).match_score)
        own = scores[np.searchsorted(patient.candidates, patient.disease)]
        ranks[position] = np.count_nonzero(scores > own) + (np.count_nonzero(scores == own) + 1) / 2

    counts = resample(np.array([patient.disease for patient in trial.patients]), random_seed)
    figures = {
        "mrr": mean(1 / ranks, counts),
        "hits@1": mean(np.where(ranks <= 1, 1.0, 0), counts),
        "hits@5": mean(np.where(ranks <= 5, 1.0, 0), counts),
        "median_rank": median(ranks, counts),
    }
    repeats = [patient.repeat for patient in trial.patients]
    by_repeat = (np.bincount(repeats, 1 / ranks) / np.bincount(repeats)).round(6).tolist() if max(repeats) else []
    return method.report({metric: estimate(values) for metric, values in figures.items()}, by_repeat)


def _rows_in(snapshot: Snapshot, databases: list[str]) -> Ints:
    return np.flatnonzero(allowed_rows(snapshot, Filters(databases=databases), {}).mask)


def _row_of(snapshot: Snapshot, disease: str) -> int:
    """Ids are typed in any case, and Orphanet's and OMIM's in two ways."""
    usual = re.sub(r"\s*[:_]\s*", ":", disease.upper(), count=1)
    usual = re.sub(r"^MIM:", "OMIM:", usual).replace("ORPHANET:", "ORPHA:")
    return row if (row := snapshot.row_of(disease)) >= 0 else snapshot.row_of(usual)


def _vaguer(snapshot: Snapshot, term: int, random: np.random.Generator) -> int:
    vocabulary = snapshot.vocabulary
    distances = Ragged(vocabulary.ancestors.offsets, vocabulary.distances).row(term)
    above = vocabulary.ancestors.row(term)[(distances > 0) & (distances <= VAGUEST_LEVEL)]
    return int(random.choice(above)) if len(above) else term


def _seed(snapshot: Snapshot, observed: Sequence[int], excluded: Sequence[int] = ()) -> Seed:
    terms = concept_seed(snapshot, PHENOTYPES.key, observed)
    terms = replace(terms, excluded=np.setdiff1d(np.array(excluded, np.int64), terms.entries))
    return Seed(kind="profile", concepts={PHENOTYPES.key: terms})


def _listing(what: str, items: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(items))
    more = "; …" if len(distinct) > LISTED else "."
    return [f"{what} ({len(items):,}): {'; '.join(distinct[:LISTED])}{more}"] if items else []
