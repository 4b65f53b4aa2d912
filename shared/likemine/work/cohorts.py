"""Making, expanding and deleting cohorts."""

from pydantic import BaseModel
from sqlalchemy import Connection, select

from likemine.access import Caller, Permission
from likemine.api.cohorts import (
    DeletedCohort,
    DeleteRequest,
    ExpandRequest,
    ExportPreview,
    ExportPreviewRequest,
    ExportRequest,
    NewCohort,
    NewCohortRequest,
    SavedCohort,
    Timing,
    UploadRequest,
)
from likemine.db.tables import cohorts
from likemine.errors import ForbiddenError, InvalidRequestError
from likemine.jobs.kinds import Access, JobKind, Order, Queue, Task
from likemine.sources import Source, find_source, published_snapshot
from likemine.work.hits import Hits, refer_to_search
from likemine.work.references import CohortReference, find_cohort, refer_to_cohort

# Naming a person and watching a cohort's size would tell whether that person is a member, so it needs profiles.view.
NAMING_MEMBERS = [Permission.VIEW, Permission.CREATE_COHORTS, Permission.PROFILES]


class Listed(BaseModel):
    """Persons as somebody listed them, with repeats and unknown ids. Only index dates are kept."""

    person_ids: list[str]
    timing: Timing = "undated"
    start_days: list[int] = []
    end_days: list[int] = []


class PreviewTask(Task):
    hits: Hits


class ExportTask(PreviewTask):
    name: str


class CreateTask(Task):
    source_id: int
    snapshot: str
    name: str
    listed: Listed | None = None
    source_cohort_id: int | None = None


class ExpandTask(Task):
    cohort: CohortReference
    own_snapshot: str | None  # Holds the cohort, if it is one of the source's own.
    hits: Hits


class DeleteTask(Task):
    source_id: int
    cohort: CohortReference
    keep_rows: bool


PREVIEW_EXPORT = JobKind("preview-export", Queue.COHORT, PreviewTask, ExportPreview)
EXPORT_COHORT = JobKind("export-cohort", Queue.COHORT, ExportTask, SavedCohort)
CREATE_COHORT = JobKind("create-cohort", Queue.COHORT, CreateTask, SavedCohort)
EXPAND_COHORT = JobKind("expand-cohort", Queue.COHORT, ExpandTask, SavedCohort)
DELETE_COHORT = JobKind("delete-cohort", Queue.COHORT, DeleteTask, DeletedCohort)


def plan_preview(
    connection: Connection, caller: Caller, request: ExportPreviewRequest
) -> Order[PreviewTask, ExportPreview]:
    hits, access = refer_to_search(connection, caller, request.job_id, Permission.CREATE_COHORTS)
    return Order(PREVIEW_EXPORT, PreviewTask(hits=hits.down_to(request.min_score)), access)


def plan_export(connection: Connection, caller: Caller, request: ExportRequest) -> Order[ExportTask, SavedCohort]:
    hits, access = refer_to_search(connection, caller, request.job_id, Permission.CREATE_COHORTS)
    return Order(EXPORT_COHORT, ExportTask(hits=hits.down_to(request.min_score), name=request.cohort_name), access)


def plan_create(connection: Connection, caller: Caller, request: NewCohortRequest) -> Order[CreateTask, SavedCohort]:
    source, order = _plan_new(connection, caller, request)
    if request.source_cohort_id is None:
        order.task.listed = Listed(person_ids=request.person_ids)
    elif source.spec.kind != "omop":
        raise InvalidRequestError("source_cohort_id: only an OMOP source has a cohort table.")
    elif refer_to_cohort(connection, source, request.source_cohort_id).stored:
        raise InvalidRequestError("source_cohort_id: Likemine stores this cohort already.")
    order.task.source_cohort_id = request.source_cohort_id
    return order


def plan_upload(connection: Connection, caller: Caller, request: UploadRequest) -> Order[CreateTask, SavedCohort]:
    from likemine.cohorts.uploads import read_id_list  # Arrow is slow to load, and no other order needs it.

    source, order = _plan_new(connection, caller, request)
    order.task.listed = read_id_list(request.file, text_ids=source.spec.kind != "omop")
    return order


def plan_expand(connection: Connection, caller: Caller, request: ExpandRequest) -> Order[ExpandTask, SavedCohort]:
    hits, access = refer_to_search(connection, caller, request.job_id, *NAMING_MEMBERS, Permission.VIEW_COHORTS)
    address = request.model_copy(update={"source_id": request.source_id or str(hits.search.source_id)})
    source, cohort = find_cohort(connection, caller, address)
    if source.id != hits.search.source_id:
        raise InvalidRequestError("job_id: this search is of another source than the cohort's.")
    if cohort.stored:
        _require_owner(connection, caller, cohort)
    if request.person_ids is not None:
        if strangers := [person_id for person_id in request.person_ids if person_id not in hits.shown]:
            raise InvalidRequestError(f"person_ids: not among this search's hits: {', '.join(strangers[:10])}.")
        hits.shown = {person_id: hits.shown[person_id] for person_id in request.person_ids}
    own_snapshot = None if cohort.stored else published_snapshot(connection, source).id
    access.subject = {"cohort_definition_id": cohort.id, "search_job_id": hits.job_id}
    return Order(EXPAND_COHORT, ExpandTask(cohort=cohort, own_snapshot=own_snapshot, hits=hits), access)


def plan_delete(connection: Connection, caller: Caller, request: DeleteRequest) -> Order[DeleteTask, DeletedCohort]:
    permissions: list[str] = [Permission.VIEW, Permission.CREATE_COHORTS]
    caller.require(*permissions)
    source, cohort = find_cohort(connection, caller, request)
    if not cohort.stored:
        raise InvalidRequestError(f"Likemine does not store the cohort {cohort.id}, and never deletes a source's own.")
    _require_owner(connection, caller, cohort)
    access = Access(permissions=permissions, source_ids=[source.id], subject={"cohort_definition_id": cohort.id})
    return Order(DELETE_COHORT, DeleteTask(source_id=source.id, cohort=cohort, keep_rows=request.keep_rows), access)


def _plan_new(
    connection: Connection, caller: Caller, request: NewCohort
) -> tuple[Source, Order[CreateTask, SavedCohort]]:
    caller.require(*NAMING_MEMBERS, reason="Making a cohort of given persons")
    source = find_source(connection, request.source_id, caller)
    task = CreateTask(source_id=source.id, snapshot=published_snapshot(connection, source).id, name=request.name)
    access = Access(permissions=[*NAMING_MEMBERS], source_ids=[source.id], subject={"cohort_name": request.name})
    return source, Order(CREATE_COHORT, task, access)


def _require_owner(connection: Connection, caller: Caller, cohort: CohortReference) -> None:
    owner = connection.scalar(select(cohorts.c.created_by).where(cohorts.c.id == cohort.id))
    if owner != caller.name and Permission.ADMIN not in caller.permissions:
        raise ForbiddenError("Only the caller who made a cohort, or an admin, can change or delete it.")
