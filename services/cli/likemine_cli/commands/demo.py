"""`likemine demo`."""

from typing import Annotated

import typer

from likemine_cli.output import JsonFlag, print_json, say

app = typer.Typer()


@app.command()
def demo(
    persons: Annotated[int | None, typer.Option(min=1, metavar="N", help="10,000 unless given.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make the synthetic source "demo", compute it, and print a search. It needs no Redis."""
    from likemine.work.search import plan_search
    from likemine_cli.bootstrap import open_workspace, run
    from likemine_cli.demo import EXAMPLE_SEARCH, ensure_demo
    from likemine_cli.rendering import show_search

    workspace = open_workspace()
    ensure_demo(workspace, persons)
    response = run(workspace, plan_search, EXAMPLE_SEARCH, "Searching")
    if as_json:
        return print_json(response)
    show_search(response)
    return say(
        "\nThese patients are made up. Try next:\n"
        "  likemine search demo --person 1 --weight genomics=5\n"
        "  likemine compare demo 1 2\n"
        "  likemine embed demo      adds embedding mode; it downloads a model\n"
        "  likemine up --demo       serves the web app and the API"
    )
