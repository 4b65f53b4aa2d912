"""Disease ranking and term pairs beside hpo3 and semsimian, and best matching in OMOP beside the SciPy baseline.

python -m benchmarks.ontology [--hpo FOLDER] [--persons N]

FOLDER holds hp.obo.gz and phenotype.hpoa.gz; by default it is hpo/ in LIKEMINE_REFERENCE_DATA. uv installs the
peers into a temporary environment. They use every core, and on HPO Likemine uses one.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.scipy_baseline import ScipyBaseline
from benchmarks.support import computed, open_workspace, random_rows, time_each
from likemine.api.common import Measure
from likemine.api.search import Profile
from likemine.arrays import Ints
from likemine.dimensions import DIMENSIONS_OF_KIND
from likemine.ontology.files import read_text
from likemine.scoring_defaults import Scoring
from likemine.snapshot import Snapshot
from likemine_cli.output import print_table
from likemine_cli.terms.layouts import LAYOUTS
from likemine_cli.terms.outputs import write_pairs
from likemine_extraction.phenotypes.build import build_phenotype_snapshot
from likemine_scoring.ranking import rank
from likemine_scoring.scorer import Scorer
from likemine_scoring.seed import Seed
from likemine_scoring.seeds.members import seed_of_rows
from likemine_scoring.seeds.profile import seed_of_profile
from likemine_scoring.terms.all_by_all import all_by_all
from likemine_scoring.terms.lexicons import OntologyLexicon
from likemine_scoring.terms.space import TermSpace

PEERS = ["hpo3==1.5.1", "semsimian==0.3.0"]
MEASURES: list[Measure] = ["resnik_bma", "jaccard_bma", "phenodigm_bma"]
SEEDS, PATIENT_TERMS, SUBJECTS, LIMIT = 200, 10, 1000, 25


def top(snapshot: Snapshot, seed: Seed, dimension: str, measure: Measure, allowed: np.ndarray) -> Ints:
    """The best rows by every dimension, with `measure` for one of them."""
    keys = DIMENSIONS_OF_KIND[snapshot.summary.kind]
    measures: dict[str, Measure] = dict.fromkeys(snapshot.concept_sets, "jaccard")
    scoring = Scoring(weights=dict.fromkeys(keys, 1), measures=measures | {dimension: measure}, aggregate="bma")
    return rank(Scorer(snapshot, seed, scoring), allowed, LIMIT).rows


def time_peers(hpo: Path, folder: Path, work: dict[str, object]) -> dict[str, dict[str, float]]:
    for name in ("hp.obo", "phenotype.hpoa"):
        (folder / name).write_text(read_text(hpo / f"{name}.gz"))
    (folder / "genes_to_phenotype.txt").write_text("ncbi_gene_id\tgene_symbol\thpo_id\n")  # hpo3 wants one.
    (folder / "work.json").write_text(json.dumps(work))
    script = Path(__file__).with_name("ontology_peers.py")
    command = ["uv", "run", "-q", "--isolated", "--no-project", "-p", sys.executable, *(f"--with={p}" for p in PEERS)]
    subprocess.run([*command, "python", "-P", script, folder], check=True, stdout=subprocess.DEVNULL)
    return dict(json.loads((folder / "peers.json").read_text()))


def benchmark_hpo(hpo: Path, folder: Path) -> None:
    build_phenotype_snapshot("hpoa", hpo / "phenotype.hpoa.gz", hpo / "hp.obo.gz", folder / "snapshot")
    snapshot, random = Snapshot(folder / "snapshot"), np.random.default_rng(0)
    sets, ids = snapshot.concept_sets["phenotypes"], np.array(snapshot.phenotypes.ontology.ids)
    is_omim = np.char.startswith(snapshot.ids_of(np.arange(snapshot.size)), "OMIM:")
    diseases = [ids[sets.concept_ids[sets.recorded.row(row)]].tolist() for row in np.flatnonzero(is_omim)]
    long_enough = [terms for terms in diseases if len(terms) >= PATIENT_TERMS]
    patients = [
        random.choice(long_enough[index], PATIENT_TERMS, replace=False).tolist()
        for index in random.integers(len(long_enough), size=SEEDS)
    ]
    space = TermSpace(OntologyLexicon(snapshot.phenotypes.ontology), ["is_a"])
    subjects, objects = random.choice(len(ids), SUBJECTS, replace=False), np.arange(len(ids))
    closure = list(zip(ids[space.ancestors.owners()].tolist(), ids[space.ancestors.values].tolist(), strict=True))
    work = {"diseases": diseases, "patients": patients, "subjects": ids[subjects].tolist(), "objects": ids.tolist()}
    peers = time_peers(hpo, folder, {**work, "closure": closure})

    def ranking(measure: Measure) -> float:
        def search(terms: list[str]) -> Ints:
            return top(snapshot, seed_of_profile(snapshot, Profile(phenotypes=terms)), "phenotypes", measure, is_omim)

        return time_each(search, patients).median

    times = {f"{name}, Resnik BMA": peer["ranking"] * 1000 for name, peer in peers.items()}
    times |= {f"Likemine, {measure}": ranking(measure) for measure in MEASURES}
    rows = [(name, took, times["hpo3, Resnik BMA"] / took) for name, took in times.items()]
    print_table(["", "Median ms", "× hpo3"], rows, f"A {PATIENT_TERMS}-term patient against {len(diseases):,} diseases")

    def speed(action: Callable[[], object]) -> float:
        return len(subjects) * len(objects) / time_each(lambda _: action(), range(1)).median * 1000

    def write() -> None:
        with Path(os.devnull).open("wb") as file:
            blocks = (block.at_least() for block in all_by_all(space, subjects, objects))
            write_pairs(file, LAYOUTS["csv"], space, objects, blocks, labelled=True)

    speeds = {
        "hpo3, Resnik": peers["hpo3"]["pairs"],
        "semsimian, all scores": peers["semsimian"]["pairs"],
        "Likemine, Resnik": speed(lambda: [b.pairs.score("resnik").size for b in all_by_all(space, subjects, objects)]),
        "Likemine, all scores": speed(
            lambda: [len(b.similarities()) + b.pairs.ancestor().size for b in all_by_all(space, subjects, objects)]
        ),
        "Likemine, all scores and labels written as text": speed(write),
    }
    rows = [(name, pairs / 1e6, pairs / speeds["hpo3, Resnik"]) for name, pairs in speeds.items()]
    print_table(["", "Million pairs/s", "× hpo3"], rows, f"{len(subjects)} terms by {len(objects):,}")


def benchmark_omop(persons: int) -> None:
    snapshot = computed(open_workspace(), persons)
    seeds, everybody = random_rows(snapshot, SEEDS), np.ones(snapshot.size, np.bool_)
    baseline = time_each(ScipyBaseline(snapshot).search, seeds)

    def searching(measure: Measure) -> Callable[[int], Ints]:
        return lambda row: top(snapshot, seed_of_rows(snapshot, np.array([row])), "conditions", measure, everybody)

    timings = {"SciPy, plain Jaccard": baseline} | {m: time_each(searching(m), seeds) for m in MEASURES}
    rows = [(name, *timing, baseline.median / timing.median) for name, timing in timings.items()]
    title = f"Top {LIMIT} of {persons:,} persons by all dimensions, with this measure for conditions"
    print_table(["", "Median ms", "p99 ms", "× SciPy"], rows, title)

    cohort = seed_of_rows(snapshot, np.array(seeds[:100]), "mean")
    started = time.perf_counter()
    top(snapshot, cohort, "conditions", "resnik_bma", everybody)
    terms = len(cohort.concepts["conditions"].entries)
    print(f"A cohort of 100 with {terms:,} conditions, resnik_bma: {(time.perf_counter() - started) * 1000:,.0f} ms")


def main() -> None:
    reference = os.environ.get("LIKEMINE_REFERENCE_DATA")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hpo", type=Path, default=reference and Path(reference, "hpo"))
    parser.add_argument("--persons", type=int, default=1_000_000, help="0 leaves the OMOP part out")
    arguments = parser.parse_args()
    if arguments.hpo:
        with tempfile.TemporaryDirectory() as folder:
            benchmark_hpo(arguments.hpo, Path(folder))
    else:
        print("Without --hpo or LIKEMINE_REFERENCE_DATA, the HPO part is left out.")
    if arguments.persons:
        benchmark_omop(arguments.persons)


if __name__ == "__main__":
    main()
