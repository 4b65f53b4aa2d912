"""`likemine cohort …`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from likemine_cli.options import given
from likemine_cli.output import JsonFlag, SourceArgument, print_json, warn

if TYPE_CHECKING:
    from likemine.api.cohorts import CohortAddress

app = typer.Typer()
group = typer.Typer(help="Turn searches into cohorts, and see what happened to their members.", no_args_is_help=True)
app.add_typer(group, name="cohort")

CohortArgument = Annotated[int, typer.Argument(metavar="ID", help="A cohort's id.")]
NameArgument = Annotated[str, typer.Argument(metavar="COHORT_NAME", help="What to call the cohort.")]
JobArgument = Annotated[str, typer.Argument(metavar="JOB", help="The job id that `likemine search` printed.")]
SourceOption = Annotated[str | None, typer.Option(metavar="NAME", help="Needed for a cohort of the source's own.")]
OptionalCohort = Annotated[int | None, typer.Argument(metavar="[ID]", help="A cohort's id, unless --job is given.")]
JobOption = Annotated[str | None, typer.Option("--job", metavar="JOB", help="A search, for its hits.")]
MinScoreOption = Annotated[float | None, typer.Option(help="Take everybody at or above it, not only the hits shown.")]
FeatureSetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="By default, the one that the cohort was made from.")
]


@group.command()
def export(
    job: JobArgument,
    name: NameArgument,
    min_score: Annotated[float | None, typer.Option(help="By default, the search's own.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a cohort of everybody at or above a score in a search."""
    from likemine.api.cohorts import ExportRequest
    from likemine.work.cohorts import plan_export

    _run(plan_export, ExportRequest(job_id=job, cohort_name=name, min_score=min_score), "Exporting", as_json)


@group.command()
def count(job: JobArgument, min_score: MinScoreOption = None, as_json: JsonFlag = False) -> None:
    """Count those whom an export would take."""
    from likemine.api.cohorts import ExportPreviewRequest
    from likemine.work.cohorts import plan_preview

    _run(plan_preview, ExportPreviewRequest(job_id=job, min_score=min_score), "Counting", as_json)


