"""Tables kept as files: in a folder or a zip, each one file or a set of shards."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from likemine.cdm.listing import Listing
from likemine.cdm.tables import Batches, Part, Tables
from likemine.errors import SourceError, TooLargeError
from likemine.tabular import Column, read_batches
from likemine.tabular.files import split

MOST_UNPACKED_BYTES = 50 * 10**9
PART_BYTES = 128 << 20
_DEEPEST = 6


@dataclass(frozen=True)
class _FileTables(Tables):
    label: str
    find: Callable[[str], list[PurePosixPath]]
    fetch: Callable[[PurePosixPath], Path]

    def has(self, table: str) -> bool:
        return bool(self.find(table))

    def batches(self, table: str, columns: Sequence[Column], part: Part = None) -> Batches:
        if not self.has(table):
            raise SourceError(f"{self.label} has no table {table}")
        for name in self.find(table):
            yield from read_batches(self.fetch(name), columns, label=str(name))


class _FolderTables(_FileTables):
    """A part lists files: the name, the row groups to read, and a stamp that shows if the file was rewritten."""

    def parts(self, table: str) -> list[Part]:
        """Small shards are read together, and a large Parquet file a few row groups at a time."""
        parts: list[Part] = []
        room = 0
        for name in self.find(table):
            for row_groups, size in split(self.fetch(name), PART_BYTES):
                if size > room or not parts:
                    parts.append([])
                    room = PART_BYTES
                parts[-1].append([str(name), row_groups and list(row_groups), _stamp(self.fetch(name))])
                room -= size
        return parts

    def batches(self, table: str, columns: Sequence[Column], part: Part = None) -> Batches:
        if part is None:
            yield from super().batches(table, columns)
        for name, row_groups, stamp in part or []:
            path = self.fetch(PurePosixPath(name))
            if _stamp(path) == stamp:
                yield from read_batches(path, columns, label=name, row_groups=row_groups)
            if _stamp(path) != stamp:
                raise SourceError(f"{name} was changed or removed while the source was being read. Compute it again.")


def _stamp(path: Path) -> str:
    return f"{path.stat().st_size} {path.stat().st_mtime_ns}" if path.exists() else ""


@contextmanager
def open_file(path: Path, table: str) -> Iterator[Tables]:
    yield _FileTables(path.name, lambda name: [PurePosixPath(path.name)] if name == table else [], lambda _: path)


@contextmanager
def open_folder(folder: Path, holds: str | None) -> Iterator[Tables]:
    yield _FolderTables(folder.name, Listing(_walk(folder), holds).files_of, folder.joinpath)


@contextmanager
def open_zip(path: Path, holds: str | None, scratch: Path | None) -> Iterator[Tables]:
    with _unzipping(path.name):
        archive = zipfile.ZipFile(path)
    with archive, tempfile.TemporaryDirectory(prefix="likemine-", dir=scratch) as folder:
        # A member never unpacks to more than it declares, so the declared sizes are enough to judge by.
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            limit = f"{MOST_UNPACKED_BYTES // 10**9} GB"
            raise TooLargeError(f"{path.name} unpacks to more than {limit}. Unpack it, and add the folder instead.")
        members = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist() if not m.is_dir()}
        if PurePosixPath("[Content_Types].xml") in members:
            raise SourceError(f"{path.name} is an Office document. Save it as CSV.")

        def unpack(name: PurePosixPath) -> Path:
            for earlier in Path(folder).iterdir():
                earlier.unlink()
            unpacked = Path(folder, f"member{name.suffix}")
            with _unzipping(f"{name} in {path.name}"), archive.open(members[name]) as data, unpacked.open("wb") as file:
                shutil.copyfileobj(data, file)
            return unpacked

        yield _FileTables(path.name, Listing(members, holds).files_of, unpack)


@contextmanager
def _unzipping(label: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise SourceError(f"{label} cannot be unpacked: {error}") from None


def _walk(folder: Path) -> Iterator[PurePosixPath]:
    def refuse(error: OSError) -> None:
        raise SourceError(f"{error.filename} cannot be read: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        relative = PurePosixPath(Path(parent).relative_to(folder))
        folders[:] = [
            name for name in folders if name[0] != "." and name != "lost+found" and len(relative.parts) < _DEEPEST
        ]
        yield from (relative / name for name in files)
