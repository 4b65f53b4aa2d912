"""Encodes the names of a seed's concepts that the searched source does not use."""

from likemine.api.common import Result
from likemine.jobs.running import RunningJob
from likemine.work.embedding import NamesTask
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.names import encode_names
from likemine_embedding.settings import ModelSettings


def handle(task: NamesTask, job: RunningJob) -> Result:
    home = job.workspace.settings.home
    encoder = Encoder.load(ModelSettings.of(), home)
    encoder.require(task.model)
    encode_names(task.names, encoder, home)
    return Result()
