"""Searching, comparing and looking concepts up."""

from typing import Any

from sqlalchemy import Connection

from likemine.access import Caller, Permission
from likemine.api.common import SMALLEST_SHOWN_COUNT, Result
from likemine.api.results import OLDEST_RESTRICTED_AGE, Comparison, SearchResponse
from likemine.api.search import CompareRequest, ConceptQuery, Filters, SearchRequest
from likemine.api.sources import DEFAULT_FEATURE_SET, ConceptList
from likemine.dimensions import OLDEST_AGE
from likemine.jobs.kinds import Access, JobKind, Order, Queue, Task
from likemine.scoring_defaults import Scoring, resolve_scoring
from likemine.sources import Source, find_source, published_snapshot
from likemine.work.references import CohortReference, refer_to_cohort


class SearchTask(Task):
    request: SearchRequest
    source_id: int
    snapshot: str
    scoring: Scoring
    vectors: str | None = None  # The snapshot's layer of vectors, if it has one.
    seed_snapshot: str | None = None  # Where the seed is, if in another source or feature set.
    cohorts: dict[int, CohortReference] = {}
    fewest_members: int = 1  # Of a seed cohort.


class RankTask(Task):
    """Everybody at or above a score, for an export."""

    search: SearchTask
    min_score: float
    most: int  # Counting stops at one more than this.
    only_count: bool = False


class Ranked(Result):
    file: str | None  # In the job's folder: an .npz of `rows` and `scores`, best first. None past `most`.
    count: int
    warnings: list[str]


class CompareTask(Task):
    snapshot: str
    scoring: Scoring
    vectors: str | None
    person_a: str
    person_b: str


class ConceptTask(Task):
    snapshot: str
    query: ConceptQuery
    fewest_persons: int


SEARCH = JobKind("search", Queue.SCORING, SearchTask, SearchResponse, cached=True)
RANK = JobKind("rank", Queue.SCORING, RankTask, Ranked)
COMPARE = JobKind("compare", Queue.SCORING, CompareTask, Comparison, cached=True)
FIND_CONCEPTS = JobKind("find-concepts", Queue.SCORING, ConceptTask, ConceptList, cached=True)


def plan_search(connection: Connection, caller: Caller, request: SearchRequest) -> Order[SearchTask, SearchResponse]:
    source = find_source(connection, request.source_id, caller)
    seed_source = find_source(connection, request.seed_source_id, caller) if request.seed_source_id else source
    is_foreign = request.seed_source_id is not None and (
        (seed_source.id, request.seed_feature_set) != (source.id, request.feature_set)
    )
    is_public = source.is_public and seed_source.is_public
    cohort_ids = [] if request.cohort_definition_id is None else [request.cohort_definition_id]
    cohort_ids += request.filters.cohort_ids

    permissions: list[str] = [Permission.VIEW, Permission.VIEW_COHORTS] if cohort_ids else [Permission.VIEW]
    if not is_public and (probe := _way_to_probe_patients(request, is_foreign)):
        caller.require(Permission.PROFILES, reason=probe)
        permissions.append(Permission.PROFILES)
    caller.require(*permissions)
    if caller.is_restricted:
        request = request.model_copy(update={"filters": _with_oldest_as_one(request.filters)})

    published = published_snapshot(connection, source, request.feature_set)
    numbers = {"source_id": str(source.id), "seed_source_id": request.seed_source_id and str(seed_source.id)}
    task = SearchTask(
        request=request.model_copy(update=numbers),
        source_id=source.id,
        snapshot=published.id,
        scoring=resolve_scoring(connection, source, request),
        vectors=published.vectors.layer,
        seed_snapshot=published_snapshot(connection, seed_source, request.seed_feature_set).id if is_foreign else None,
        cohorts={cohort_id: refer_to_cohort(connection, source, cohort_id) for cohort_id in cohort_ids},
        fewest_members=SMALLEST_SHOWN_COUNT if caller.is_restricted and request.cohort_definition_id is not None else 1,
    )
    subject = request.model_dump(
        mode="json", include={"person_id", "seed_source_id", "cohort_definition_id", "feature_set"}
    )
    return Order(SEARCH, task, _access(permissions, [source, seed_source], subject))


def plan_compare(connection: Connection, caller: Caller, request: CompareRequest) -> Order[CompareTask, Comparison]:
    source = find_source(connection, request.source_id, caller)
    permissions: list[str] = [Permission.VIEW] if source.is_public else [Permission.VIEW, Permission.PROFILES]
    caller.require(*permissions, reason="Comparing patients")
    published = published_snapshot(connection, source, request.feature_set)
    task = CompareTask(
        snapshot=published.id,
        scoring=resolve_scoring(connection, source, request),
        vectors=published.vectors.layer,
        person_a=request.person_a,
        person_b=request.person_b,
    )
    subject = request.model_dump(include={"person_a", "person_b", "feature_set"})
    return Order(COMPARE, task, _access(permissions, [source], subject))


def plan_concepts(connection: Connection, caller: Caller, query: ConceptQuery) -> Order[ConceptTask, ConceptList]:
    source = find_source(connection, query.source_id, caller)
    permissions: list[str] = [Permission.VIEW]
    if query.feature_set != DEFAULT_FEATURE_SET:
        permissions.append(Permission.PROFILES)
    caller.require(*permissions)
    task = ConceptTask(
        snapshot=published_snapshot(connection, source, query.feature_set).id,
        query=query,
        fewest_persons=SMALLEST_SHOWN_COUNT if caller.is_restricted and not source.is_public else 0,
    )
    return Order(FIND_CONCEPTS, task, _access(permissions, [source], subject=None))


def _access(permissions: list[str], sources: list[Source], subject: dict[str, Any] | None) -> Access:
    is_public = all(source.is_public for source in sources)
    source_ids = list(dict.fromkeys(source.id for source in sources))
    return Access(
        permissions=permissions, source_ids=source_ids, public=is_public, subject=None if is_public else subject
    )


def _way_to_probe_patients(request: SearchRequest, is_foreign: bool) -> str | None:
    """Scores alone reveal what a known person has, if the caller can choose what that person is scored against."""
    if request.profile is not None:
        return "An inline profile"
    if is_foreign:
        return "A seed from another source"
    if request.feature_set != DEFAULT_FEATURE_SET:
        return "A feature set other than the default"
    if request.filters.model_dump(exclude_defaults=True).keys() - {"age_range", "gender_concept_id"}:
        return "A filter other than age and gender"
    return None


def _with_oldest_as_one(filters: Filters) -> Filters:
    """An age filter must not tell apart the ages that the restricted tier shows as one."""
    if filters.age_range is None:
        return filters
    lowest, highest = filters.age_range
    widened = (min(lowest, OLDEST_RESTRICTED_AGE), OLDEST_AGE if highest >= OLDEST_RESTRICTED_AGE else highest)
    return filters.model_copy(update={"age_range": widened})
