"""Evaluating and tuning a source's matches."""

from fastapi import APIRouter, Response

from likemine.access import Permission
from likemine.api.evaluation import EvaluateRequest, Evaluation, TuneRequest, Tuning
from likemine.work.evaluation import plan_evaluate, plan_tune
from likemine_gateway.calls import Call
from likemine_gateway.routing import job_route

router = APIRouter(tags=["Evaluation"])


@router.post("/patient-similarity/evaluate", **job_route(Evaluation, Permission.VIEW))
async def evaluate(body: EvaluateRequest, call: Call) -> Response:
    """Measure how good each measure's matches are. The job's file is a chart. Patients need `profiles.view`."""
    return await call.answer(plan_evaluate, body)


@router.post("/patient-similarity/tune", **job_route(Tuning, Permission.VIEW))
async def tune(body: TuneRequest, call: Call) -> Response:
    """Learn weights and measures. Patients need `profiles.view`, and `save_as` needs `patient-similarity.compute`."""
    return await call.answer(plan_tune, body)
