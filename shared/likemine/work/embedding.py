"""The embedding service's jobs."""

from sqlalchemy import Connection, select

from likemine.access import Caller, Permission
from likemine.api.common import SMALLEST_SHOWN_COUNT, Result
from likemine.api.embedding import EmbedRequest, EmbedResult, NearConceptList, PhraseQuery
from likemine.api.sources import VectorStatus
from likemine.db.tables import jobs
from likemine.jobs.kinds import Access, JobKind, Order, Queue, Task
from likemine.jobs.store import State
from likemine.sources import find_source, published_snapshot
from likemine.vectors.model import HOW_TO_EMBED, NO_VECTORS, MissingVectorsError, ModelCard
from likemine.work.search import plan_concepts


class EmbedTask(Task):
    snapshot: str
    model: str | None = None  # On trial: its vectors are made beside the configured model's, which searches keep.


class NamesTask(Task):
    """Put a few names into the cache of vectors."""

    model: ModelCard
    names: list[str]


class PhraseTask(Task):
    snapshot: str
    vectors: str
    query: PhraseQuery
    fewest_persons: int


EMBED = JobKind("embed", Queue.EMBEDDING_BULK, EmbedTask, EmbedResult, interactive=False)
ENCODE_NAMES = JobKind("encode-names", Queue.EMBEDDING, NamesTask, Result)
NEAREST_CONCEPTS = JobKind("nearest-concepts", Queue.EMBEDDING, PhraseTask, NearConceptList, cached=True)


def plan_embed(
    connection: Connection, caller: Caller, request: EmbedRequest, model: str | None = None
) -> Order[EmbedTask, EmbedResult]:
    """A model can name a path or a host, so it is no part of the request: only the command line gives one."""
    source = find_source(connection, request.source_id, caller)
    caller.require(Permission.COMPUTE)
    task = EmbedTask(snapshot=published_snapshot(connection, source, request.feature_set).id, model=model)
    subject = {"feature_set": request.feature_set}
    return Order(EMBED, task, Access(permissions=[Permission.COMPUTE], source_ids=[source.id], subject=subject))


def plan_nearest_concepts(
    connection: Connection, caller: Caller, query: PhraseQuery
) -> Order[PhraseTask, NearConceptList]:
    access = plan_concepts(connection, caller, query).access
    caller.require(*access.permissions)
    published = published_snapshot(connection, find_source(connection, query.source_id), query.feature_set)
    if published.vectors.layer is None:
        raise MissingVectorsError(f"{NO_VECTORS} {HOW_TO_EMBED}")
    # Rare concepts go before the list is cut to its limit, or the gaps would show that they are there.
    fewest = SMALLEST_SHOWN_COUNT if caller.is_restricted and not access.public else 0
    task = PhraseTask(snapshot=published.id, vectors=published.vectors.layer, query=query, fewest_persons=fewest)
    return Order(NEAREST_CONCEPTS, task, access)


def vector_status(connection: Connection, snapshot_id: str, stored: VectorStatus) -> VectorStatus:
    """A snapshot stores only finished vectors. The rest is read off its latest job, which no crash can leave stale."""
    latest = connection.execute(
        select(jobs.c.id, jobs.c.state, jobs.c.error_message)
        .where(jobs.c.kind == EMBED.name, jobs.c.task == EmbedTask(snapshot=snapshot_id).model_dump_json())
        .order_by(jobs.c.created_at.desc())
        .limit(1)
    ).first()
    if latest is None or latest.state in (State.SUCCEEDED, State.CANCELLED):
        return stored
    # Vectors that are there stay in use while others are made, and if that fails.
    state = "ready" if stored.layer else latest.state
    return stored.model_copy(update={"state": state, "job_id": latest.id, "error": latest.error_message})
