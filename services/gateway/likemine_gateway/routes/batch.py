"""Batch search."""

from fastapi import APIRouter, Response

from likemine.access import Permission
from likemine.api.batch import BatchRequest, BatchResult
from likemine.work.batch import plan_batch
from likemine_gateway.calls import Call
from likemine_gateway.routing import job_route

router = APIRouter(tags=["Search"])


@router.post("/patient-similarity/batch", **job_route(BatchResult, Permission.VIEW, Permission.PROFILES))
async def batch_search(body: BatchRequest, call: Call) -> Response:
    """Find the top hits of each of many seeds. The job's file holds them, as Parquet or CSV."""
    return await call.answer(plan_batch, body)
