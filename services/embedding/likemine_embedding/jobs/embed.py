"""Adds vectors to a published snapshot."""

from sqlalchemy import select

from likemine.api.embedding import EmbedResult
from likemine.api.sources import VectorStatus
from likemine.db.tables import snapshots
from likemine.errors import ConflictError
from likemine.jobs.running import RunningJob
from likemine.sources import IS_CURRENT, set_vector_status
from likemine.work.embedding import EmbedTask
from likemine_embedding.layer import add_layer
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.settings import ModelSettings


def handle(task: EmbedTask, job: RunningJob) -> EmbedResult:
    def report(done: float, stage: str = "Making vectors") -> None:
        _require_current(task.snapshot, job)
        job.report(done, stage)

    report(0, "Loading the model")
    home = job.workspace.settings.home
    encoder = Encoder.load(ModelSettings.of(task.model), home)
    report(0)
    layer = add_layer(job.workspace.snapshot(task.snapshot), encoder, home, report)

    made = layer.facts.model_dump(include={"concepts", "nameless_concepts"})
    made |= {"model": encoder.card.name, "layer": layer.name}
    if task.model is None:
        with job.transaction() as connection:
            set_vector_status(connection, task.snapshot, VectorStatus(state="ready", job_id=job.id, **made))
    return EmbedResult(snapshot=task.snapshot, pooling=encoder.card.pooling, **made)


def _require_current(snapshot_id: str, job: RunningJob) -> None:
    with job.workspace.database.connect() as connection:
        if not connection.scalar(select(snapshots.c.id).where(snapshots.c.id == snapshot_id, IS_CURRENT)):
            raise ConflictError("The source was computed again or removed before its vectors were made.")
