"""`likemine search`, `compare` and `concepts`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from likemine.errors import InvalidRequestError
from likemine_cli.options import (
    NEGATIVE_ARGUMENTS,
    SCORING,
    AggregateOption,
    Measures,
    PresetOption,
    Weights,
    given,
    pairs,
)
from likemine_cli.output import FeatureSetOption, JsonFlag, SourceArgument, print_json, print_table

app = typer.Typer()


def _seed(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Seed")


def _filter(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Filters")


def _scoring(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=SCORING)


@app.command()
def search(
    name: SourceArgument,
    more_terms: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    person: Annotated[str | None, _seed("ID", "A person of the source.")] = None,
    seed_source: Annotated[str | None, _seed("NAME", "The person's source, if it is another.")] = None,
    seed_feature_set: Annotated[str | None, _seed("NAME", "The feature set of --seed-source.")] = None,
    cohort: Annotated[int | None, _seed("ID", "A cohort. Its members are not returned.")] = None,
    centroid: Annotated[str | None, _seed("C", "Of the cohort: mean (the default) or union.")] = None,
    terms: Annotated[list[str] | None, _seed("ID…", "Observed phenotypes, such as HP:0001250.")] = None,
    excluded: Annotated[list[str] | None, _seed("ID", "A phenotype found absent. Repeat for each.")] = None,
    phenopacket: Annotated[Path | None, _seed("FILE", "A GA4GH phenopacket.")] = None,
    profile: Annotated[Path | None, _seed("FILE", "An inline profile, as JSON.")] = None,
    requests: Annotated[Path | None, _seed("FILE", "JSON Lines: a search body in, a response out.")] = None,
    weight: Weights = None,
    measure: Measures = None,
    aggregate: AggregateOption = None,
    preset: PresetOption = None,
    mode: Annotated[str | None, _scoring("M", "interpretable (the default) or embedding.")] = None,
    rank_by: Annotated[str | None, _scoring("FIELD", "match_score (the default) or overall_score.")] = None,
    min_score: Annotated[float | None, _scoring("S", "Leave out hits that score less.")] = None,
    age: Annotated[tuple[int, int] | None, _filter("FROM TO", "Years, both ends included.")] = None,
    gender: Annotated[int | None, _filter("CONCEPT", "Such as 8532.")] = None,
    has: Annotated[list[str] | None, _filter("CONCEPT", "Has it, or one below it. Repeat for each.")] = None,
    lacks: Annotated[list[str] | None, _filter("CONCEPT", "Has neither it nor one below it.")] = None,
    variant: Annotated[list[str] | None, _filter("GENE[:CHANGE]", "Such as KRAS or KRAS:p.G12C.")] = None,
    in_cohort: Annotated[int | None, _filter("ID", "Is a member.")] = None,
    not_in_cohort: Annotated[int | None, _filter("ID", "Is no member.")] = None,
    database: Annotated[list[str] | None, _filter("PREFIX", "Diseases of this database, such as OMIM.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="How many hits: 25 unless given.")] = None,
    feature_set: FeatureSetOption = "default",
    as_json: JsonFlag = False,
) -> None:
    """Find the patients, or diseases, most similar to a seed."""
    from likemine.api.search import SearchRequest
    from likemine.work.search import plan_search
    from likemine_cli.bootstrap import open_workspace, run
    from likemine_cli.rendering import show_search
    from likemine_cli.search_files import answer_lines, read_profile

    if more_terms and not terms:
        raise InvalidRequestError(
            f"Unexpected argument {more_terms[0]}. Give the seed with an option such as --person."
        )
    if sum(seed is not None for seed in (person, cohort, terms, phenopacket, profile, requests)) != 1:
        raise InvalidRequestError("Give one of --person, --cohort, --terms, --phenopacket, --profile and --requests.")
    if excluded and not terms:
        raise InvalidRequestError("--excluded goes with --terms.")
    variants = [text.partition(":") for text in variant or []]
    fields = given(
        source_id=name,
        feature_set=feature_set,
        person_id=person,
        seed_source_id=seed_source,
        seed_feature_set=seed_feature_set,
        cohort_definition_id=cohort,
        centroid=centroid,
        profile=read_profile(phenopacket, profile)
        or given(phenotypes=[*(terms or []), *(more_terms or [])], excluded_phenotypes=excluded),
        weights=pairs("--weight", weight),
        measures=pairs("--measure", measure),
        aggregate=aggregate,
        preset=preset,
        mode=mode,
        rank_by=rank_by,
        min_score=min_score,
        limit=limit,
        filters=given(
            age_range=age,
            gender_concept_id=gender,
            has_concepts=has,
            lacks_concepts=lacks,
            has_variants=[{"gene_symbol": gene, "hgvs_p": change or None} for gene, _, change in variants],
            in_cohort=in_cohort,
            not_in_cohort=not_in_cohort,
            databases=database,
        ),
    )
    if requests is not None:
        return answer_lines(open_workspace(), requests, fields)
    response = run(open_workspace(), plan_search, SearchRequest(**fields))
    return print_json(response) if as_json else show_search(response)


@app.command(context_settings=NEGATIVE_ARGUMENTS)
def compare(
    name: SourceArgument,
    person_a: Annotated[str, typer.Argument(metavar="A", help="The seed's id.")],
    person_b: Annotated[str, typer.Argument(metavar="B", help="The other's id.")],
    weight: Weights = None,
    measure: Measures = None,
    aggregate: AggregateOption = None,
    preset: PresetOption = None,
    feature_set: FeatureSetOption = "default",
    as_json: JsonFlag = False,
) -> None:
    """Show two patients side by side, with the scores that a search from A gives B."""
    from likemine.api.search import CompareRequest
    from likemine.work.search import plan_compare
    from likemine_cli.bootstrap import open_workspace, run
    from likemine_cli.rendering import show_comparison

    scoring = given(
        weights=pairs("--weight", weight), measures=pairs("--measure", measure), aggregate=aggregate, preset=preset
    )
    request = CompareRequest(source_id=name, feature_set=feature_set, person_a=person_a, person_b=person_b, **scoring)
    comparison = run(open_workspace(), plan_compare, request)
    return print_json(comparison) if as_json else show_comparison(comparison)


@app.command()
def concepts(
    name: SourceArgument,
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="Parts of a name, in any order, or an id.")],
    dimension: Annotated[str | None, typer.Option(metavar="KEY", help="Only this dimension's.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="How many to show.")] = 20,
    feature_set: FeatureSetOption = "default",
    as_json: JsonFlag = False,
) -> None:
    """Look up a source's concepts, lab tests and genes."""
    from likemine.api.search import ConceptQuery
    from likemine.work.search import plan_concepts
    from likemine_cli.bootstrap import open_workspace, run

    query = ConceptQuery(source_id=name, q=" ".join(words), feature_set=feature_set, dimension=dimension, limit=limit)
    found = run(open_workspace(), plan_concepts, query)
    rows = (
        [str(c.concept_id), f"{c.name} ({c.unit})" if c.unit else c.name, c.dimension, c.persons]
        for c in found.concepts
    )
    return print_json(found) if as_json else print_table(["Concept", "Name", "Dimension", "Persons"], rows)
