"""`likemine synth`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def synth(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    persons: Annotated[int, typer.Option(min=1, help="How many persons to make up.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same data.")] = 0,
    flat: Annotated[bool, typer.Option("--flat", help="Make all concepts equally common.")] = False,
) -> None:
    """Write a made-up OMOP CDM with planted subtypes, as Parquet."""
    from rich.console import Console
    from rich.progress import Progress

    from likemine_extraction.synthetic import write_cdm

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Writing", total=1)
        write_cdm(folder, persons, seed, flat=flat, progress=lambda share: bar.update(task, completed=share))
    typer.echo(f"Wrote {persons:,} synthetic persons to {folder}.")
