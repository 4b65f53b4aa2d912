"""`likemine source`."""

from typing import Annotated

import typer

from likemine.dimensions import SourceKind
from likemine_cli.output import JsonFlag, SourceArgument, print_json, print_table, say, warn

app = typer.Typer()
group = typer.Typer(help="Add, list and remove sources.", no_args_is_help=True)
app.add_typer(group, name="source")


@group.command()
def add(
    name: Annotated[str, typer.Argument(help="Starts with a letter; may hold digits, dots, - and _.")],
    location: Annotated[str, typer.Argument(help="A folder, a zip, a DuckDB or SQLite file, or a database URL.")],
    kind: Annotated[SourceKind, typer.Option(help="What the location holds.")] = "omop",
    schema: Annotated[str | None, typer.Option(metavar="S", help="The schema of the CDM's tables.")] = None,
    variants: Annotated[str | None, typer.Option(metavar="LOCATION", help="A table of genomic variants.")] = None,
    vocabulary: Annotated[str | None, typer.Option(metavar="LOCATION", help="The vocabulary, if elsewhere.")] = None,
    vocabulary_schema: Annotated[str | None, typer.Option(metavar="S", help="The vocabulary's schema.")] = None,
    results_schema: Annotated[str | None, typer.Option(metavar="S", help="Where cohorts are read and written.")] = None,
    ontology: Annotated[str | None, typer.Option(metavar="FILE", help="A phenotype source's OBO file.")] = None,
) -> None:
    """Register a source, after checking that it can be read."""
    from likemine.sources import SourceSpec, add_source
    from likemine_cli.bootstrap import open_workspace
    from likemine_extraction.checking import checked

    spec, warnings = checked(
        SourceSpec(
            kind=kind,
            location=location,
            cdm_schema=schema,
            variants=variants,
            vocabulary=vocabulary,
            vocabulary_schema=vocabulary_schema,
            results_schema=results_schema,
            ontology=ontology,
        )
    )
    with open_workspace().database.begin() as connection:
        source = add_source(connection, name, spec)
    warn(warnings)
    say(f"Added {name} as source {source.id}. Next: likemine compute {name}")


@group.command("list")
def list_sources(json: JsonFlag = False) -> None:
    """Show the sources and their feature sets."""
    from likemine.access import OPERATOR
    from likemine.status import source_list
    from likemine_cli.bootstrap import open_workspace

    workspace = open_workspace()
    with workspace.database.connect() as connection:
        listing = source_list(connection, workspace.settings, OPERATOR)
    if json:
        return print_json(listing)
    if not listing.sources:
        return say("There are no sources yet. Add one with `likemine source add NAME LOCATION`.")
    rows: list[list[object]] = []
    for source in listing.sources:
        sets = [
            [info.name, info.persons, f"{info.computed_at:%Y-%m-%d %H:%M} UTC{' (stale)' * info.stale}"]
            for info in source.feature_sets
        ]
        rows += [[source.id, source.name, source.kind, *cells] for cells in sets or [[None, None, "not yet"]]]
    return print_table(["Id", "Name", "Kind", "Feature set", "Persons", "Computed"], rows)


@group.command()
def remove(name: SourceArgument) -> None:
    """Forget a source and delete its snapshots. Its own data is not touched."""
    import shutil

    from likemine.sources import find_source, remove_source
    from likemine_cli.bootstrap import open_workspace

    workspace = open_workspace()
    with workspace.database.begin() as connection:
        source = find_source(connection, name)
        snapshot_ids = remove_source(connection, source)
    for folder in map(workspace.snapshot_folder, snapshot_ids):
        if folder.exists():
            shutil.rmtree(folder)
    say(f"Removed {source.name}.")
