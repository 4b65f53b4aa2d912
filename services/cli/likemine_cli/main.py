"""The `likemine` command."""

import pkgutil
import sys
from importlib import import_module
from typing import Any, cast

import typer
from typer.core import TyperCommand, TyperGroup

from likemine.errors import LikemineError
from likemine_cli import commands
from likemine_cli.collector import collect_seldom
from likemine_cli.commands.terms import with_command_first
from likemine_cli.output import warn

# The order and headings of `likemine --help`.
SECTIONS = {
    "Start here": ["demo", "up"],
    "Sources": ["source", "compute", "status", "embed", "synth"],
    "Patients": ["search", "compare", "cohort", "batch", "concepts", "nearest-concepts"],
    "Terms": ["similarity", "termset-similarity", "information-content"],
    "Quality of matches": ["evaluate", "tune", "preset"],
    "Operations": ["serve", "key", "audit", "migrate", "clean"],
}


class _Sections(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        for heading, names in SECTIONS.items():
            for name in names:
                cast(TyperCommand, self.commands[name]).rich_help_panel = heading
        listed = [name for names in SECTIONS.values() for name in names]
        return listed + [name for name in self.commands if name not in listed]


def make_app() -> typer.Typer:
    app = typer.Typer(
        cls=_Sections,
        help="Find similar patients in an OMOP source, or the likeliest diseases for a phenotype profile.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # They would print local variables, which hold patient data.
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return app


def run() -> None:
    collect_seldom()
    try:
        make_app()(args=with_command_first(sys.argv[1:]), prog_name="likemine")
    except Exception as error:
        if (message := describe(error)) is None:
            raise
        warn([message], "Error")
        sys.exit(1)


def describe(error: Exception) -> str | None:
    """The cause of a failure that the user can mend, in one line. None is a bug, and keeps its traceback."""
    from pydantic import ValidationError
    from sqlalchemy.exc import OperationalError

    from likemine.api.common import message_of

    match error:
        case LikemineError():
            return str(error)
        case ValidationError():
            faults = ((".".join(map(str, f["loc"])), message_of(f)) for f in error.errors())
            return "; ".join(f"{field}: {message}" if field else message for field, message in faults)
        case OperationalError():
            return f"The app database cannot be used: {error.orig}"
        case OSError():
            return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    return None
