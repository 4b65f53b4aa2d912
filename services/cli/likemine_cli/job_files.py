"""Handing a job's file to the user."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from likemine.errors import InvalidRequestError

if TYPE_CHECKING:
    from likemine.workspace import Workspace


def checked_format(destination: Path, formats: Sequence[str]) -> str:
    """The format that the file's name asks for. A long job must not end by finding that it cannot write there."""
    if (ending := destination.suffix.lower().removeprefix(".")) not in formats or destination.is_dir():
        raise InvalidRequestError(f"{destination} must be a file whose name ends in .{' or .'.join(formats)}.")
    try:
        TemporaryFile(dir=destination.parent).close()
    except OSError as error:
        raise InvalidRequestError(f"{destination} cannot be written: {error.strerror}.") from None
    return ending


def take_file(workspace: "Workspace", job_id: str, file: str, destination: Path) -> None:
    """Nothing is left in the job's folder, since only a running gateway clears expired jobs."""
    folder = workspace.job_folder(job_id)
    shutil.move(folder / file, destination)
    shutil.rmtree(folder)
