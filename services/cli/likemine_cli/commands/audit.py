"""The audit trail."""

import json
from datetime import datetime
from typing import Annotated, Literal

import typer

from likemine_cli.output import print_table

app = typer.Typer()
group = typer.Typer(help="List and export who saw which patient data.", no_args_is_help=True)
app.add_typer(group, name="audit")

Since = Annotated[datetime | None, typer.Option(help="From this time, in UTC.")]
Before = Annotated[datetime | None, typer.Option(help="Up to this time, in UTC, which is left out.")]
Who = Annotated[str | None, typer.Option(metavar="NAME", help="Only this caller or end user.")]


@group.command("list")
def list_(
    since: Since = None, before: Before = None, caller: Who = None, limit: Annotated[int, typer.Option(min=1)] = 50
) -> None:
    """Show the latest accesses, newest first."""
    from likemine.audit import accesses
    from likemine_cli.bootstrap import open_workspace

    with open_workspace().database.connect() as connection:
        rows = [
            (
                f"{entry.at:%Y-%m-%d %H:%M:%S}",
                entry.caller,
                "restricted" if entry.restricted else "full",
                entry.action,
                entry.source_id,
                " ".join(f"{key}={value}" for key, value in entry.subject.items() if value is not None),
            )
            for entry in accesses(connection, since, before, caller, latest=limit)
        ]
    print_table(["Time (UTC)", "Caller", "Tier", "Action", "Source", "Subject"], rows)


@group.command()
def export(
    since: Since = None,
    before: Before = None,
    caller: Who = None,
    form: Annotated[Literal["jsonl", "csv"], typer.Option("--format")] = "jsonl",
) -> None:
    """Write every access to stdout, oldest first."""
    import csv
    import sys

    from likemine.audit import AuditEntry, accesses
    from likemine_cli.bootstrap import open_workspace

    with open_workspace().database.connect() as connection:
        entries = accesses(connection, since, before, caller)
        if form == "jsonl":
            sys.stdout.writelines(f"{entry.model_dump_json()}\n" for entry in entries)
            return
        table = csv.writer(sys.stdout)
        table.writerow(AuditEntry.model_fields)
        table.writerows(map(_cell, entry.model_dump(mode="json").values()) for entry in entries)


def _cell(value: object) -> object:
    """A spreadsheet would run a name from a token that begins like a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return json.dumps(value) if isinstance(value, dict) else value
