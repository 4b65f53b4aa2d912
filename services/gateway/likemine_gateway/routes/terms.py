"""OAK's similarity tools, on the ontology or vocabulary of a source."""

from fastapi import APIRouter, Response

from likemine.access import Permission
from likemine.api.terms import (
    InformationList,
    InformationRequest,
    TermPairList,
    TermSetRequest,
    TermSetSimilarity,
    TermSimilarityRequest,
)
from likemine.work.terms import plan_information_content, plan_term_similarity, plan_termset_similarity
from likemine_gateway.calls import Call
from likemine_gateway.routing import job_route

router = APIRouter(tags=["Terms"])


@router.post("/terms/similarity", **job_route(TermPairList, Permission.VIEW))
async def term_similarity(body: TermSimilarityRequest, call: Call) -> Response:
    """Compare every subject with every object: up to 25 million pairs, of which 25,000 may pass the thresholds.

    As for all term tools, an OMOP source, or information content from patients' records, needs `profiles.view`.
    """
    return await call.answer(plan_term_similarity, body)


@router.post("/terms/termset-similarity", **job_route(TermSetSimilarity, Permission.VIEW))
async def termset_similarity(body: TermSetRequest, call: Call) -> Response:
    """Give each term's best match in the other set, and their average."""
    return await call.answer(plan_termset_similarity, body)


@router.post("/terms/information-content", **job_route(InformationList, Permission.VIEW))
async def information_content(body: InformationRequest, call: Call) -> Response:
    """Give the information content of up to 25,000 terms, in bits."""
    return await call.answer(plan_information_content, body)
