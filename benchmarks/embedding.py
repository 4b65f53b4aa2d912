"""The encoder, patient vectors and embedding mode, each beside its baseline.

    python -m benchmarks.embedding vectors [--persons N]   building, memory, recall, and overlap with the exact search
    python -m benchmarks.embedding encoder                 against fixed-length padded batches
    python -m benchmarks.embedding pgvector FOLDER         FOLDER holds a PostgreSQL's programs, with pgvector
    python -m benchmarks.embedding measures FOLDER         beside the ontology measures; FOLDER is the reference data

Each takes --model. Encoded names are kept with the benchmarks' data, so only a model's first run encodes them.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import faiss
import numpy as np
import typer

from benchmarks.pgvector_baseline import pgvector_searches
from benchmarks.support import HOME, random_rows, synthetic_cdm, time_each
from likemine.api.embedding import EmbedRequest
from likemine.api.evaluation import Cases, EvaluateRequest, HiddenDimension, Simulation
from likemine.api.sources import ComputeRequest
from likemine.arrays import Bools, Floats, Ints
from likemine.scoring_defaults import Scoring
from likemine.settings import Settings
from likemine.sources import SourceSpec, add_source
from likemine.vectors.layer import VectorLayer, open_layer
from likemine.work.compute import plan_compute
from likemine.work.embedding import plan_embed
from likemine.work.evaluation import plan_evaluate
from likemine.workspace import Workspace
from likemine_cli.bootstrap import run
from likemine_cli.evaluation.files import read_cases
from likemine_cli.evaluation.tables import show_report
from likemine_cli.output import print_table
from likemine_embedding.layer import PERSONS_AT_ONCE, names_in_use
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.names import vectors_of
from likemine_embedding.patients import PatientSpace
from likemine_embedding.settings import ModelSettings
from likemine_extraction.synthetic.vocabulary import vocabulary
from likemine_scoring.ranking import rank, rank_rows
from likemine_scoring.scorer import Scorer
from likemine_scoring.seeds.members import seed_of_rows
from likemine_scoring.semantic.nearest import nearest, nearest_rows
from tests.support.models import SMALL_MODEL

LIKE_SAPBERT = "google-bert/bert-base-uncased"
NEIGHBOURS, HITS = 200, 25
PADDED_TOKENS, PADDED_NAMES = 25, 128  # As in SapBERT's own example.

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def encoder(model: str = LIKE_SAPBERT, names: int = 1024) -> None:
    loaded = Encoder.load(ModelSettings(model=model), HOME)
    sample = np.random.default_rng(0).choice(vocabulary().concept["concept_name"].to_pylist(), names).tolist()

    def padded() -> Floats:
        tokens = [loaded.tokenizer.encode(name).ids for name in sample]
        mask = np.arange(PADDED_TOKENS) < np.array([len(ids) for ids in tokens])[:, np.newaxis]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(tokens)
        parts = [slice(start, start + PADDED_NAMES) for start in range(0, names, PADDED_NAMES)]
        return np.concatenate([loaded.encode_batch(ids[part], mask[part].astype(np.int64)) for part in parts])

    with _timed() as ours:
        vectors = loaded.encode(sample)
    with _timed() as theirs:
        expected = padded()
    rows = [
        [name, names / wall, names / cpu, theirs[0] / wall]
        for name, (wall, cpu) in {f"Padded to {PADDED_TOKENS} tokens": theirs, "Likemine": ours}.items()
    ]
    tokens = np.mean([len(loaded.tokenizer.encode(name)) for name in sample])
    print_table(["Batches", "Names/s", "Names/CPU-s", "Speed-up"], rows, f"{model}, {tokens:.1f} tokens a name")
    print(f"Largest difference between the two: {np.abs(vectors - expected).max():.1e}")


@app.command()
def vectors(persons: int = 1_000_000, seeds: int = 200, model: str = SMALL_MODEL) -> None:
    with _scratch(model) as workspace:
        layer = _embedded(workspace, SourceSpec(location=str(synthetic_cdm(persons))))
        sizes = {path.name: path.stat().st_size for path in layer.columns.folder.iterdir()}
        of_persons = sum(size for name, size in sizes.items() if name.startswith("patients.") or "lengths" in name)
        print(f"Per million persons: {of_persons / persons / 1000:.3f} GB mapped and shared, and", end=" ")
        print(f"{sizes.get('patients.index.bin', 0) / persons / 1000:.3f} GB for each process's copy of the index.")
        print(f"Concepts, whatever the number of persons: {(sum(sizes.values()) - of_persons) / 1e9:.3f} GB.\n")

        equal, everybody = dict.fromkeys(layer.slices, 1.0), np.ones(persons, bool)
        share = np.random.default_rng(1).random(persons)
        cases = {
            "Equal weights": (equal, everybody),
            "Conditions 3, genomics 5": (equal | {"conditions": 3, "genomics": 5}, everybody),
            "Demographics 0.1": (equal | {"demographics": 0.1}, everybody),
            "A filter that 10% pass": (equal, share < 0.1),
            "A filter that 0.1% pass": (equal, share < 0.001),
        }
        rows = random_rows(layer.snapshot, seeds)
        exact = _exact_neighbours(layer, rows, [*cases.values()])
        table = [[name, *_search(layer, rows, *cases[name], best)] for name, best in zip(cases, exact, strict=True)]
    headings = ["Search", f"Recall@{NEIGHBOURS}", f"Of exact top {HITS}", "Score ratio", "Embedding ms", "Exact ms"]
    print_table(headings, table, f"{persons:,} persons, {seeds} seeds")


@app.command()
def pgvector(folder: Path, persons: int = 100_000, seeds: int = 100, model: str = SMALL_MODEL) -> None:
    with _scratch(model) as workspace:
        layer = _embedded(workspace, SourceSpec(location=str(synthetic_cdm(persons))))
        everybody, weights = np.ones(persons, bool), dict.fromkeys(layer.slices, 1.0)
        stored = np.concatenate([part for _, part in _exact_vectors(layer)])
        queries = np.array([layer.weighted(stored[row], weights) for row in random_rows(layer.snapshot, seeds)])
        exact = np.argpartition(-(queries @ stored.T), NEIGHBOURS)[:, :NEIGHBOURS]

        def measured(search) -> list[float]:
            recall = np.mean([np.isin(best, search(query)).mean() for query, best in zip(queries, exact, strict=True)])
            return [float(recall), time_each(search, queries).median]

        ours = measured(lambda query: nearest_rows(layer, query, everybody, NEIGHBOURS)[0])
        table = {"Likemine": ours} | {name: measured(s) for name, s in pgvector_searches(folder, stored, NEIGHBOURS)}
    rows = [[name, recall, median, median / ours[1]] for name, (recall, median) in table.items()]
    print_table(["Index", f"Recall@{NEIGHBOURS}", "Median ms", "Times ours"], rows, f"{persons:,} persons")


@app.command()
def measures(folder: Path, model: str = SMALL_MODEL) -> None:
    hpo = folder.resolve() / "hpo"
    gibleed = SourceSpec(location=str(folder.resolve() / "omop/gibleed/eunomia.duckdb"))
    diseases = SourceSpec(kind="hpoa", location=str(hpo / "phenotype.hpoa.gz"), ontology=str(hpo / "hp.obo.gz"))
    studies = [
        (gibleed, [HiddenDimension(dimension="conditions"), HiddenDimension(dimension="drugs")]),
        (diseases, [Simulation(repeats=10), Cases(cases=read_cases(hpo / "cases_unseen.jsonl"))]),
    ]
    for spec, objectives in studies:
        with _scratch(model) as workspace:
            _embedded(workspace, spec)
            for objective in objectives:
                request = EvaluateRequest(source_id="source", objective=objective, aggregates=["bma"], chart=None)
                show_report(run(workspace, plan_evaluate, request))


@contextmanager
def _scratch(model: str) -> Iterator[Workspace]:
    """An empty home, but for the benchmarks' models and encoded names."""
    os.environ["LIKEMINE_EMBEDDING_MODEL"] = model
    (HOME / "embedding").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=HOME.parent) as home:
        Path(home, "embedding").symlink_to(HOME / "embedding")
        yield Workspace(Settings(home=Path(home), database_url=None, cache_seconds=0))


