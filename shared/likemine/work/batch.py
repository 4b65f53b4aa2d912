"""Batch search."""

from sqlalchemy import Connection

from likemine.access import Caller, Permission
from likemine.api.batch import BatchRequest, BatchResult
from likemine.api.common import Result
from likemine.api.search import Mode, SearchOptions
from likemine.jobs.kinds import Access, JobKind, Order, Queue, Task
from likemine.scoring_defaults import Scoring, resolve_scoring
from likemine.sources import find_source, published_snapshot
from likemine.work.references import CohortReference, refer_to_cohort


class BatchSearch(Task):
    """What all the searches of a batch have in common."""

    options: SearchOptions
    snapshot: str
    scoring: Scoring
    vectors: str | None
    cohorts: list[CohortReference]  # Those that the filters name.
    seed_snapshot: str
    is_same_source: bool  # Then a seed is never its own hit, even from another feature set.


class BatchTask(Task):
    search: BatchSearch
    person_ids: list[str] | None
    cohort: CohortReference | None
    format: str


class BatchPartTask(Task):
    search: BatchSearch
    rows: list[int]  # Of the seeds, in their own snapshot.
    file: str


class BatchPart(Result):
    mode: Mode
    seeds_without_hits: int
    warnings: list[str]


BATCH = JobKind("batch", Queue.SCORING_BULK, BatchTask, BatchResult, interactive=False)
BATCH_PART = JobKind("batch-part", Queue.SCORING_BULK, BatchPartTask, BatchPart, interactive=False)


def plan_batch(connection: Connection, caller: Caller, request: BatchRequest) -> Order[BatchTask, BatchResult]:
    source = find_source(connection, request.source_id, caller)
    seed_source, seed_feature_set = source, request.feature_set
    if request.seed_source_id is not None:
        seed_source = find_source(connection, request.seed_source_id, caller)
        seed_feature_set = request.seed_feature_set
    permissions: list[str] = [Permission.VIEW, Permission.PROFILES]
    if request.cohort_definition_id is not None or request.filters.cohort_ids:
        permissions.append(Permission.VIEW_COHORTS)
    caller.require(*permissions, reason="Batch search")

    published = published_snapshot(connection, source, request.feature_set)
    search = BatchSearch(
        options=SearchOptions(**request.model_dump(include={*SearchOptions.model_fields})),
        snapshot=published.id,
        scoring=resolve_scoring(connection, source, request),
        vectors=published.vectors.layer,
        cohorts=[refer_to_cohort(connection, source, cohort_id) for cohort_id in request.filters.cohort_ids],
        seed_snapshot=published_snapshot(connection, seed_source, seed_feature_set).id,
        is_same_source=seed_source.id == source.id,
    )
    cohort_id = request.cohort_definition_id
    cohort = None if cohort_id is None else refer_to_cohort(connection, seed_source, cohort_id)
    subject = request.model_dump(
        include={"person_ids", "cohort_definition_id", "everybody", "seed_source_id", "feature_set"}
    )
    source_ids = list(dict.fromkeys([source.id, seed_source.id]))
    return Order(
        BATCH,
        BatchTask(search=search, person_ids=request.person_ids, cohort=cohort, format=request.format),
        Access(permissions=permissions, source_ids=source_ids, subject=subject),
    )
