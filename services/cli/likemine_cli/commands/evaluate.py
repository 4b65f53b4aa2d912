"""`likemine evaluate` and `likemine tune`."""

from functools import partial
from pathlib import Path
from typing import Annotated, get_args

import typer

from likemine_cli.evaluation.options import (
    Cohorts,
    Hide,
    LabelFile,
    LabelledOnly,
    Neighbours,
    Outcomes,
    RandomSeed,
    Subtypes,
    TriedMeasures,
    at_most_one,
    for_diseases,
    patient_objectives,
)
from likemine_cli.options import PresetOption, Weights, given, pairs
from likemine_cli.output import FeatureSetOption, JsonFlag, SourceArgument, print_json

app = typer.Typer()


@app.command()
def evaluate(
    name: SourceArgument,
    labels: LabelFile = None,
    cohorts: Cohorts = None,
    subtypes: Subtypes = False,
    labelled_only: LabelledOnly = False,
    hide: Hide = None,
    outcomes: Outcomes = None,
    cases: Annotated[Path | None, for_diseases("FILE", "Diagnosed cases, in place of simulated patients.")] = None,
    database: Annotated[list[str] | None, for_diseases("PREFIX", "Rank this database's diseases.")] = None,
    pool: Annotated[int | None, for_diseases("N", "Diseases in a simulation: 60 unless given.")] = None,
    pool_terms: Annotated[tuple[int, int] | None, for_diseases("FROM TO", "Their sizes: 10 to 30.")] = None,
    patients: Annotated[int | None, for_diseases("N", "Simulated for each disease: 3.")] = None,
    terms: Annotated[int | None, for_diseases("N", "The disease's own terms in a patient: 3.")] = None,
    imprecision: Annotated[float | None, for_diseases("P", "The chance that one is made vaguer: 0.8.")] = None,
    noise: Annotated[int | None, for_diseases("N", "Other diseases' terms in a patient: 4.")] = None,
    repeats: Annotated[int | None, for_diseases("N", "Pools, from successive random seeds: 1.")] = None,
    measures: TriedMeasures = None,
    aggregate: Annotated[list[str] | None, typer.Option(metavar="A", help="An aggregate to try. Repeat it.")] = None,
    mode: Annotated[list[str] | None, typer.Option(metavar="M", help="A mode to try; by default, all.")] = None,
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An embedding model to try. Repeat it.")
    ] = None,
    weight: Weights = None,
    preset: PresetOption = None,
    k: Neighbours = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="Patients drawn: 200; for outcomes 1,000.")] = None,
    random_seed: RandomSeed = None,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a chart: .svg, .png or .pdf.")] = None,
    feature_set: FeatureSetOption = "default",
    as_json: JsonFlag = False,
) -> None:
    """Measure how good a source's matches are, for each measure.

    With no objective, a catalogue ranks simulated patients, and OMOP patients have their conditions predicted.
    """
    from likemine.api.embedding import EmbedRequest
    from likemine.api.evaluation import ChartFormat, EvaluateRequest
    from likemine.work.embedding import plan_embed
    from likemine.work.evaluation import plan_evaluate
    from likemine_cli.bootstrap import open_workspace, run
    from likemine_cli.evaluation.tables import show_report
    from likemine_cli.job_files import checked_format, take_file

    workspace = open_workspace()
    objectives = patient_objectives(workspace, name, labels, cohorts, subtypes, labelled_only, hide, outcomes)
    simulation = given(pool=pool, patients=patients, terms=terms, imprecision=imprecision, noise=noise, repeats=repeats)
    simulation |= dict(zip(("fewest_terms", "most_terms"), pool_terms or (), strict=False))
    if simulation or (database and not cases):
        objectives.append({"kind": "simulation", "databases": database or [], **simulation})
    if cases:
        from likemine_cli.evaluation.files import read_cases

        objectives.append({"kind": "cases", "databases": database or [], "cases": read_cases(cases)})
    request = EvaluateRequest(
        source_id=name,
        feature_set=feature_set,
        objective=at_most_one(objectives),
        chart=checked_format(chart, get_args(ChartFormat)) if chart else None,
        **given(measures=measures, aggregates=aggregate, modes=mode, weights=pairs("--weight", weight), preset=preset),
        **given(k=k, seeds=seeds, random_seed=random_seed),
    )
    to_embed = EmbedRequest(source_id=name, feature_set=feature_set)
    layers = {
        own: run(workspace, partial(plan_embed, model=own), to_embed, f"Embedding with {own}").layer
        for own in dict.fromkeys(model or [])
    }
    evaluation = run(workspace, partial(plan_evaluate, layers=layers), request, "Evaluating")
    if chart:
        take_file(workspace, evaluation.job_id, evaluation.file, chart)
    return print_json(evaluation) if as_json else show_report(evaluation)


@app.command()
def tune(
    name: SourceArgument,
    labels: LabelFile = None,
    cohorts: Cohorts = None,
    subtypes: Subtypes = False,
    labelled_only: LabelledOnly = False,
    hide: Hide = None,
    outcomes: Outcomes = None,
    save: Annotated[str | None, typer.Option(metavar="PRESET", help="Keep what is learnt under this name.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a preset of that name.")] = False,
    measures: TriedMeasures = None,
    weight: Weights = None,
    preset: PresetOption = None,
    k: Neighbours = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="Half are held out: 400; for outcomes 2,000.")] = None,
    random_seed: RandomSeed = None,
    feature_set: FeatureSetOption = "default",
    as_json: JsonFlag = False,
) -> None:
    """Learn the weights and measures that serve an objective best, and check them on other seeds."""
    from likemine.api.evaluation import TuneRequest
    from likemine.work.evaluation import plan_tune
    from likemine_cli.bootstrap import open_workspace, run
    from likemine_cli.evaluation.tables import show_tuning

    workspace = open_workspace()
    objectives = patient_objectives(workspace, name, labels, cohorts, subtypes, labelled_only, hide, outcomes)
    request = TuneRequest(
        source_id=name,
        feature_set=feature_set,
        objective=at_most_one(objectives),
        replace=replace,
        **given(measures=measures, weights=pairs("--weight", weight), preset=preset, save_as=save),
        **given(k=k, seeds=seeds, random_seed=random_seed),
    )
    tuning = run(workspace, plan_tune, request, "Tuning")
    return print_json(tuning) if as_json else show_tuning(tuning)
