"""Outcomes and profiles, of a search's hits or a cohort's members."""

from pydantic import BaseModel
from sqlalchemy import Connection, select

from likemine.access import Caller, Permission
from likemine.api.cohorts import CohortAddress, Population, Timing
from likemine.api.outcomes import Outcomes, OutcomesRequest
from likemine.api.profiles import CohortProfile, ProfileRequest
from likemine.api.sources import DEFAULT_FEATURE_SET
from likemine.db.tables import cohorts
from likemine.errors import InvalidRequestError
from likemine.jobs.kinds import Access, JobKind, Order, Queue, Task
from likemine.sources import Source, find_source, published_snapshot
from likemine.work.hits import Hits, refer_to_search
from likemine.work.references import CohortReference, find_cohort, refer_to_cohort

_PERMISSIONS: list[str] = [Permission.VIEW, Permission.VIEW_COHORTS, Permission.PROFILES]


class Group(BaseModel):
    """A population with every name resolved: either `hits` or `cohort`, as `snapshot` knows them."""

    source_id: int
    feature_set: str
    snapshot: str
    anchored: bool
    timing: Timing
    hits: Hits | None = None
    cohort: CohortReference | None = None
    own_snapshot: str | None = None  # Holds the whole cohort, if it is one of the source's own.


class OutcomesTask(Task):
    group: Group
    request: OutcomesRequest


class ProfileTask(Task):
    group: Group
    against: Group | None
    limit: int


OUTCOMES = JobKind("outcomes", Queue.COHORT, OutcomesTask, Outcomes)
PROFILE = JobKind("profile", Queue.COHORT, ProfileTask, CohortProfile)


def plan_outcomes(connection: Connection, caller: Caller, request: OutcomesRequest) -> Order[OutcomesTask, Outcomes]:
    source, group, access = _resolve(connection, caller, request)
    if source.spec.kind != "omop":
        raise InvalidRequestError("Outcomes need the dates of an OMOP source.")
    how = (
        f"Make an anchored feature set, as in `likemine compute {source.name} --feature-set at-diagnosis "
        "--anchor-concept ID` or with `anchor` in POST /api/v1/patient-similarity/compute, and"
    )
    if group.timing == "whole_record":
        raise InvalidRequestError(
            "These persons were chosen on their whole record, later events included, so they have no valid time zero. "
            f"{how} search in that feature set."
        )
    if group.timing == "undated" and not group.anchored:
        raise InvalidRequestError(f"This cohort came without index dates. {how} give it as feature_set.")
    if request.split_by == "rest" and not group.anchored:
        raise InvalidRequestError(f"The rest of the source has no index dates. {how} give it as feature_set.")
    return Order(OUTCOMES, OutcomesTask(group=group, request=request), access)


def plan_profile(connection: Connection, caller: Caller, request: ProfileRequest) -> Order[ProfileTask, CohortProfile]:
    source, group, access = _resolve(connection, caller, request)
    against = None
    if request.against_cohort is not None:
        cohort = refer_to_cohort(connection, source, request.against_cohort)
        own_snapshot = None if cohort.stored else published_snapshot(connection, source).id
        against = group.model_copy(update={"hits": None, "cohort": cohort, "own_snapshot": own_snapshot})
        access.subject = (access.subject or {}) | {"against_cohort": cohort.id}
    return Order(PROFILE, ProfileTask(group=group, against=against, limit=request.limit), access)


def _resolve(connection: Connection, caller: Caller, population: Population) -> tuple[Source, Group, Access]:
    caller.require(*_PERMISSIONS, reason="Describing patients")
    if population.job_id is not None:
        hits, access = refer_to_search(connection, caller, population.job_id, *_PERMISSIONS)
        group = Group(
            source_id=hits.search.source_id,
            feature_set=hits.search.request.feature_set,
            snapshot=hits.search.snapshot,
            anchored=hits.timing == "index_date",
            timing=hits.timing,
            hits=hits if population.min_score is None else hits.down_to(population.min_score),
        )
        return find_source(connection, group.source_id), group, access

    address = CohortAddress(**population.model_dump(include=set(CohortAddress.model_fields)))
    source, cohort = find_cohort(connection, caller, address)
    made_from = connection.scalar(select(cohorts.c.feature_set).where(cohorts.c.id == cohort.id))
    feature_set = population.feature_set or made_from or DEFAULT_FEATURE_SET
    published = published_snapshot(connection, source, feature_set)
    group = Group(
        source_id=source.id,
        feature_set=feature_set,
        snapshot=published.id,
        anchored=published.anchored,
        timing=cohort.timing,
        cohort=cohort,
        own_snapshot=None if cohort.stored else published_snapshot(connection, source).id,
    )
    subject = {"cohort_definition_id": cohort.id, "feature_set": feature_set}
    return source, group, Access(permissions=_PERMISSIONS, source_ids=[source.id], subject=subject)