@contextmanager
def _timed() -> Iterator[list[float]]:
    """Afterwards it holds the seconds on the clock, and those of CPU."""
    started, spent = np.array([time.perf_counter(), time.process_time()]), []
    yield spent
    spent += (np.array([time.perf_counter(), time.process_time()]) - started).tolist()


def _embedded(workspace: Workspace, spec: SourceSpec) -> VectorLayer:
    with workspace.database.begin() as connection:
        add_source(connection, "source", spec)
    with _timed() as extraction:
        computed = run(workspace, plan_compute, ComputeRequest(source_id="source"), "Computing")
    snapshot = workspace.snapshot(computed.snapshot)
    vectors_of([*names_in_use(snapshot).values()], workspace.settings.home)
    with _timed() as embedding:
        made = run(workspace, plan_embed, EmbedRequest(source_id="source"), "Embedding")
    steps = {"Extraction": extraction, "Patient vectors and index": embedding}
    rows = [[name, wall, cpu, round(snapshot.size / wall)] for name, (wall, cpu) in steps.items()]
    print_table(["Step", "Seconds", "CPU-seconds", "Persons/s"], rows, f"{made.model}, {made.concepts:,} concepts")
    return open_layer(snapshot, made.layer)


def _exact_vectors(layer: VectorLayer) -> Iterator[tuple[Ints, Floats]]:
    """Made afresh in float32, since the layer keeps only bytes."""
    space, size = PatientSpace(layer.snapshot, layer.of_concepts), layer.snapshot.size
    for rows in np.array_split(np.arange(size), -(-size // (4 * PERSONS_AT_ONCE))):
        yield rows, space.vectors(rows)


def _exact_neighbours(layer: VectorLayer, seeds: list[int], cases: list[tuple[dict[str, float], Bools]]) -> list[Ints]:
    """For each case, [seed, neighbour]."""
    own = PatientSpace(layer.snapshot, layer.of_concepts).vectors(np.array(seeds))
    queries = [np.array([layer.weighted(vector, weights) for vector in own]) for weights, _ in cases]
    heaps = [faiss.ResultHeap(len(seeds), NEIGHBOURS, keep_max=True) for _ in cases]
    for rows, part in _exact_vectors(layer):
        for heap, asked, (_, allowed) in zip(heaps, queries, cases, strict=True):
            passed = rows[allowed[rows]]
            cosines = np.where(passed == np.array(seeds)[:, np.newaxis], -1, asked @ part[allowed[rows]].T)
            heap.add_result(cosines, np.tile(passed, (len(seeds), 1)))
    return [heap.I for heap in heaps]


def _search(
    layer: VectorLayer, seeds: list[int], weights: dict[str, float], allowed: Bools, exact: Ints
) -> list[float]:
    snapshot = layer.snapshot
    scoring = Scoring(weights=weights, measures=dict.fromkeys(snapshot.concept_sets, "jaccard"))
    found, best = {}, {}

    def prepared(row: int) -> tuple[Scorer, Bools]:
        others = allowed.copy()
        others[row] = False
        return Scorer(snapshot, seed_of_rows(snapshot, np.array([row])), scoring), others

    def by_embedding(row: int) -> None:
        scorer, others = prepared(row)
        rows = nearest(snapshot, layer.name, scorer.seed, weights, others, HITS).rows
        found[row] = rows, rank_rows(scorer, rows, HITS)

    def exactly(row: int) -> None:
        best[row] = rank(*prepared(row), HITS)

    times = [time_each(search, seeds).median for search in (by_embedding, exactly)]
    figures = [
        (
            np.isin(wanted[(wanted >= 0) & (wanted != row)], found[row][0]).mean(),
            np.isin(best[row].rows, found[row][1].rows).sum(),
            found[row][1].scores.mean() / best[row].scores.mean(),
        )
        for row, wanted in zip(seeds, exact, strict=True)
    ]
    return [*np.mean(figures, axis=0).tolist(), *times]


if __name__ == "__main__":
    app()
