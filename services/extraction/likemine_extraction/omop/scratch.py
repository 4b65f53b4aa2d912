"""Arrays that one step leaves for the next."""

import json
import uuid
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from likemine.array_files import map_array
from likemine.arrays import Ragged
from likemine.jobs.running import RunningJob


class Scratch:
    """A folder of arrays. Each attempt at a step writes a new one, so a worker that wakes late can spoil nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.name

    @classmethod
    def new(cls, job: RunningJob) -> Self:
        folder = job.folder / uuid.uuid4().hex
        folder.mkdir()
        return cls(folder)

    def beside(self, name: str) -> "Scratch":
        return Scratch(self.folder.with_name(name))

    def __contains__(self, name: str) -> bool:
        return (self.folder / name).exists()

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Mapped, which keeps a file open. To hold arrays of many folders at once, `read` them."""
        return map_array(self.folder / name)

    def read(self, name: str) -> NDArray[Any]:
        return self[name].copy()

    def __setitem__(self, name: str, array: NDArray[Any]) -> None:
        # np.save would report a full disk without its errno.
        array = np.ascontiguousarray(array)
        with (self.folder / name).open("wb") as file:
            np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
            file.write(array.reshape(-1).view(np.uint8).data)

    def ragged(self, name: str) -> Ragged:
        return Ragged(self[f"{name}.offsets"], self[f"{name}.values"])

    def keep_ragged(self, name: str, ragged: Ragged) -> None:
        self[f"{name}.offsets"], self[f"{name}.values"] = ragged

    def note(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes())

    def keep_note(self, name: str, value: object) -> None:
        (self.folder / name).write_text(json.dumps(value))
