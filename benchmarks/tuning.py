"""What tuning gains on held-out seeds: for planted subtypes, and for hidden conditions in two public sources.

python -m benchmarks.tuning [--persons N] [--omop FOLDER]

FOLDER holds gibleed/eunomia.duckdb and mimic_iv_demo. By default it is omop/ in LIKEMINE_REFERENCE_DATA.
"""

import tempfile
import time
from pathlib import Path

import typer

from benchmarks.support import REFERENCE, computed, open_workspace, source_name, synthetic_cdm
from likemine.api.evaluation import Labels, TuneRequest
from likemine.work.evaluation import plan_tune
from likemine.workspace import Workspace
from likemine_cli.bootstrap import run
from likemine_cli.evaluation.files import read_labels
from likemine_cli.evaluation.options import PLANTED_SUBTYPES
from likemine_cli.evaluation.tables import show_tuning
from likemine_cli.output import say
from tests.support.home import Home

PUBLIC_SOURCES = {"gibleed": "gibleed/eunomia.duckdb", "mimic-iv-demo": "mimic_iv_demo"}


def tune(workspace: Workspace, request: TuneRequest) -> None:
    say(f"== {request.source_id}")
    started = time.perf_counter()
    tuning = run(workspace, plan_tune, request)
    show_tuning(tuning)
    say(f"{tuning.ratio:.2f}× the default, in {time.perf_counter() - started:.0f} s\n")


def main(persons: int = 100_000, omop: Path = REFERENCE / "omop") -> None:
    workspace = open_workspace()
    computed(workspace, persons)
    subtypes = Labels(groups=read_labels(synthetic_cdm(persons) / PLANTED_SUBTYPES, text_ids=False))
    tune(workspace, TuneRequest(source_id=source_name(persons), objective=subtypes))
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        for name, location in PUBLIC_SOURCES.items():
            home.add(name, omop / location)
            tune(home.workspace, TuneRequest(source_id=name))


if __name__ == "__main__":
    typer.run(main)
