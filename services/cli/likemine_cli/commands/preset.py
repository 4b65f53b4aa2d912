"""`likemine preset`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from likemine.access import OPERATOR
from likemine.errors import InvalidRequestError
from likemine_cli.options import Measures, Weights, pairs
from likemine_cli.output import JsonFlag, SourceArgument, print_json, print_table, say

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from likemine.sources import Source

app = typer.Typer()
group = typer.Typer(help="Keep named weights and measures for a source.", no_args_is_help=True)
app.add_typer(group, name="preset")

PresetArgument = Annotated[str, typer.Argument(metavar="PRESET")]


@contextmanager
def _opened(name: str) -> Iterator[tuple["Connection", "Source"]]:
    from likemine.sources import find_source
    from likemine_cli.bootstrap import open_workspace

    with open_workspace().database.begin() as connection:
        yield connection, find_source(connection, name)


@group.command("list")
def list_them(name: SourceArgument, as_json: JsonFlag = False) -> None:
    """List a source's presets."""
    from likemine.presets import list_presets

    with _opened(name) as (connection, source):
        listed = list_presets(connection, OPERATOR, source)
    rows = (
        [
            preset.name,
            "yes" if preset.is_default else "",
            "\n".join(f"{key}={weight:g}" for key, weight in preset.weights.items()),
            "\n".join(f"{key}={measure}" for key, measure in preset.measures.items()),
            preset.report or "",
        ]
        for preset in listed.presets
    )
    return print_json(listed) if as_json else print_table(["Preset", "Default", "Weights", "Measures", "Report"], rows)


@group.command()
def save(
    name: SourceArgument,
    preset: PresetArgument,
    weight: Weights = None,
    measure: Measures = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a preset of that name.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Save weights and measures under a name."""
    from likemine.api.presets import DefaultPreset, PresetBody
    from likemine.presets import save_preset

    DefaultPreset(name=preset)  # Refuses a name that no search could ask for.
    body = PresetBody(weights=pairs("--weight", weight), measures=pairs("--measure", measure))
    with _opened(name) as (connection, source):
        saved = save_preset(connection, OPERATOR, source, preset, body, replace)
    return print_json(saved) if as_json else say(f"Saved. Search with --preset {preset}.")


@group.command()
def delete(name: SourceArgument, preset: PresetArgument) -> None:
    """Delete a preset, unless it is the default."""
    from likemine.presets import delete_preset

    with _opened(name) as (connection, source):
        delete_preset(connection, OPERATOR, source, preset)
    say(f"Deleted {preset}.")


@group.command()
def default(
    name: SourceArgument,
    preset: Annotated[str | None, typer.Argument(metavar="[PRESET]")] = None,
    none: Annotated[bool, typer.Option("--none", help="Go back to the deployment's defaults.")] = False,
) -> None:
    """Choose the preset of every search and comparison that names none."""
    from likemine.presets import set_default_preset

    if none == (preset is not None):
        raise InvalidRequestError("Give a preset, or --none.")
    with _opened(name) as (connection, source):
        set_default_preset(connection, OPERATOR, source, preset)
    say(f"Searches of {source.name} now use {preset or 'no preset'} unless they name one.")
