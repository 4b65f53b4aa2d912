"""How well each measure ranks diseases, for published cases and for simulated patients.

python -m benchmarks.diseases [--hpo FOLDER]

FOLDER holds hp.obo.gz, phenotype.hpoa.gz, cases_all.jsonl and cases_unseen.jsonl. By default it is hpo/ in
LIKEMINE_REFERENCE_DATA.
"""

import tempfile
import zlib
from pathlib import Path
from typing import Any

import typer

from benchmarks.support import REFERENCE
from likemine.api.evaluation import Case, Cases, EvaluateRequest, Evaluation, Simulation
from likemine.work.evaluation import plan_evaluate
from likemine_cli.evaluation.files import read_cases
from likemine_cli.evaluation.tables import show_report
from likemine_cli.output import print_table, say
from tests.support.home import Home


def was_tuned_on(case: Case) -> bool:
    """The likelihood model's constants were chosen on the cases of this half of the diseases."""
    return zlib.crc32(case.disease.encode()) % 2 == 0


def main(hpo: Path = REFERENCE / "hpo") -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.add("hpo", hpo / "phenotype.hpoa.gz", kind="hpoa", ontology=hpo / "hp.obo.gz")

        def evaluate(objective: Cases | Simulation, **fields: Any) -> Evaluation:
            return home.run(plan_evaluate, EvaluateRequest(source_id="hpo", objective=objective, chart=None, **fields))

        def likelihood(cases: list[Case]) -> str:
            report = evaluate(Cases(cases=cases), measures=["likelihood"])
            mrr = report.methods[0].metrics["mrr"]
            return f"{mrr.value:.3f} ({mrr.low:.3f}–{mrr.high:.3f}), {report.seeds} cases"

        show_report(evaluate(Simulation(repeats=10)))
        rows = []
        for name in ("cases_all", "cases_unseen"):
            cases = read_cases(hpo / f"{name}.jsonl")
            say(f"\n{name}")
            show_report(evaluate(Cases(cases=cases)).model_copy(update={"warnings": []}))
            tuned_on = [case for case in cases if was_tuned_on(case)]
            held_out = [case for case in cases if not was_tuned_on(case)]
            observed_only = [case.model_copy(update={"excluded": []}) for case in cases]
            rows.append([name, *map(likelihood, (tuned_on, held_out, observed_only))])
        say("")
        print_table(["Cases", "Diseases tuned on", "Held-out diseases", "No excluded terms"], rows, "MRR of likelihood")


if __name__ == "__main__":
    typer.run(main)
