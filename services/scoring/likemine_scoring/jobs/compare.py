"""Two patients side by side, scored as a search from the first would score the second."""

import numpy as np

from likemine.api.results import ComparedPerson, Comparison, ConceptComparison, GeneComparison, LabComparison
from likemine.arrays import Ints
from likemine.dimensions import DEMOGRAPHICS, GENOMICS, MEASUREMENTS
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.snapshot.features import UNKNOWN_AGE, Genomics, Labs
from likemine.work.search import CompareTask
from likemine_scoring.explaining import best_matches, score_fields
from likemine_scoring.features import Features, features_of
from likemine_scoring.outlines import outline_rows
from likemine_scoring.scorer import Scorer
from likemine_scoring.searching import row_of
from likemine_scoring.seeds.members import seed_of_rows


def handle(task: CompareTask, job: RunningJob) -> Comparison:
    snapshot = job.workspace.snapshot(task.snapshot)
    a, b = row_of(snapshot, task.person_a, "person_a"), row_of(snapshot, task.person_b, "person_b")
    pair = np.array([a, b])
    scorer = Scorer(snapshot, seed_of_rows(snapshot, pair[:1]), task.scoring, task.vectors, job)
    [scores], [matches] = score_fields(scorer, pair[1:]), best_matches(scorer, pair[1:])
    apart = [] if scores["coverage"] else ["The two have no weighted dimension in common."]
    return Comparison(
        **scores,
        snapshot=task.snapshot,
        weights=task.scoring.weights,
        measures=task.scoring.measures,
        person_a=_person(snapshot, pair[:1]),
        person_b=_person(snapshot, pair[1:]),
        concepts={key: _concepts(features_of(snapshot, key), pair) for key in snapshot.concept_sets},
        labs=_labs(snapshot.labs, a, b) if snapshot.has(MEASUREMENTS.key) else [],
        genes=_genes(snapshot.genomics, a, b) if snapshot.has(GENOMICS.key) else [],
        best_matches=matches,
        warnings=scorer.warnings + apart,
    )


def _person(snapshot: Snapshot, row: Ints) -> ComparedPerson:
    age, _, race = snapshot.demographics.of(row[0]) if snapshot.has(DEMOGRAPHICS.key) else (UNKNOWN_AGE, 0, 0)
    return ComparedPerson(
        **outline_rows(snapshot, row)[0],
        person_id=snapshot.ids_of(row)[0],
        label=snapshot.labels_of(row)[0],
        age=None if age == UNKNOWN_AGE else age,
        race_concept_id=race or None,
    )


def _concepts(features: Features, pair: Ints) -> ConceptComparison:
    held = features.of_rows(pair)
    a, b = set(held.row(0).tolist()), set(held.row(1).tolist())
    shared, only_a, only_b = features.rarest_first([sorted(a & b), sorted(a - b), sorted(b - a)])
    return ConceptComparison(shared=shared, only_a=only_a, only_b=only_b)


def _labs(labs: Labs, a: int, b: int) -> list[LabComparison]:
    """Tests that both have come first."""
    values_a, values_b = labs.of(a), labs.of(b)

    def z_score(slot: int, values: dict[int, float]) -> float | None:
        return float(labs.scale.z_scores(np.array(slot), np.array(values[slot]))) if slot in values else None

    return [
        LabComparison(
            **labs.panel[slot].model_dump(include={"concept_id", "name", "unit_concept_id", "unit"}),
            value_a=values_a.get(slot),
            value_b=values_b.get(slot),
            z_a=z_score(slot, values_a),
            z_b=z_score(slot, values_b),
        )
        for slot in sorted(values_a.keys() & values_b) + sorted(values_a.keys() ^ values_b)
    ]


def _genes(genomics: Genomics, a: int, b: int) -> list[GeneComparison]:
    tiers_a, tiers_b = genomics.tiers_of(a), genomics.tiers_of(b)
    return [
        GeneComparison(
            gene_symbol=symbol,
            tier_a=tiers_a.get(symbol),
            tier_b=tiers_b.get(symbol),
            changes_a=genomics.changes_of(a, symbol),
            changes_b=genomics.changes_of(b, symbol),
        )
        for symbol in sorted(tiers_a.keys() & tiers_b) + sorted(tiers_a.keys() ^ tiers_b)
    ]
