"""Adds vectors to a published snapshot."""

from sqlalchemy import select

from likemine.api.embedding import EmbedResult
from likemine.api.sources import VectorStatus
from likemine.db.tables import snapshots
from likemine.errors import ConflictError
from likemine.jobs.running import RunningJob
from likemine.snapshot import open_snapshot
from likemine.sources import IS_CURRENT, set_vector_status
from likemine.work.embedding import EmbedTask
from likemine_embedding.layer import add_layer
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.settings import ModelSettings


def handle(task: EmbedTask, job: RunningJob) -> EmbedResult:
    _require_current(task.snapshot, job)
    home = job.workspace.settings.home
    job.report(0, "Loading the model")
    encoder = Encoder.load(ModelSettings(), home)
    snapshot = open_snapshot(job.workspace.snapshot_folder(task.snapshot))
    layer = add_layer(snapshot, encoder, home, lambda done: job.report(done, "Making vectors"))

    counts = layer.facts.model_dump(include={"concepts", "nameless_concepts"})
    status = VectorStatus(state="ready", job_id=job.id, model=encoder.card.name, layer=layer.name, **counts)
    with job.transaction() as connection:
        set_vector_status(connection, snapshot.id, status)
    return EmbedResult(snapshot=snapshot.id, model=encoder.card.name, pooling=encoder.card.pooling, **counts)


def _require_current(snapshot_id: str, job: RunningJob) -> None:
    with job.workspace.database.connect() as connection:
        if not connection.scalar(select(snapshots.c.id).where(snapshots.c.id == snapshot_id, IS_CURRENT)):
            raise ConflictError("The source was computed again or removed while this job waited. Embed it afresh.")