@group.command()
def upload(
    source: SourceArgument,
    file: Annotated[Path, typer.Argument(allow_dash=True, help="Person ids, and perhaps index dates. - is stdin.")],
    name: Annotated[str | None, typer.Option(help="By default, the file's.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a cohort from a list of person ids."""
    from likemine.api.cohorts import MAX_UPLOAD_BYTES, UploadRequest
    from likemine.work.cohorts import plan_upload

    is_piped = str(file) == "-"
    with sys.stdin.buffer if is_piped else file.open("rb") as opened:
        content = opened.read(MAX_UPLOAD_BYTES + 1)
    request = UploadRequest(source_id=source, name=name or ("Upload" if is_piped else file.stem), file=content)
    _run(plan_upload, request, "Matching", as_json)


@group.command("import")
def import_cohort(
    source: SourceArgument,
    cohort: CohortArgument,
    name: Annotated[str | None, typer.Option(help="By default, one made from its id.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Copy a cohort that the source's table has gained since it was last computed."""
    from likemine.api.cohorts import NewCohortRequest
    from likemine.work.cohorts import plan_create

    request = NewCohortRequest(source_id=source, name=name or f"Cohort {cohort}", source_cohort_id=cohort)
    _run(plan_create, request, "Reading", as_json)


@group.command()
def expand(
    cohort: CohortArgument,
    job: JobArgument,
    person: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A hit to add. By default, all that the search showed.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add hits of a search to a cohort."""
    from likemine.api.cohorts import ExpandRequest
    from likemine.work.cohorts import plan_expand

    _run(plan_expand, ExpandRequest(cohort_definition_id=cohort, job_id=job, person_ids=person), "Adding", as_json)


@group.command()
def delete(
    cohort: CohortArgument,
    keep_rows: Annotated[
        bool, typer.Option("--keep-rows", help="Do not touch the source, as when it is gone.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete a stored cohort, and the rows that it wrote to the source."""
    from likemine.api.cohorts import DeleteRequest
    from likemine.work.cohorts import plan_delete

    _run(plan_delete, DeleteRequest(cohort_definition_id=cohort, keep_rows=keep_rows), "Deleting", as_json)


@group.command("list")
def list_cohorts(
    source: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Also lists this source's own.")] = None,
    limit: int = 100,
    cursor: Annotated[int | None, typer.Option(help="Where the page before ended.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List cohorts, newest first."""
    from likemine.api.cohorts import CohortQuery
    from likemine.cohorts import catalogue

    _show(_read(catalogue.list_cohorts, CohortQuery(source_id=source, limit=limit, cursor=cursor)), as_json)


@group.command()
def show(cohort: CohortArgument, source: SourceOption = None, as_json: JsonFlag = False) -> None:
    """Show a cohort, and where its members came from."""
    from likemine.cohorts.catalogue import show_cohort

    _show(_read(show_cohort, _address(cohort, source)), as_json)


@group.command()
def members(
    cohort: CohortArgument,
    source: SourceOption = None,
    limit: int = 100,
    cursor: Annotated[int | None, typer.Option(help="Where the page before ended.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List a cohort's members, best score first."""
    from likemine.api.cohorts import Page
    from likemine.cohorts.downloads import member_page

    _show(_read(member_page, _address(cohort, source), Page(limit=limit, cursor=cursor)), as_json)


@group.command()
def download(cohort: CohortArgument, source: SourceOption = None) -> None:
    """Print all of a cohort's members as CSV."""
    from likemine.cohorts.downloads import members_csv

    typer.echo(_read(members_csv, _address(cohort, source)), nl=False)


@group.command()
def outcomes(
    cohort: OptionalCohort = None,
    job: JobOption = None,
    min_score: MinScoreOption = None,
    source: SourceOption = None,
    feature_set: FeatureSetOption = None,
    outcome: Annotated[
        list[int] | None, typer.Option(metavar="ID", help="A concept, with its descendants. By default, death.")
    ] = None,
    split_by: Annotated[
        str | None, typer.Option(metavar="treatment|rest", help="Compare groups, with a log-rank test.")
    ] = None,
    treatment: Annotated[
        list[int] | None, typer.Option(metavar="ID", help="A drug that makes a group. By default, the commonest three.")
    ] = None,
    days_before: Annotated[int | None, typer.Option(help="A treatment may start this early. By default, 30.")] = None,
    days_after: Annotated[int | None, typer.Option(help="It may start this late, which is then a landmark.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show survival or cumulative incidence from the index date, and the treatments that followed."""
    from likemine.api.outcomes import OutcomesRequest
    from likemine.work.outcomes import plan_outcomes

    window = given(concept_ids=treatment, days_before=days_before, days_after=days_after)
    split_by = split_by or ("treatment" if window else None)
    asked = given(outcome_concept_ids=outcome, split_by=split_by, treatment=window)
    request = OutcomesRequest(**_population(cohort, job, min_score, source, feature_set), **asked)
    _run(plan_outcomes, request, "Following", as_json)


@group.command()
def profile(
    cohort: OptionalCohort = None,
    job: JobOption = None,
    min_score: MinScoreOption = None,
    source: SourceOption = None,
    feature_set: FeatureSetOption = None,
    against: Annotated[int | None, typer.Option(metavar="ID", help="A cohort. By default, everybody.")] = None,
    limit: Annotated[int, typer.Option(help="Features for each dimension.")] = 15,
    as_json: JsonFlag = False,
) -> None:
    """Show what sets a cohort or a search's hits apart."""
    from likemine.api.profiles import ProfileRequest
    from likemine.work.outcomes import plan_profile

    population = _population(cohort, job, min_score, source, feature_set)
    _run(plan_profile, ProfileRequest(**population, against_cohort=against, limit=limit), "Comparing", as_json)


def _population(
    cohort: int | None, job: str | None, min_score: float | None, source: str | None, feature_set: str | None
) -> dict[str, Any]:
    if (cohort is None) == (job is None):
        raise typer.BadParameter("Give a cohort's id or --job, and not both.")
    return given(
        cohort_definition_id=cohort, job_id=job, min_score=min_score, source_id=source, feature_set=feature_set
    )


def _address(cohort: int, source: str | None) -> "CohortAddress":
    from likemine.api.cohorts import CohortAddress

    return CohortAddress(cohort_definition_id=cohort, source_id=source)


def _run(plan: Any, request: Any, doing: str, as_json: bool) -> None:
    from likemine_cli.bootstrap import open_workspace, run

    _show(run(open_workspace(), plan, request, doing), as_json)


def _read(reader: Any, *arguments: Any) -> Any:
    from likemine.access import OPERATOR
    from likemine_cli.bootstrap import open_workspace

    return reader(open_workspace(), OPERATOR, *arguments)


def _show(body: Any, as_json: bool) -> None:
    if as_json:
        return print_json(body)
    from likemine_cli.cohort_tables import print_body

    print_body(body)
    return warn(getattr(body, "warnings", []))
