"""What a task says about the stored things that it depends on."""

from pydantic import BaseModel
from sqlalchemy import Connection, select

from likemine.db.tables import cohorts
from likemine.sources import Source


class CohortReference(BaseModel):
    id: int
    digest: str | None = None  # Of a stored cohort's members. The source's own cohorts are part of the snapshot.


def refer_to_cohort(connection: Connection, source: Source, cohort_id: int) -> CohortReference:
    query = select(cohorts.c.digest).where(cohorts.c.id == cohort_id, cohorts.c.source_id == source.id)
    return CohortReference(id=cohort_id, digest=connection.scalar(query))
