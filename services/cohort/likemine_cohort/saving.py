"""Stores a cohort in the app database and, for an export, in the source's own table too."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from filelock import FileLock
from sqlalchemy import func, insert, select, update

from likemine.api.cohorts import MAX_MEMBERS, Cohort, Origin, SavedCohort, Step, Timing
from likemine.cohorts.catalogue import stored_cohort
from likemine.cohorts.members import Members, own_cohorts, stored_members
from likemine.db.tables import cohort_ids, cohorts, now
from likemine.errors import TooLargeError
from likemine.jobs.running import RunningJob
from likemine.sources import find_source
from likemine.work.hits import Hits
from likemine.work.references import CohortReference
from likemine_cohort import write_back
from likemine_cohort.results_schema import Connected, open_results_schema

NOT_WRITTEN = "Members who are not observed on their dates are not in the source's cohort table, which requires dates."


def taking_turns(job: RunningJob) -> FileLock:
    """A change spans two databases, so no transaction can keep two of them apart."""
    return FileLock(job.workspace.settings.home / "cohorts.lock")


def step(job: RunningJob, origin: Origin, snapshot_id: str, added: int, **details: Any) -> Step:
    return Step(origin=origin, by=job.caller, at=now(), job_id=job.id, snapshot=snapshot_id, added=added, **details)


def search_step(job: RunningJob, origin: Origin, hits: Hits, added: int) -> Step:
    search = hits.search
    request = search.request.model_dump(mode="json", exclude_none=True)
    request |= search.scoring.model_dump(include={"weights", "measures"})
    details = hits.model_dump(include={"min_score", "seed_source_id"}) | {"feature_set": search.request.feature_set}
    return step(job, origin, search.snapshot, added, search_job_id=hits.job_id, request=request, **details)


def create(job: RunningJob, source_id: int, name: str, timing: Timing, members: Members, steps: list[Step]) -> Cohort:
    """Make a cohort, unless the same caller has made the same one: then that is the answer to this retry."""
    _check_size(members)
    members = members.best_first()
    identity = [job.caller, source_id, name, timing, *((s.origin, s.search_job_id, s.min_score) for s in steps)]
    key = hashlib.sha256(b"".join([json.dumps(identity).encode(), *(column.tobytes() for column in members)]))
    origin = steps[-1].origin
    with taking_turns(job):
        with job.workspace.database.connect() as connection:
            cohort_id = connection.scalar(select(cohorts.c.id).where(cohorts.c.request_key == key.hexdigest()))
        if cohort_id is not None:
            cohort, members = load(job, cohort_id)
            return finish_writing(job, cohort, members)
        with _results_schema(job, source_id, wanted=origin in ("export", "expansion")) as results:
            cohort_id = _free_id(job, steps[-1].snapshot, results)
            if results:
                write_back.write(results, cohort_id, members)
            fixed = {"source_id": source_id, "name": name, "origin": origin, "feature_set": steps[-1].feature_set}
            made = {"request_key": key.hexdigest(), "created_by": job.caller, "created_at": now()}
            with job.transaction() as connection:
                connection.execute(insert(cohort_ids).values(id=cohort_id))
                contents = _contents(timing, members, steps, results)
                connection.execute(insert(cohorts).values(id=cohort_id, **fixed, **made, **contents))
        return _settled(job, cohort_id)


def replace(job: RunningJob, cohort: Cohort, timing: Timing, members: Members, steps: list[Step]) -> Cohort:
    """Store a cohort's next version. Call it while `taking_turns`."""
    _check_size(members)
    cohort_id = cohort.cohort_definition_id
    with _results_schema(job, cohort.source_id, wanted=True) as results:
        if results:
            write_back.write(results, cohort_id, members)
        with job.transaction() as connection:
            contents = _contents(timing, members.best_first(), steps, results)
            if members.size > cohort.size:  # It is no longer the answer to the request that made it.
                contents["request_key"] = f"expanded {cohort_id}"
            connection.execute(update(cohorts).where(cohorts.c.id == cohort_id).values(contents))
    return _settled(job, cohort_id)


def finish_writing(job: RunningJob, cohort: Cohort, members: Members) -> Cohort:
    """A run that died between the two commits left the cohort pending."""
    if cohort.write_back != "pending":
        return cohort
    return replace(job, cohort, cohort.timing, members, cohort.provenance)


def load(job: RunningJob, cohort_id: int) -> tuple[Cohort, Members]:
    with job.workspace.database.connect() as connection:
        cohort = stored_cohort(connection, cohort_id)
        return cohort, stored_members(connection, CohortReference(id=cohort_id, version=len(cohort.provenance)))


def report(cohort: Cohort, members: Members, warnings: list[str], **counts: Any) -> SavedCohort:
    not_written = members.size - write_back.writable(members).size if cohort.write_back == "written" else 0
    warnings = [*warnings, NOT_WRITTEN] if not_written else warnings
    # A result is read later, by whichever key its caller has then, so it names no patient of another source.
    cohort.provenance = [event.without_foreign_seed() for event in cohort.provenance]
    return SavedCohort(**cohort.model_dump(), not_written=not_written, warnings=warnings, **counts)


def _check_size(members: Members) -> None:
    if members.size > MAX_MEMBERS:
        raise TooLargeError(f"A cohort can have at most {MAX_MEMBERS:,} members.")


@contextmanager
def _results_schema(job: RunningJob, source_id: int, wanted: bool) -> Iterator[Connected | None]:
    """The source commits last, so a refused write stores nothing, and a cancelled job writes nothing."""
    with job.workspace.database.connect() as connection:
        spec = find_source(connection, source_id).spec
    if wanted and spec.results_schema:
        with open_results_schema(spec) as results:
            yield results
    else:
        yield None


def _free_id(job: RunningJob, snapshot_id: str, results: Connected | None) -> int:
    with job.workspace.database.connect() as connection:
        last = connection.scalar(select(func.max(cohort_ids.c.id))) or 0
    lowest = max(job.workspace.settings.first_cohort_id, last + 1)
    taken = write_back.ids_in_use(results, lowest) if results else set()
    if own := own_cohorts(job.workspace.snapshot(snapshot_id)):
        taken.update(own.ids.tolist())
    return next(cohort_id for cohort_id in count(lowest) if cohort_id not in taken)


def _contents(timing: Timing, members: Members, steps: list[Step], results: Connected | None) -> dict[str, Any]:
    return {
        "timing": timing,
        "size": members.size,
        "members": members.to_bytes(),
        "version": len(steps),
        "provenance": [event.model_dump(mode="json") for event in steps],
        "write_back": "pending" if results else "none",
    }


def _settled(job: RunningJob, cohort_id: int) -> Cohort:
    """The source has committed. That is a fact whoever holds the job by now, so recording it needs no lease."""
    with job.workspace.database.begin() as connection:
        is_pending = (cohorts.c.id == cohort_id, cohorts.c.write_back == "pending")
        connection.execute(update(cohorts).where(*is_pending).values(write_back="written"))
        return stored_cohort(connection, cohort_id)
