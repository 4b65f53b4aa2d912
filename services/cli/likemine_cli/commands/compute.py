"""`likemine compute` and `status`."""

from typing import Annotated, Any

import typer

from likemine_cli.options import given
from likemine_cli.output import FeatureSetOption, JsonFlag, SourceArgument, print_json, print_table, say, warn

app = typer.Typer()


def _rule(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Rules of a feature set")


@app.command()
def compute(
    name: SourceArgument,
    embed: Annotated[bool, typer.Option("--embed", help="Also add vectors, for embedding mode.")] = False,
    feature_set: FeatureSetOption = "default",
    anchor_cohort: Annotated[int | None, _rule("Index date: first entry into this cohort.", metavar="ID")] = None,
    anchor_concept: Annotated[
        list[int] | None, _rule("Index date: the first of these concepts or one below them.", metavar="ID")
    ] = None,
    anchor_variant: Annotated[bool, _rule("Index date: the first variant's.", "--anchor-variant")] = False,
    lookback_days: Annotated[int | None, _rule("Use only so many days before the index date.", metavar="N")] = None,
    pin_lab: Annotated[list[int] | None, _rule("Keep this lab test beside the commonest 50.", metavar="ID")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Read a source into a new snapshot. Without rules, a feature set keeps those that it has."""
    from likemine.api.sources import ComputeRequest
    from likemine.work.compute import plan_compute
    from likemine_cli.bootstrap import find_handler, open_workspace, run
    from likemine_cli.commands.embedding import print_embedded

    anchor = given(cohort_definition_id=anchor_cohort, concept_ids=anchor_concept, first_variant=anchor_variant or None)
    rules = given(anchor=anchor, lookback_days=lookback_days, pinned_labs=pin_lab)
    workspace = open_workspace()
    request = ComputeRequest(source_id=name, feature_set=feature_set, embed=embed, **rules)
    result = run(workspace, plan_compute, request, f"Computing {name}")
    if as_json:
        print_json(result)
    else:
        warn(result.warnings)
        say(f"Computed {name}: {result.persons:,} records. `likemine status {name}` has the quality report.")
    if result.embedding_job_id:
        from likemine.jobs.inline import InlineRunner
        from likemine.work.embedding import EMBED

        embedded = InlineRunner(workspace, find_handler).result(result.embedding_job_id, EMBED)
        if not as_json:
            print_embedded(embedded)


@app.command()
def status(name: SourceArgument, feature_set: FeatureSetOption = "default", as_json: JsonFlag = False) -> None:
    """Show when a source was computed, what it covers, its lab statistics and its quality report."""
    from likemine.sources import find_source
    from likemine.status import source_status
    from likemine_cli.bootstrap import open_workspace

    workspace = open_workspace()
    with workspace.database.connect() as connection:
        found = source_status(connection, workspace.settings, find_source(connection, name), feature_set)
    if as_json:
        return print_json(found)
    if not found.computed:
        return say(f"{found.name} has not been computed. Run `likemine compute {found.name}`.")
    say(f"{found.name} ({found.kind}), feature set {found.feature_set} of {', '.join(found.feature_sets)}")
    say(f"{found.persons:,} persons, computed {found.computed_at:%Y-%m-%d %H:%M} UTC{' (stale)' * found.stale}")
    say(" ".join(filter(None, [f"Vectors: {found.vectors.state}.", found.vectors.model, found.vectors.error])))
    coverage = ([key, count, count / max(found.persons, 1)] for key, count in found.coverage.items())
    print_table(["Dimension", "Persons", "Share"], coverage, "\nCoverage")
    if found.lab_statistics:
        labs = ([t.name, t.unit, t.persons, t.mean, t.sd, t.median] for t in found.lab_statistics)
        print_table(["Test", "Unit", "Persons", "Mean", "SD", "Median"], labs, "\nLab panel")
    if found.quality:
        findings = ([f.table, f.count, f.message, ", ".join(f.examples)] for f in found.quality)
        print_table(["Table", "Count", "Finding", "Examples"], findings, "\nData quality")
    return None
