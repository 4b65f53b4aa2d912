"""What a task says about the stored things that it depends on."""

from pydantic import BaseModel
from sqlalchemy import Connection, select

from likemine.access import Caller
from likemine.api.cohorts import CohortAddress, Timing
from likemine.db.tables import cohort_ids, cohorts
from likemine.errors import NotFoundError
from likemine.sources import Source, find_source


class CohortReference(BaseModel):
    """Equal references mean equal members: an id is never given out twice, and each expansion is a new version."""

    id: int
    version: int = 0  # A cohort of the source's own has none: it is part of the snapshot.
    timing: Timing = "index_date"

    @property
    def stored(self) -> bool:
        return self.version > 0


def refer_to_cohort(connection: Connection, source: Source, cohort_id: int) -> CohortReference:
    query = select(cohorts.c.version, cohorts.c.timing).where(cohorts.c.id == cohort_id)
    if row := connection.execute(query.where(cohorts.c.source_id == source.id)).first():
        return CohortReference(id=cohort_id, version=row.version, timing=row.timing)
    # A snapshot may still hold the rows of a deleted export, which must not pass for the source's own.
    if connection.scalar(select(cohort_ids.c.id).where(cohort_ids.c.id == cohort_id)) is not None:
        raise NotFoundError(f"There is no cohort {cohort_id}.")
    return CohortReference(id=cohort_id)


def find_cohort(connection: Connection, caller: Caller, address: CohortAddress) -> tuple[Source, CohortReference]:
    """A stored cohort knows its source. One of a source that the caller may not use looks like no cohort at all."""
    cohort_id = address.cohort_definition_id
    source_id = address.source_id
    if source_id is None:
        source_id = connection.scalar(select(cohorts.c.source_id).where(cohorts.c.id == cohort_id))
        if source_id is None or not caller.may_use(source_id):
            raise NotFoundError(f"There is no stored cohort {cohort_id}. For one of a source's own, name the source.")
    source = find_source(connection, source_id, caller)
    return source, refer_to_cohort(connection, source, cohort_id)
