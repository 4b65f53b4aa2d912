"""`likemine synth`."""

from pathlib import Path
from typing import Annotated

import typer

from likemine_cli.output import progress_bar, say

app = typer.Typer()


@app.command()
def synth(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    persons: Annotated[int, typer.Option(min=1, help="How many persons to make up.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same data.")] = 0,
    flat: Annotated[bool, typer.Option("--flat", help="Make all concepts equally common.")] = False,
) -> None:
    """Write a made-up OMOP CDM with planted subtypes, as Parquet."""
    from likemine_extraction.synthetic import write_cdm

    with progress_bar("Writing") as show:
        write_cdm(folder, persons, seed, flat=flat, progress=lambda done: show(done, None))
    say(f"Wrote {persons:,} synthetic persons to {folder}.")
