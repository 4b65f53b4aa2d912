"""Comparing the terms of a source's ontology or vocabulary."""

from sqlalchemy import Connection

from likemine.access import Caller, Permission
from likemine.api.terms import (
    InformationList,
    InformationRequest,
    TermPairList,
    TermRequest,
    TermSetRequest,
    TermSetSimilarity,
    TermSimilarityRequest,
)
from likemine.jobs.kinds import Access, JobKind, Order, Queue, Task
from likemine.sources import find_source, published_snapshot


class TermTask(Task):
    snapshot: str
    vectors: str | None


class TermSimilarityTask(TermTask):
    request: TermSimilarityRequest


class TermSetTask(TermTask):
    request: TermSetRequest


class InformationTask(TermTask):
    request: InformationRequest


TERM_SIMILARITY = JobKind("term-similarity", Queue.SCORING, TermSimilarityTask, TermPairList)
TERMSET_SIMILARITY = JobKind("termset-similarity", Queue.SCORING, TermSetTask, TermSetSimilarity)
INFORMATION_CONTENT = JobKind("information-content", Queue.SCORING, InformationTask, InformationList)


def plan_term_similarity(
    connection: Connection, caller: Caller, request: TermSimilarityRequest
) -> Order[TermSimilarityTask, TermPairList]:
    task, access = plan_terms(connection, caller, request)
    return Order(TERM_SIMILARITY, TermSimilarityTask(**dict(task), request=request), access)


def plan_termset_similarity(
    connection: Connection, caller: Caller, request: TermSetRequest
) -> Order[TermSetTask, TermSetSimilarity]:
    task, access = plan_terms(connection, caller, request)
    return Order(TERMSET_SIMILARITY, TermSetTask(**dict(task), request=request), access)


def plan_information_content(
    connection: Connection, caller: Caller, request: InformationRequest
) -> Order[InformationTask, InformationList]:
    task, access = plan_terms(connection, caller, request)
    return Order(INFORMATION_CONTENT, InformationTask(**dict(task), request=request), access)


def plan_terms(connection: Connection, caller: Caller, request: TermRequest) -> tuple[TermTask, Access]:
    source = find_source(connection, request.source_id, caller)
    permissions: list[str] = [Permission.VIEW]
    # An ontology is the same whoever has its terms. An OMOP snapshot names only the concepts that somebody has, and
    # information content from records is a count of patients.
    reveals_patients = source.spec.kind == "omop" or (request.use_associations and not source.is_public)
    if reveals_patients:
        caller.require(Permission.PROFILES, reason="Comparing terms by what patients have")
        permissions.append(Permission.PROFILES)
    caller.require(*permissions)
    published = published_snapshot(connection, source)
    access = Access(
        permissions=permissions,
        source_ids=[source.id],
        public=not reveals_patients,
        subject={"use_associations": request.use_associations} if reveals_patients else None,
    )
    return TermTask(snapshot=published.id, vectors=published.vectors.layer), access
