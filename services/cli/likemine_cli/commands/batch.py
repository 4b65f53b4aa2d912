"""`likemine batch`."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from likemine.errors import InvalidRequestError
from likemine_cli.options import SCORING, AggregateOption, Measures, PresetOption, Weights, given, pairs
from likemine_cli.output import FeatureSetOption, JsonFlag, SourceArgument, print_json, say, warn

app = typer.Typer()
SEEDS = "Seeds"


@app.command()
def batch(
    name: SourceArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .parquet or .csv file.")],
    person: Annotated[list[str] | None, typer.Option(metavar="ID", help="Repeat it.", rich_help_panel=SEEDS)] = None,
    persons: Annotated[Path | None, typer.Option(metavar="FILE", help="A list of ids.", rich_help_panel=SEEDS)] = None,
    cohort: Annotated[int | None, typer.Option(metavar="ID", help="Each member.", rich_help_panel=SEEDS)] = None,
    everybody: Annotated[bool, typer.Option("--all", help="Everybody.", rich_help_panel=SEEDS)] = False,
    seed_source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their source, if it is another.", rich_help_panel=SEEDS)
    ] = None,
    seed_feature_set: Annotated[
        str | None, typer.Option(metavar="NAME", help="The feature set of --seed-source.", rich_help_panel=SEEDS)
    ] = None,
    weight: Weights = None,
    measure: Measures = None,
    aggregate: AggregateOption = None,
    preset: PresetOption = None,
    mode: Annotated[str | None, typer.Option(metavar="M", help="As in search.", rich_help_panel=SCORING)] = None,
    rank_by: Annotated[str | None, typer.Option(metavar="FIELD", help="As in search.", rich_help_panel=SCORING)] = None,
    min_score: Annotated[float | None, typer.Option(metavar="S", help="As in search.", rich_help_panel=SCORING)] = None,
    filters: Annotated[str, typer.Option(metavar="JSON", help='Such as {"gender_concept_id": 8532}.')] = "{}",
    limit: Annotated[int | None, typer.Option(metavar="N", help="Hits for each seed: 25 unless given.")] = None,
    feature_set: FeatureSetOption = "default",
    as_json: JsonFlag = False,
) -> None:
    """Find the top hits of each of many seeds, and write them to a file."""
    from likemine.api.batch import BatchRequest, FileFormat
    from likemine.api.search import Filters
    from likemine.cohorts.uploads import read_id_list
    from likemine.sources import find_source
    from likemine.work.batch import plan_batch
    from likemine_cli.bootstrap import open_workspace, run
    from likemine_cli.job_files import checked_format, take_file

    if sum(map(bool, (person, persons, cohort is not None, everybody))) != 1:
        raise InvalidRequestError("Give one of --person, --persons, --cohort and --all.")
    workspace = open_workspace()
    if persons:
        with workspace.database.connect() as connection:
            kind = find_source(connection, seed_source or name).spec.kind
        person = read_id_list(persons.read_bytes(), text_ids=kind != "omop").person_ids
    request = BatchRequest(
        source_id=name,
        feature_set=feature_set,
        everybody=everybody,
        format=checked_format(output, get_args(FileFormat)),
        filters=Filters.model_validate_json(filters),
        **given(person_ids=person, cohort_definition_id=cohort),
        **given(seed_source_id=seed_source, seed_feature_set=seed_feature_set),
        **given(weights=pairs("--weight", weight), measures=pairs("--measure", measure), aggregate=aggregate),
        **given(preset=preset, mode=mode, rank_by=rank_by, min_score=min_score, limit=limit),
    )
    result = run(workspace, plan_batch, request, "Searching")
    take_file(workspace, result.job_id, result.file, output)
    if as_json:
        return print_json(result)
    warn(result.warnings)
    without = f" {result.seeds_without_hits:,} of them have none." if result.seeds_without_hits else ""
    return say(f"Wrote {result.rows:,} hits of {result.seeds:,} seeds to {output}.{without}")
