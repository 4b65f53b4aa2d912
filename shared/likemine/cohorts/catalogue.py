"""Listing cohorts and reading one, in the caller's tier. These need no worker, so they are not jobs."""

from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from likemine.access import Caller, Permission
from likemine.api.cohorts import Cohort, CohortAddress, CohortPage, CohortQuery, RestrictedCohort
from likemine.api.sources import DEFAULT_FEATURE_SET
from likemine.audit import record_access
from likemine.cohorts.members import Members, members_of, own_cohorts, stored_members
from likemine.db.tables import cohort_ids, cohorts, snapshots
from likemine.errors import NotFoundError
from likemine.snapshot import Snapshot
from likemine.sources import IS_CURRENT, Source, find_source, published_snapshot
from likemine.work.references import find_cohort
from likemine.workspace import Workspace

_READING = (Permission.VIEW, Permission.VIEW_COHORTS)
_LISTED: list[Any] = [
    cohorts.c.id.label("cohort_definition_id"),
    *(column for column in cohorts.c if column.name in Cohort.model_fields and column.name != "provenance"),
]


def list_cohorts(workspace: Workspace, caller: Caller, query: CohortQuery) -> CohortPage:
    caller.require(*_READING)
    stored = select(*_LISTED).order_by(cohorts.c.id.desc()).limit(query.limit + 1)
    if query.cursor is not None:
        stored = stored.where(cohorts.c.id < query.cursor)
    if caller.source_ids is not None:
        stored = stored.where(cohorts.c.source_id.in_(caller.source_ids))
    with workspace.database.connect() as connection:
        found = []
        if query.source_id is not None:
            source = find_source(connection, query.source_id, caller)
            stored = stored.where(cohorts.c.source_id == source.id)
            found = _own(workspace, connection, source, below=query.cursor, most=query.limit + 1)
        found += [Cohort(**row) for row in connection.execute(stored).mappings()]
    found.sort(key=lambda cohort: -cohort.cohort_definition_id)
    page = found[: query.limit]
    return CohortPage(
        cohorts=[cohort.restricted() if caller.is_restricted else cohort for cohort in page],
        next_cursor=str(page[-1].cohort_definition_id) if len(found) > query.limit else None,
    )


def show_cohort(workspace: Workspace, caller: Caller, address: CohortAddress) -> RestrictedCohort:
    caller.require(*_READING)
    with workspace.database.begin() as connection:
        source, reference = find_cohort(connection, caller, address)
        if reference.stored:
            cohort = stored_cohort(connection, reference.id)
        else:
            nearest = _own(workspace, connection, source, below=reference.id + 1, most=1)
            if not nearest or nearest[0].cohort_definition_id != reference.id:
                raise NotFoundError(f"There is no cohort {reference.id}.")
            cohort = nearest[0]
        if caller.is_restricted:
            return cohort.restricted()
        # Its provenance names the seed.
        record_access(connection, caller, "show-cohort", source.id, {"cohort_definition_id": reference.id})
    cohort.provenance = [
        step if caller.may_use(step.seed_source_id or source.id) else step.without_foreign_seed()
        for step in cohort.provenance
    ]
    return cohort


def read_members(workspace: Workspace, caller: Caller, address: CohortAddress, action: str) -> tuple[Members, str]:
    """A cohort's members and its timing. `action` goes into the audit trail."""
    caller.require(*_READING, Permission.PROFILES, reason="Reading a cohort's members")
    with workspace.database.begin() as connection:
        source, reference = find_cohort(connection, caller, address)
        if reference.stored:
            members = stored_members(connection, reference)
        else:
            members = members_of(connection, _default_snapshot(workspace, connection, source), reference)
        record_access(connection, caller, action, source.id, {"cohort_definition_id": reference.id})
    return members, reference.timing


def stored_cohort(connection: Connection, cohort_id: int) -> Cohort:
    row = connection.execute(select(*_LISTED, cohorts.c.provenance).where(cohorts.c.id == cohort_id)).mappings().first()
    if row is None:
        raise NotFoundError(f"The cohort {cohort_id} has been deleted.")
    return Cohort(**row)


def _default_snapshot(workspace: Workspace, connection: Connection, source: Source) -> Snapshot:
    return workspace.snapshot(published_snapshot(connection, source).id)


def _own(workspace: Workspace, connection: Connection, source: Source, below: int | None, most: int) -> list[Cohort]:
    """The source's own cohorts with the highest ids. Those that Likemine wrote into its table are not its own."""
    is_default = (snapshots.c.source_id == source.id, snapshots.c.feature_set == DEFAULT_FEATURE_SET, IS_CURRENT)
    if not connection.scalar(select(snapshots.c.id).where(*is_default)):
        return []
    if (own := own_cohorts(_default_snapshot(workspace, connection, source))) is None:
        return []
    listed = ~np.isin(own.ids, list(connection.scalars(select(cohort_ids.c.id))))
    if below is not None:
        listed &= own.ids < below
    sizes = own.rows.lengths()
    return [
        Cohort(
            cohort_definition_id=own.ids[at].item(),
            source_id=source.id,
            name=own.names[at] or f"Cohort {own.ids[at]}",
            size=sizes[at].item(),
            origin="source",
            timing="index_date",
            feature_set=DEFAULT_FEATURE_SET,
        )
        for at in np.flatnonzero(listed)[-most:].tolist()
    ]
