"""What commands print. Results go to stdout; progress, warnings and errors to stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console
    from rich.text import Text

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the body that the HTTP API gives.")]
SourceArgument = Annotated[str, typer.Argument(metavar="NAME", help="A source's name or number.")]
FeatureSetOption = Annotated[str, typer.Option(metavar="NAME", help="One of the source's feature sets.")]

# A name from the data must not be able to move the cursor or retitle the terminal.
_CONTROLS = dict.fromkeys([*range(0x0A), *range(0x0B, 0x20), *range(0x7F, 0xA0)], " ")
_PIPED_WIDTH = 240


def print_json(body: "BaseModel") -> None:
    typer.echo(body.model_dump_json())


def say(text: str) -> None:
    typer.echo(text.translate(_CONTROLS))


def warn(warnings: Iterable[str], label: str = "Warning") -> None:
    for warning in warnings:
        typer.echo(f"{label}: {warning}".translate(_CONTROLS), err=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Numbers line up on the right, None shows as a dash, and text is never read as markup."""
    from rich import box
    from rich.table import Table

    body = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, heading in enumerate(headings):
        is_numeric = all(isinstance(row[position], int | float | None) for row in body)
        table.add_column(_cell(heading), justify="right" if is_numeric else "left", overflow="fold")
    for row in body:
        table.add_row(*map(_cell, row))
    if title:
        _console().print(_cell(title), style="bold", soft_wrap=True)
    _console().print(table)


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float, str | None], None]]:
    """Gives a function that takes the share done and the present stage."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(escape(doing), total=1)
        yield lambda done, stage: bar.update(
            task, completed=done, description=escape(f"{doing}: {stage}" if stage else doing)
        )


def _console() -> "Console":
    from rich.console import Console

    return Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH, highlight=False)


def _cell(value: object) -> "Text":
    from rich.text import Text

    match value:
        case Text():
            return value
        case None:
            return Text("–", style="dim")
        case bool():
            return Text("yes" if value else "no")
        case int():
            return Text(f"{value:,}")
        case float():
            return Text(f"{value:,.3f}")
    return Text(str(value).translate(_CONTROLS))
