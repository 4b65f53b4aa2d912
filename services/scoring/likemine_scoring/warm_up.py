"""Compiles the kernels before a worker reports ready, by searching a snapshot of two made-up persons."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from likemine.api.common import Measure
from likemine.api.search import Filters, VariantFilter
from likemine.api.sources import LabStatistics, SnapshotSummary
from likemine.arrays import Ragged
from likemine.dimensions import CONDITIONS, DEMOGRAPHICS, GENOMICS, MEASUREMENTS
from likemine.scoring_defaults import Scoring
from likemine.snapshot import Snapshot
from likemine.snapshot.columns import ColumnWriter
from likemine.snapshot.texts import Texts
from likemine.snapshot.vocabulary import Vocabulary
from likemine.snapshot.writing.features import write_demographics, write_genomics, write_labs
from likemine.snapshot.writing.sets import write_concept_sets
from likemine.snapshot.writing.vocabulary import write_vocabulary
from likemine.workspace import Workspace
from likemine_scoring.explaining import best_matches
from likemine_scoring.features import shared_features
from likemine_scoring.filters import allowed_rows
from likemine_scoring.likelihood.kernels import compile_kernels
from likemine_scoring.ranking import rank
from likemine_scoring.scorer import Scorer
from likemine_scoring.seeds.members import seed_of_rows

MEASURES: list[Measure] = ["jaccard", "ic_jaccard", "jaccard_bma", "resnik_bma", "phenodigm_bma"]


def warm_up(workspace: Workspace) -> None:
    compile_kernels()
    with TemporaryDirectory(dir=workspace.jobs_folder) as folder:
        snapshot = _two_persons(Path(folder) / "warm-up")
        seed = seed_of_rows(snapshot, np.array([0]))
        allowed_rows(snapshot, Filters(has_concepts=[1], has_variants=[VariantFilter(gene_symbol="A")]), {})
        for measure in MEASURES:
            scoring = Scoring(weights=dict.fromkeys(snapshot.summary.coverage, 1), measures={CONDITIONS.key: measure})
            scorer = Scorer(snapshot, seed, scoring)
            rows = rank(scorer, np.ones(2, bool), 1).rows
            best_matches(scorer, rows)
            shared_features(snapshot, seed, CONDITIONS.key, rows)


def _two_persons(folder: Path) -> Snapshot:
    """Each has one of two concepts, and both have the one lab test and the one gene."""
    both, zeros = np.arange(2), np.zeros(2, np.int64)
    own = Ragged.of([[0], [1]])
    vocabulary = Vocabulary(both + 1, Texts.of("AB"), own, zeros.astype(np.uint8), zeros.astype(bool))
    test = LabStatistics(
        concept_id=1, name="A", unit_concept_id=0, unit=None, persons=2, mean=0, sd=1, q1=0, median=0, q3=0
    )
    with ColumnWriter(folder) as writer:
        write_vocabulary(writer, vocabulary)
        coverage = {
            DEMOGRAPHICS.key: write_demographics(writer, both, zeros, zeros),
            CONDITIONS.key: write_concept_sets(writer, CONDITIONS, vocabulary, both, [own]),
            MEASUREMENTS.key: write_labs(writer, [test], [(Ragged.of([[0], [0]]), np.zeros(2))]),
            GENOMICS.key: write_genomics(writer, 2, ["A"], (both, zeros, zeros + 1), [None, None]),
        }
        writer.seal(SnapshotSummary(kind="omop", persons=2, coverage=coverage, lab_statistics=[test]))
    return Snapshot(folder)
