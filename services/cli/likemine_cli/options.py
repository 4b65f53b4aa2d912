"""Options that several commands share, and their meaning as request fields."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from likemine.errors import InvalidRequestError

SCORING = "Scoring"
Weights = Annotated[
    list[str] | None,
    typer.Option("--weight", metavar="DIMENSION=W", help="From 0 to 10. Repeat for each.", rich_help_panel=SCORING),
]
Measures = Annotated[
    list[str] | None,
    typer.Option("--measure", metavar="DIMENSION=M", help="Such as conditions=ic_jaccard.", rich_help_panel=SCORING),
]
AggregateOption = Annotated[
    str | None, typer.Option(metavar="A", help="bma, one_sided, max or oak.", rich_help_panel=SCORING)
]
PresetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Saved weights and measures.", rich_help_panel=SCORING)
]

# So that -5 is a person's id, and no unknown option.
NEGATIVE_ARGUMENTS = {"ignore_unknown_options": True}


def pairs(option: str, texts: Iterable[str] | None) -> dict[str, str]:
    """
    >>> pairs("--weight", ["drugs=2", "Genomics = 5"])
    {'drugs': '2', 'genomics': '5'}
    """
    parts = [text.partition("=") for text in texts or []]
    for key, equals, _ in parts:
        if not equals:
            raise InvalidRequestError(f"{option} {key}: write the dimension, then =, then its value.")
    return {key.strip().lower(): value.strip() for key, _, value in parts}


def given(**fields: Any) -> dict[str, Any]:
    """The options that were set. The request's own defaults serve for the others."""
    return {name: value for name, value in fields.items() if value not in (None, [], {})}
