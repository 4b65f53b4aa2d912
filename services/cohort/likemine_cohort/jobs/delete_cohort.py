"""Deletes a stored cohort, and the rows that it wrote to the source."""

from sqlalchemy import delete, select

from likemine.api.cohorts import DeletedCohort
from likemine.db.tables import cohorts
from likemine.errors import SourceError
from likemine.jobs.running import RunningJob
from likemine.sources import find_source
from likemine.work.cohorts import DeleteTask
from likemine_cohort import saving, write_back
from likemine_cohort.results_schema import open_results_schema


def handle(task: DeleteTask, job: RunningJob) -> DeletedCohort:
    deleted = DeletedCohort(cohort_definition_id=task.cohort.id)
    is_this = cohorts.c.id == task.cohort.id
    with saving.taking_turns(job):
        with job.transaction() as connection:
            spec = find_source(connection, task.source_id).spec
            written = connection.scalar(select(cohorts.c.write_back).where(is_this))
        # The source goes first: once the members are forgotten, nothing says which of its rows are ours.
        if written in ("pending", "written") and not task.keep_rows:
            _, members = saving.load(job, task.cohort.id)
            try:
                with open_results_schema(spec) as results:
                    write_back.erase(results, task.cohort.id, members)
            except write_back.ForeignRowsError as refusal:
                deleted.warnings.append(str(refusal))
            except SourceError as error:
                advice = "The cohort was kept. With --keep-rows (keep_rows), it is deleted without touching the source."
                raise SourceError(f"{error}. {advice}") from None
        with job.workspace.database.begin() as connection:
            connection.execute(delete(cohorts).where(is_this))
    return deleted
