"""A finished search, as the input of another job."""

from pydantic import BaseModel
from sqlalchemy import Connection, select

from likemine.access import Caller
from likemine.api.cohorts import Timing
from likemine.db.tables import snapshots
from likemine.errors import ConflictError, InvalidRequestError
from likemine.jobs.kinds import Access
from likemine.jobs.reading import own_job, result_of, status_of
from likemine.work.search import SEARCH, SearchTask


class Hits(BaseModel):
    """Everybody at or above `min_score` or, without one, those in `shown`."""

    job_id: str
    search: SearchTask
    timing: Timing
    seed_source_id: int | None  # If it is another source.
    min_score: float | None = None
    shown: dict[str, float] = {}  # Person id and score, best first.

    def down_to(self, min_score: float | None) -> "Hits":
        """Not only the page that was shown. By default, down to the search's own `min_score`."""
        min_score = self.search.request.min_score if min_score is None else min_score
        return self.model_copy(update={"min_score": min_score, "shown": {}})


def refer_to_search(connection: Connection, caller: Caller, job_id: str, *permissions: str) -> tuple[Hits, Access]:
    """One of the caller's own searches, and what a job on it needs: whatever the search did, and `permissions`."""
    caller.require(*permissions)
    job = own_job(connection, caller, job_id)
    if job.kind != SEARCH.name:
        raise InvalidRequestError(f"job_id: this job is of the kind {job.kind}, not a search.")
    if (status := status_of(job)) != "succeeded":
        raise ConflictError(f"job_id: this search has no hits to use, as its status is {status}.")
    task, response = SearchTask.model_validate_json(job.task), result_of(job, SEARCH)
    if not connection.scalar(select(snapshots.c.id).where(snapshots.c.id == task.snapshot)):
        raise ConflictError("The source has been computed again, and this search's snapshot is gone. Search again.")
    # A filter on a whole-record cohort also chooses hits by what happened after their index date.
    filtered_by = [task.cohorts[cohort_id].timing for cohort_id in task.request.filters.cohort_ids]
    access = Access(**job.access)
    hits = Hits(
        job_id=job_id,
        search=task.model_copy(update={"request": task.request.model_copy(update={"mode": response.mode})}),
        timing="index_date" if response.metadata.anchored and "whole_record" not in filtered_by else "whole_record",
        seed_source_id=next((source_id for source_id in access.source_ids if source_id != task.source_id), None),
        shown={hit.person_id: getattr(hit, task.request.rank_by) for hit in response.similar_patients},
    )
    access.permissions = list(dict.fromkeys([*access.permissions, *permissions]))
    if access.subject is not None:
        access.subject |= {"search_job_id": job_id}
    return hits, access
