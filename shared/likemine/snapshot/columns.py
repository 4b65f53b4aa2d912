"""The file format: a folder of raw arrays, and a manifest with the type, shape and checksum of each."""

import math
import mmap
import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import xxhash
from numpy.typing import DTypeLike, NDArray
from pydantic import BaseModel

from likemine.arrays import Ragged
from likemine.errors import DamagedSnapshotError
from likemine.snapshot.texts import Texts

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
MANIFEST_CHECKSUM = "manifest.xxh3"


class Column(BaseModel):
    dtype: str
    shape: list[int]
    checksum: str = ""


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    columns: dict[str, Column]
    facts: dict[str, Any]


class ColumnWriter:
    """Writes columns into a draft folder, which `seal` renames into place. Leaving the block unsealed removes it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._draft = folder.with_name(f".draft-{uuid.uuid4().hex}")
        self._columns: dict[str, Column] = {}
        self._hashes: dict[str, xxhash.xxh3_64] = {}

    def __enter__(self) -> Self:
        self._draft.mkdir(parents=True)
        return self

    def __exit__(self, *_: object) -> None:
        if self._draft.exists():
            shutil.rmtree(self._draft)

    def append(self, name: str, array: NDArray[Any]) -> None:
        """Add rows to a column. The first call, even with no rows, fixes its type."""
        column = self._columns.setdefault(name, Column(dtype=array.dtype.str, shape=[0, *array.shape[1:]]))
        data = np.ascontiguousarray(array.astype(column.dtype, casting="safe", copy=False)).reshape(-1).view(np.uint8)
        with (self._draft / f"{name}.bin").open("ab") as file:
            file.write(data.data)
        self._hashes.setdefault(name, xxhash.xxh3_64()).update(data.data)
        column.shape[0] += len(array)

    def write_ragged(self, name: str, chunks: Iterable[Ragged], dtype: DTypeLike) -> None:
        self.append(f"{name}.offsets", np.zeros(1, np.int64))
        self.append(f"{name}.values", np.empty(0, dtype))
        for chunk in chunks:
            self.append(f"{name}.offsets", chunk.offsets[1:] + self.length(f"{name}.values"))
            self.append(f"{name}.values", chunk.values.astype(dtype, copy=False))

    def write_texts(self, name: str, texts: Texts) -> None:
        self.write_ragged(name, [texts.encoded], np.uint8)

    def length(self, name: str) -> int:
        return self._columns[name].shape[0]

    def read(self, name: str, start: int, stop: int) -> NDArray[Any]:
        """Part of a flat column. It is read, not mapped, so that the writer's memory does not grow with the source."""
        dtype = np.dtype(self._columns[name].dtype)
        return np.fromfile(self._draft / f"{name}.bin", dtype, stop - start, offset=start * dtype.itemsize)

    def read_ragged(self, name: str, start: int, stop: int) -> Ragged:
        offsets = self.read(f"{name}.offsets", start, stop + 1)
        return Ragged(offsets - offsets[0], self.read(f"{name}.values", offsets[0], offsets[-1]))

    def seal(self, facts: BaseModel) -> None:
        for name, column in self._columns.items():
            column.checksum = self._hashes[name].hexdigest()
        manifest = Manifest(columns=self._columns, facts=facts.model_dump(mode="json")).model_dump_json().encode()
        (self._draft / MANIFEST).write_bytes(manifest)
        (self._draft / MANIFEST_CHECKSUM).write_text(xxhash.xxh3_64_hexdigest(manifest))
        for path in (*self._draft.iterdir(), self._draft):
            _flush(path)
        self._draft.rename(self.folder)
        _flush(self.folder.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Columns:
    """A sealed folder. Each column is mapped, and checked against the manifest, when it is first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._arrays: dict[str, NDArray[Any]] = {}
        self._stamps: dict[str, tuple[int, int]] = {}
        text = self._map(MANIFEST)[:]
        if xxhash.xxh3_64_hexdigest(text).encode() != self._map(MANIFEST_CHECKSUM)[:]:
            raise self._damaged(MANIFEST)
        manifest = Manifest.model_validate_json(text)
        if manifest.format_version > FORMAT_VERSION:
            raise DamagedSnapshotError("A newer Likemine wrote this snapshot. Upgrade, or compute the source again.")
        self._columns = manifest.columns
        self.facts = manifest.facts
        for name, column in self._columns.items():
            stamp = _stamp(str(folder / f"{name}.bin"))
            if stamp is None or stamp[0] != math.prod(column.shape) * np.dtype(column.dtype).itemsize:
                raise self._damaged(f"{name}.bin")

    def __contains__(self, name: str) -> bool:
        return name in self._columns or f"{name}.offsets" in self._columns

    def array(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            column, data = self._columns[name], self._map(f"{name}.bin")
            if xxhash.xxh3_64_hexdigest(data) != column.checksum:
                raise self._damaged(f"{name}.bin")
            self._arrays[name] = np.frombuffer(data, column.dtype).reshape(column.shape)
        return self._arrays[name]

    def ragged(self, name: str) -> Ragged:
        return Ragged(self.array(f"{name}.offsets"), self.array(f"{name}.values"))

    def texts(self, name: str) -> Texts:
        return Texts(self.ragged(name))

    def is_unchanged(self) -> bool:
        """Whether the mapped files are as they were: a mapping shows later writes, and crashes if cut short."""
        stamps = self._stamps.copy()  # Another thread may map a file meanwhile.
        return all(_stamp(path) == stamp for path, stamp in stamps.items())

    def _map(self, file_name: str) -> mmap.mmap | bytes:
        path = str(self.folder / file_name)
        if (stamp := _stamp(path)) is None:
            raise self._damaged(file_name)
        self._stamps.setdefault(path, stamp)
        if not stamp[0]:
            return b""
        with (self.folder / file_name).open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def _damaged(self, file_name: str) -> DamagedSnapshotError:
        return DamagedSnapshotError(f"The snapshot file {file_name} is missing or altered. Compute the source again.")


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - runs for every file on every search
    except FileNotFoundError:
        return None
    return status.st_size, status.st_ctime_ns
