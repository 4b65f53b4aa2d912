"""Evaluating a source's matches, and tuning them."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from likemine.access import Caller, Permission
from likemine.api.common import Measure
from likemine.api.evaluation import (
    Cases,
    DiseaseObjective,
    EvaluateRequest,
    Evaluation,
    HiddenDimension,
    Labels,
    Outcome,
    PatientObjective,
    Simulation,
    Study,
    TuneRequest,
    Tuning,
)
from likemine.api.search import ScoringOptions
from likemine.dimensions import CONDITIONS, PHENOTYPES
from likemine.errors import InvalidRequestError
from likemine.jobs.kinds import Access, JobKind, Order, Queue, Task
from likemine.presets import check_may_save
from likemine.scoring_defaults import Scoring, dimension_settings, resolve_scoring
from likemine.sources import Source, find_source, published_snapshot
from likemine.vectors.model import HOW_TO_EMBED, NO_VECTORS, MissingVectorsError
from likemine.work.references import CohortReference, refer_to_cohort

SEMANTIC_MEASURES: tuple[Measure, ...] = ("cosine_bma", "mean_vector")
CATALOGUES = ("hpoa", "associations")


class StudyTask(Task):
    source_id: int
    feature_set: str
    snapshot: str
    objective: PatientObjective | DiseaseObjective
    cohorts: list[CohortReference]
    default: Scoring
    measures: list[Measure]
    layers: dict[str, str]  # The snapshot's layers of vectors, by model.
    k: int
    seeds: int
    random_seed: int


class EvaluateTask(StudyTask):
    request: EvaluateRequest  # Without its objective, which can be large.


class TuneTask(StudyTask):
    dimensions: list[str]  # Those that are not switched off.
    save_as: str | None
    replace: bool
    permissions: list[str]  # The caller's, which decide whether the preset may be written when the job ends.


EVALUATE = JobKind("evaluate", Queue.SCORING_BULK, EvaluateTask, Evaluation, interactive=False)
TUNE = JobKind("tune", Queue.SCORING_BULK, TuneTask, Tuning, interactive=False)


def plan_evaluate(
    connection: Connection, caller: Caller, request: EvaluateRequest, layers: Mapping[str, str] | None = None
) -> Order[EvaluateTask, Evaluation]:
    """`layers` names the models to compare in place of the source's own. Only the command line can add a model."""
    source = find_source(connection, request.source_id, caller)
    objective = request.objective or _default_objective(source)
    access = _access(caller, source, request, objective)
    study = _study(connection, source, request, objective, layers)
    if "embedding" in request.modes:
        if isinstance(objective, DiseaseObjective):
            raise InvalidRequestError("modes: diseases are always ranked in full. Compare measures instead.")
        if not study["layers"]:
            raise MissingVectorsError(f"{NO_VECTORS} {HOW_TO_EMBED}")
    seeds = request.seeds or _default_seeds(objective)
    task = EvaluateTask(**study, seeds=seeds, request=request.model_copy(update={"objective": None}))
    return Order(EVALUATE, task, access)


def plan_tune(connection: Connection, caller: Caller, request: TuneRequest) -> Order[TuneTask, Tuning]:
    source = find_source(connection, request.source_id, caller)
    objective = request.objective or _default_objective(source)
    if isinstance(objective, DiseaseObjective):
        raise InvalidRequestError("objective: a catalogue can be tuned only for labels. Evaluate its measures instead.")
    access = _access(caller, source, request, objective)
    if request.save_as:
        check_may_save(connection, caller, source, request.save_as, request.replace)
    task = TuneTask(
        **_study(connection, source, request, objective, None),
        seeds=request.seeds or 2 * _default_seeds(objective),
        dimensions=[key for key, setting in dimension_settings(connection).items() if setting.enabled],
        save_as=request.save_as,
        replace=request.replace,
        permissions=sorted(caller.permissions),
    )
    return Order(TUNE, task, access)


def _default_objective(source: Source) -> PatientObjective | DiseaseObjective:
    if source.spec.kind in CATALOGUES:
        return Simulation()
    return HiddenDimension(dimension=CONDITIONS.key if source.spec.kind == "omop" else "genomics")


def _default_seeds(objective: PatientObjective | DiseaseObjective) -> int:
    """A seed has many neighbours to check a label against, but only one outcome."""
    return 1000 if isinstance(objective, Outcome) else 200


def _access(caller: Caller, source: Source, request: Study, objective: PatientObjective | DiseaseObjective) -> Access:
    """With labels of their own choosing, callers could learn who is whose neighbour."""
    permissions: list[str] = [Permission.VIEW] if source.is_public else [Permission.VIEW, Permission.PROFILES]
    cohort_ids = objective.cohort_ids if isinstance(objective, Labels) else []
    if cohort_ids:
        permissions.append(Permission.VIEW_COHORTS)
    caller.require(*permissions, reason="Evaluating or tuning")
    subject = {"feature_set": request.feature_set, "objective": objective.kind, "cohort_ids": cohort_ids}
    return Access(
        permissions=permissions,
        source_ids=[source.id],
        public=source.is_public,
        subject=None if source.is_public else subject,
    )


def _study(
    connection: Connection,
    source: Source,
    request: Study,
    objective: PatientObjective | DiseaseObjective,
    layers: Mapping[str, str] | None,
) -> dict[str, Any]:
    published = published_snapshot(connection, source, request.feature_set)
    if isinstance(objective, Simulation | Cases) and source.spec.kind not in CATALOGUES:
        raise InvalidRequestError(f"objective: {objective.kind} needs a catalogue, and {source.name} holds patients.")
    if isinstance(objective, Outcome) and not published.anchored:
        raise InvalidRequestError(
            "objective: outcomes need an anchored feature set, since a whole record already shows what happened."
        )
    vectors = published.vectors
    layers = layers or ({str(vectors.model): vectors.layer} if vectors.layer else {})
    options = ScoringOptions(**request.model_dump(include={"source_id", "preset", "weights"}))
    cohort_ids = dict.fromkeys(objective.cohort_ids if isinstance(objective, Labels) else [])
    return {
        "source_id": source.id,
        "snapshot": published.id,
        "objective": objective,
        "cohorts": [refer_to_cohort(connection, source, cohort_id) for cohort_id in cohort_ids],
        "default": resolve_scoring(connection, source, options),
        "measures": _measures(source, request.measures, has_vectors=bool(layers)),
        "layers": layers,
        **request.model_dump(include={"feature_set", "k", "random_seed"}),
    }


def _measures(source: Source, wanted: list[Measure], has_vectors: bool) -> list[Measure]:
    if not has_vectors and set(wanted) & set(SEMANTIC_MEASURES):
        raise MissingVectorsError(f"{NO_VECTORS} {HOW_TO_EMBED}")
    if source.spec.kind == "omop" and "likelihood" in wanted:
        raise InvalidRequestError(f"measures: likelihood applies only to {PHENOTYPES.key}.")
    usable: list[Measure] = ["jaccard", "ic_jaccard", "jaccard_bma", "resnik_bma", "phenodigm_bma"]
    if has_vectors:
        usable += SEMANTIC_MEASURES
    if source.spec.kind != "omop":
        usable.append("likelihood")
    return list(dict.fromkeys(wanted or usable))
