"""Making cohorts, reading them, and asking what happened to their members."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response

from likemine.access import Permission
from likemine.api.cohorts import (
    ChosenHits,
    Cohort,
    CohortAddress,
    CohortPage,
    CohortQuery,
    DeletedCohort,
    DeleteQuery,
    DeleteRequest,
    ExpandRequest,
    ExportPreview,
    ExportPreviewRequest,
    ExportRequest,
    MemberPage,
    MemberQuery,
    NewCohort,
    NewCohortRequest,
    RestrictedCohort,
    RestrictedSavedCohort,
    SavedCohort,
    SourceQuery,
    UploadRequest,
)
from likemine.api.common import CohortId
from likemine.api.outcomes import Outcomes, OutcomesRequest
from likemine.api.profiles import CohortProfile, ProfileRequest
from likemine.cohorts import catalogue, downloads
from likemine.work.cohorts import plan_create, plan_delete, plan_expand, plan_export, plan_preview, plan_upload
from likemine.work.outcomes import plan_outcomes, plan_profile
from likemine_gateway.calls import Call
from likemine_gateway.routing import job_route, route

router = APIRouter(tags=["Cohorts"])
READ = (Permission.VIEW, Permission.VIEW_COHORTS)
WRITE = (Permission.VIEW, Permission.CREATE_COHORTS)
IdInPath = Annotated[CohortId, Path(examples=[1])]


async def _address(cohort_id: IdInPath, query: Annotated[SourceQuery, Query()]) -> CohortAddress:
    return CohortAddress(cohort_definition_id=cohort_id, source_id=query.source_id)


Address = Annotated[CohortAddress, Depends(_address)]

_UPLOAD = job_route(SavedCohort, *WRITE, Permission.PROFILES)
_UPLOAD["openapi_extra"]["requestBody"] = {
    "required": True,
    "content": {"text/csv": {"schema": {"type": "string"}, "example": "person_id\n17\n204\n311\n"}},
}


@router.post("/patient-similarity/export-cohort", **job_route(SavedCohort | RestrictedSavedCohort, *WRITE))
async def export_cohort(body: ExportRequest, call: Call) -> Response:
    """Make a cohort of everybody at or above a score in one of your searches. Repeating it gives the same cohort."""
    return await call.answer(plan_export, body)


@router.post("/patient-similarity/export-preview", **job_route(ExportPreview, *WRITE))
async def preview_export(body: ExportPreviewRequest, call: Call) -> Response:
    """Count those whom an export would take, and store nothing."""
    return await call.answer(plan_preview, body)


@router.get("/cohorts", **route(*READ))
def list_cohorts(query: Annotated[CohortQuery, Query()], call: Call) -> CohortPage:
    """List the stored cohorts and, for one source, those in its own cohort table."""
    return catalogue.list_cohorts(call.workspace, call.caller, query)


@router.post("/cohorts", **job_route(SavedCohort, *WRITE, Permission.PROFILES))
async def create_cohort(body: NewCohortRequest, call: Call) -> Response:
    """Make a cohort of given persons, or copy one from the source's cohort table. Unknown ids are reported."""
    return await call.answer(plan_create, body)


@router.post("/cohorts/upload", **_UPLOAD)
async def upload_cohort(query: Annotated[NewCohort, Query()], call: Call) -> Response:
    """Make a cohort from a file of ids, sent as the body itself. A `cohort_start_date` column gives index dates."""
    return await call.answer(plan_upload, UploadRequest(**query.model_dump(), file=await call.request.body()))


@router.post("/cohorts/profile", **job_route(CohortProfile, *READ, Permission.PROFILES))
async def profile(body: ProfileRequest, call: Call) -> Response:
    """Show what sets a cohort or a search's hits apart from the source, or from a second cohort."""
    return await call.answer(plan_profile, body)


@router.post("/outcomes", **job_route(Outcomes, *READ, Permission.PROFILES))
async def outcomes(body: OutcomesRequest, call: Call) -> Response:
    """Give survival or cumulative incidence from the index date, and the treatments that followed."""
    return await call.answer(plan_outcomes, body)


@router.get("/cohorts/{cohort_id}", **route(*READ))
def show_cohort(address: Address, call: Call) -> Cohort | RestrictedCohort:
    """Show a cohort, and where its members came from."""
    return catalogue.show_cohort(call.workspace, call.caller, address)


@router.delete("/cohorts/{cohort_id}", **job_route(DeletedCohort, *WRITE))
async def delete_cohort(cohort_id: IdInPath, query: Annotated[DeleteQuery, Query()], call: Call) -> Response:
    """Delete a cohort that you made, and the rows that it wrote to the source. An admin can delete anybody's."""
    return await call.answer(plan_delete, DeleteRequest(cohort_definition_id=cohort_id, **query.model_dump()))


@router.post(
    "/cohorts/{cohort_id}/expand", **job_route(SavedCohort, *WRITE, Permission.VIEW_COHORTS, Permission.PROFILES)
)
async def expand_cohort(address: Address, body: ChosenHits, call: Call) -> Response:
    """Add hits of one of your searches to a cohort that you made."""
    return await call.answer(plan_expand, ExpandRequest(**address.model_dump(), **body.model_dump()))


@router.get("/cohorts/{cohort_id}/members", **route(*READ, Permission.PROFILES))
def list_members(cohort_id: IdInPath, query: Annotated[MemberQuery, Query()], call: Call) -> MemberPage:
    """List a cohort's members with their dates and scores."""
    address = CohortAddress(cohort_definition_id=cohort_id, source_id=query.source_id)
    return downloads.member_page(call.workspace, call.caller, address, query)


@router.get(
    "/cohorts/{cohort_id}/members.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
    **route(*READ, Permission.PROFILES),
)
def download_members(address: Address, call: Call) -> Response:
    """Download all of a cohort's members. The file can be uploaded again."""
    headers = {"Content-Disposition": f'attachment; filename="cohort-{address.cohort_definition_id}.csv"'}
    return Response(downloads.members_csv(call.workspace, call.caller, address), headers=headers, media_type="text/csv")
