"""API keys."""

from typing import Annotated

import typer

from likemine.access import Permission
from likemine_cli.output import print_table, say

app = typer.Typer()
group = typer.Typer(help="Create, list, rotate and revoke API keys.", no_args_is_help=True)
app.add_typer(group, name="key")

CallerName = Annotated[str, typer.Argument(metavar="NAME", help="The caller, who owns jobs and outlives its keys.")]


@group.command()
def create(
    name: CallerName,
    permission: Annotated[
        list[Permission] | None, typer.Option(help="Repeat it for each. Without any: patient-similarity.view.")
    ] = None,
    source: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Limit the key to these sources.")] = None,
) -> None:
    """Print a new key. It is shown only this once."""
    import re

    from likemine.errors import InvalidRequestError
    from likemine.keys import create_key
    from likemine.sources import find_source
    from likemine_cli.bootstrap import open_workspace

    if not re.fullmatch(r"\w[\w .@-]{0,63}", name):
        raise InvalidRequestError("A caller's name has up to 64 letters, digits, spaces and . _ @ - signs.")
    with open_workspace().database.begin() as connection:
        source_ids = {find_source(connection, reference).id for reference in source} if source else None
        key = create_key(connection, name, permission or [Permission.VIEW], source_ids)
    say(key)


@group.command("list")
def list_() -> None:
    """List the keys, without their secrets."""
    from likemine.keys import list_keys
    from likemine.sources import all_sources
    from likemine_cli.bootstrap import open_workspace

    with open_workspace().database.connect() as connection:
        keys, names = list_keys(connection), {source.id: source.name for source in all_sources(connection)}
    rows = [
        (
            str(key.id),
            key.caller,
            ", ".join(key.permissions),
            "all" if key.source_ids is None else ", ".join(names.get(id_, "(removed)") for id_ in key.source_ids),
            f"{key.created_at:%Y-%m-%d}",
            key.revoked_at and f"{key.revoked_at:%Y-%m-%d}",
        )
        for key in keys
    ]
    print_table(["Id", "Caller", "Permissions", "Sources", "Created", "Revoked"], rows)


@group.command()
def rotate(name: CallerName) -> None:
    """Revoke a caller's keys, and print a new one that allows what the newest did."""
    from likemine.keys import rotate_key
    from likemine_cli.bootstrap import open_workspace

    with open_workspace().database.begin() as connection:
        key = rotate_key(connection, name)
    say(key)


@group.command()
def revoke(
    name: CallerName,
    key_id: Annotated[int | None, typer.Option("--id", min=1, max=2**31 - 1, help="Only this key.")] = None,
) -> None:
    """Revoke a caller's keys, with immediate effect."""
    from likemine.keys import revoke_keys
    from likemine_cli.bootstrap import open_workspace

    with open_workspace().database.begin() as connection:
        revoked = revoke_keys(connection, name, key_id)
    say(f"Revoked {len(revoked)} key{'s' * (len(revoked) > 1)} of {name}.")
