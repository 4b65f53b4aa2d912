"""`likemine embed` and `likemine nearest-concepts`."""

from typing import TYPE_CHECKING, Annotated

import typer

from likemine_cli.output import FeatureSetOption, JsonFlag, SourceArgument, print_json, print_table, say

if TYPE_CHECKING:
    from likemine.api.embedding import EmbedResult

app = typer.Typer()


@app.command()
def embed(name: SourceArgument, feature_set: FeatureSetOption = "default", as_json: JsonFlag = False) -> None:
    """Add vectors to a computed source, for embedding mode and the semantic measures."""
    from likemine.api.embedding import EmbedRequest
    from likemine.work.embedding import plan_embed
    from likemine_cli.bootstrap import open_workspace, run

    result = run(open_workspace(), plan_embed, EmbedRequest(source_id=name, feature_set=feature_set), "Embedding")
    if as_json:
        print_json(result)
    else:
        print_embedded(result)


def print_embedded(result: "EmbedResult") -> None:
    nameless = f" Left out for want of a name: {result.nameless_concepts:,}." if result.nameless_concepts else ""
    say(
        f"Made vectors from {result.concepts:,} concept names with {result.model} ({result.pooling} pooling).{nameless}"
    )


@app.command()
def nearest_concepts(
    name: SourceArgument,
    phrase: Annotated[list[str], typer.Argument(metavar="PHRASE", help="Such as: high blood sugar.")],
    dimension: Annotated[str | None, typer.Option(metavar="KEY", help="Only this dimension's concepts.")] = None,
    limit: Annotated[int, typer.Option(help="How many concepts to show.")] = 20,
    feature_set: FeatureSetOption = "default",
    as_json: JsonFlag = False,
) -> None:
    """Find the source's concepts whose names are nearest in meaning to a phrase."""
    from likemine.api.embedding import PhraseQuery
    from likemine.work.embedding import plan_nearest_concepts
    from likemine_cli.bootstrap import open_workspace, run

    query = PhraseQuery(source_id=name, q=" ".join(phrase), feature_set=feature_set, dimension=dimension, limit=limit)
    found = run(open_workspace(), plan_nearest_concepts, query)
    if as_json:
        print_json(found)
        return
    rows = (
        (
            near.cosine,
            str(near.concept_id),
            f"{near.name} ({near.unit})" if near.unit else near.name,
            near.dimension,
            near.persons,
        )
        for near in found.concepts
    )
    print_table(["Cosine", "Concept", "Name", "Dimension", "Persons"], rows)
