"""Searching, comparing and looking concepts up."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from likemine.access import Permission
from likemine.api.common import Name, PersonId, Request, SourceId
from likemine.api.results import Comparison, RestrictedSearchResponse, SearchResponse
from likemine.api.search import CohortSearchRequest, CompareRequest, ConceptQuery, SearchRequest
from likemine.api.sources import DEFAULT_FEATURE_SET, ConceptList
from likemine.work.search import plan_compare, plan_concepts, plan_search
from likemine_gateway.calls import Call
from likemine_gateway.routing import job_route

router = APIRouter(tags=["Search"])
EitherTier = SearchResponse | RestrictedSearchResponse


class CompareQuery(Request):
    source_id: SourceId
    person_a: PersonId
    person_b: PersonId
    feature_set: Name = DEFAULT_FEATURE_SET
    preset: Name | None = None


@router.post("/patient-similarity/search", **job_route(EitherTier, Permission.VIEW))
async def search(body: SearchRequest, call: Call) -> Response:
    """Find the patients, or diseases, most like a person, a cohort or a profile. Every candidate is scored."""
    return await call.answer(plan_search, body)


@router.post(
    "/patient-similarity/search-from-cohort", **job_route(EitherTier, Permission.VIEW, Permission.VIEW_COHORTS)
)
async def search_from_cohort(body: CohortSearchRequest, call: Call) -> Response:
    """Find the patients most like a cohort's centroid."""
    return await call.answer(plan_search, body)


@router.get("/patient-similarity/compare", **job_route(Comparison, Permission.VIEW))
async def compare(query: Annotated[CompareQuery, Query()], call: Call) -> Response:
    """Put two patients side by side, under the default weights. Patients need `profiles.view`; diseases do not."""
    return await call.answer(plan_compare, CompareRequest(**query.model_dump()))


@router.post("/patient-similarity/compare", **job_route(Comparison, Permission.VIEW))
async def compare_with_weights(body: CompareRequest, call: Call) -> Response:
    """Put two patients side by side. With a search's weights and measures, the scores are that search's."""
    return await call.answer(plan_compare, body)


@router.get("/concepts", **job_route(ConceptList, Permission.VIEW))
async def find_concepts(query: Annotated[ConceptQuery, Query()], call: Call) -> Response:
    """Look up the concepts that a source uses, by name or id."""
    return await call.answer(plan_concepts, query)
