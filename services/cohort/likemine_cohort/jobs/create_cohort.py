"""Makes a cohort of listed persons, or a copy of one in the source's table."""

import numpy as np
import pyarrow.compute as pc

from likemine.api.cohorts import MAX_LISTED_IDS, Origin, SavedCohort
from likemine.cdm import open_tables
from likemine.cohorts.dates import end_of_period, observed_span
from likemine.cohorts.members import Members, ids_at, rows_of
from likemine.cohorts.uploads import END, START, listed_in
from likemine.errors import InvalidRequestError, NotFoundError
from likemine.jobs.running import RunningJob
from likemine.snapshot import Snapshot
from likemine.snapshot.timeline import NO_DATE
from likemine.sources import find_source
from likemine.tabular import Column, Kind, collect
from likemine.work.cohorts import CreateTask, Listed
from likemine_cohort import saving

UNKNOWN_IDS = "Some ids are not in the source as it was last computed, and were left out."
_COHORT_TABLE = [Column("cohort_definition_id", Kind.ID), Column("person_id", Kind.ID, aliases=("subject_id",))]


def handle(task: CreateTask, job: RunningJob) -> SavedCohort:
    listed = task.listed or _read_from_source(task, job)
    members, strangers = _match(job.workspace.snapshot(task.snapshot), listed)
    unknown = list(dict.fromkeys(strangers))
    origin: Origin = "upload" if task.listed else "import"
    step = saving.step(job, origin, task.snapshot, members.size, source_cohort_id=task.source_cohort_id)
    cohort = saving.create(job, task.source_id, task.name, listed.timing, members, [step])
    return saving.report(
        cohort,
        members,
        [UNKNOWN_IDS] if unknown else [],
        added=members.size,
        repeated=len(listed.person_ids) - members.size - len(strangers),
        unknown=len(unknown),
        unknown_ids=unknown[:MAX_LISTED_IDS],
    )


def _match(snapshot: Snapshot, listed: Listed) -> tuple[Members, list[str]]:
    """Each known person's first entry, and the unknown ids."""
    found = rows_of(snapshot, listed.person_ids)
    unknown = [listed.person_ids[at] for at in np.flatnonzero(found < 0).tolist()]
    if (found < 0).all():
        raise InvalidRequestError(f"None of the ids is in the source. The first are: {', '.join(unknown[:5])}.")
    entries = np.argsort(listed.start_days, kind="stable") if listed.start_days else np.arange(len(found))
    entries = entries[found[entries] >= 0]
    rows, firsts = np.unique(found[entries], return_index=True)
    if listed.start_days:
        starts, ends = (np.array(days, np.int32)[entries[firsts]] for days in (listed.start_days, listed.end_days))
        ends = np.where(ends == NO_DATE, end_of_period(snapshot, rows, starts), ends)
    else:
        starts, ends = observed_span(snapshot, rows)
    return Members.of(ids_at(snapshot, rows), starts, ends), unknown


def _read_from_source(task: CreateTask, job: RunningJob) -> Listed:
    """As in a compute, a cohort of the results schema hides one with the same id in the CDM's."""
    with job.workspace.database.connect() as connection:
        spec = find_source(connection, task.source_id).spec
    columns = [*_COHORT_TABLE, START, END]
    is_wanted = (pc.field("cohort_definition_id") == task.source_cohort_id) & pc.field("person_id").is_valid()
    for schema in dict.fromkeys([spec.results_schema or spec.cdm_schema, spec.cdm_schema]):
        with open_tables(spec.location, schema) as tables:
            batches = tables.batches("cohort", columns) if tables.has("cohort") else []
            if len(rows := collect((batch.filter(is_wanted) for batch in batches), columns)):
                return listed_in(rows)
    raise NotFoundError(f"The source's cohort table has no cohort {task.source_cohort_id}.")
