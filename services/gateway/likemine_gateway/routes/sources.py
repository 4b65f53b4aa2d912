"""Sources, computing them, and the dimensions' defaults."""

from fastapi import APIRouter, Response

from likemine.access import Permission
from likemine.api.common import Name, ShortText
from likemine.api.sources import (
    DEFAULT_FEATURE_SET,
    ComputeRequest,
    ComputeResult,
    DimensionChange,
    DimensionList,
    DimensionSetting,
    RestrictedComputeResult,
    RestrictedStatus,
    SourceList,
    Status,
)
from likemine.audit import record_access
from likemine.scoring_defaults import change_dimension, dimension_settings
from likemine.sources import find_source
from likemine.status import source_list, source_status
from likemine.work.compute import plan_compute
from likemine_gateway.calls import Call
from likemine_gateway.routing import job_route, route

router = APIRouter(tags=["Sources"])


@router.get("/sources", **route(Permission.VIEW))
def list_sources(call: Call) -> SourceList:
    """The sources that this key may use, with their feature sets."""
    with call.transaction() as connection:
        return source_list(connection, call.settings, call.caller)


@router.get("/patient-similarity/status/{source_id}", **route(Permission.VIEW))
def status(source_id: ShortText, call: Call, feature_set: Name = DEFAULT_FEATURE_SET) -> Status | RestrictedStatus:
    """When a source was computed, with its counts, coverage, lab statistics and data-quality report."""
    with call.transaction() as connection:
        source = find_source(connection, source_id, call.caller)
        if source.is_public:
            return source_status(connection, call.settings, source, feature_set)
        if feature_set != DEFAULT_FEATURE_SET:
            call.caller.require(Permission.PROFILES, reason="A feature set other than the default")
        found = source_status(connection, call.settings, source, feature_set)
        if call.caller.is_restricted:
            shown = [name for name in found.feature_sets if name == DEFAULT_FEATURE_SET]
            return found.model_copy(update={"feature_sets": shown}).restricted()
        if any(finding.examples for finding in found.quality):
            record_access(connection, call.caller, "status", source.id, {"feature_set": feature_set})
        return found


@router.post("/patient-similarity/compute", **job_route(ComputeResult | RestrictedComputeResult, Permission.COMPUTE))
async def compute(body: ComputeRequest, call: Call) -> Response:
    """Extract a source's features again. Searches use the present ones until it has finished."""
    return await call.answer(plan_compute, body)


@router.get("/patient-similarity/dimensions", **route(Permission.VIEW))
def list_dimensions(call: Call) -> DimensionList:
    """The dimensions, with their default weights and the measures that apply to them."""
    with call.transaction() as connection:
        return DimensionList(dimensions=[*dimension_settings(connection).values()])


@router.patch("/patient-similarity/dimensions/{key}", **route(Permission.ADMIN))
def change_a_dimension(key: Name, body: DimensionChange, call: Call) -> DimensionSetting:
    """Change a dimension's default weight, or switch it off, for every source and caller."""
    with call.transaction() as connection:
        record_access(connection, call.caller, "change-dimension", None, {"key": key, **body.model_dump()})
        return change_dimension(connection, key, body)
