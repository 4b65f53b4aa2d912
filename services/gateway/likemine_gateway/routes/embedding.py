"""Adding vectors to a source, and finding its concepts by meaning."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from likemine.access import Permission
from likemine.api.embedding import EmbedRequest, EmbedResult, NearConceptList, PhraseQuery
from likemine.work.embedding import plan_embed, plan_nearest_concepts
from likemine_gateway.calls import Call
from likemine_gateway.routing import job_route

router = APIRouter(tags=["Embeddings"])


@router.post("/patient-similarity/embed", **job_route(EmbedResult, Permission.COMPUTE))
async def embed(body: EmbedRequest, call: Call) -> Response:
    """Add vectors to a computed feature set, without extracting it again. The job waits for an embedding worker."""
    return await call.answer(plan_embed, body)


@router.get("/concepts/nearest", **job_route(NearConceptList, Permission.VIEW))
async def nearest_concepts(query: Annotated[PhraseQuery, Query()], call: Call) -> Response:
    """Find the source's concepts whose names are nearest in meaning to a phrase. The source needs vectors."""
    return await call.answer(plan_nearest_concepts, query)
