"""Loads the model before the worker reports ready, since a search gives it only a few seconds."""

import logging

from likemine.errors import ModelError
from likemine.workspace import Workspace
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.model.prepared import model_folder
from likemine_embedding.settings import ModelSettings

logger = logging.getLogger(__name__)


def warm_up(workspace: Workspace) -> None:
    """Nothing is downloaded: a deployment that never embeds never needs the model."""
    try:
        settings = ModelSettings.of()
        if model_folder(settings, workspace.settings.home).exists():
            Encoder.load(settings, workspace.settings.home)
    except ModelError as error:
        logger.warning("embedding jobs will fail: %s", error)
