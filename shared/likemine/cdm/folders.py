"""Tables kept as files: in a folder or a zip, each one file or a set of shards."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import pyarrow as pa

from likemine.cdm.tables import Tables
from likemine.errors import SourceError, TooLargeError
from likemine.tabular import Column, read_batches
from likemine.tabular.columns import name_key
from likemine.tabular.files import split

MOST_UNPACKED_BYTES = 50 * 10**9
PIECE_BYTES = 128 << 20
_DEEPEST = 6
_SUFFIXES = re.compile(r"(\.(csv|tsv|tab|psv|txt|parquet|parq|pq|snappy|zstd|gzip|gz|bz2|zst))+$", re.IGNORECASE)
_NO_SHARD = re.compile(r"^readme|^manifest|^thumbs\.db$|^desktop\.ini$|\.(md|json|crc)$", re.IGNORECASE)


class FileTables(Tables):
    def __init__(self, label: str, find: Callable[[str], list[PurePosixPath]], fetch: Callable[[PurePosixPath], Path]):
        self._label, self._find, self._fetch = label, find, fetch

    def has(self, table: str) -> bool:
        return bool(self._find(table))

    def batches(self, table: str, columns: Sequence[Column], piece: int | None = None) -> Iterator[pa.RecordBatch]:
        if not self.has(table):
            raise SourceError(f"{self._label} has no table {table}")
        parts = [(name, None) for name in self._find(table)] if piece is None else self._pieces(table)[piece]
        for name, row_groups in parts:
            yield from read_batches(self._fetch(name), columns, label=str(name), row_groups=row_groups)

    def pieces(self, table: str) -> int:
        return len(self._pieces(table))

    def _pieces(self, table: str) -> Sequence[Sequence[tuple[PurePosixPath, range | None]]]:
        return [[(name, None) for name in self._find(table)]]


class _FolderTables(FileTables):
    def _pieces(self, table: str) -> Sequence[Sequence[tuple[PurePosixPath, range | None]]]:
        """Small shards are read together, and a large Parquet file a few row groups at a time."""
        pieces: list[list[tuple[PurePosixPath, range | None]]] = []
        room = 0
        for name in self._find(table):
            for row_groups, size in split(self._fetch(name), PIECE_BYTES):
                if size > room or not pieces:
                    pieces.append([])
                    room = PIECE_BYTES
                pieces[-1].append((name, row_groups))
                room -= size
        return pieces


@contextmanager
def open_file(path: Path, table: str) -> Iterator[Tables]:
    yield FileTables(path.name, lambda name: [PurePosixPath(path.name)] if name == table else [], lambda _: path)


@contextmanager
def open_folder(folder: Path) -> Iterator[Tables]:
    yield _FolderTables(folder.name, _Listing(_walk(folder)).files_of, folder.joinpath)


@contextmanager
def open_zip(path: Path) -> Iterator[Tables]:
    with _unzipping(path.name):
        archive = zipfile.ZipFile(path)
    with archive, tempfile.TemporaryDirectory(prefix="likemine-") as scratch:
        # A member never unpacks to more than it declares, so the declared sizes are enough to judge by.
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            limit = f"{MOST_UNPACKED_BYTES // 10**9} GB"
            raise TooLargeError(f"{path.name} unpacks to more than {limit}. Unpack it, and add the folder instead.")
        members = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist() if not m.is_dir()}

        def unpack(name: PurePosixPath) -> Path:
            unpacked = Path(scratch, f"{members[name].header_offset}{name.suffix}")
            with _unzipping(f"{name} in {path.name}"), archive.open(members[name]) as data, unpacked.open("wb") as file:
                shutil.copyfileobj(data, file)
            return unpacked

        yield FileTables(path.name, _Listing(members).files_of, unpack)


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


class _Listing:
    """Tells which files make up each table."""

    def __init__(self, files: Iterable[PurePosixPath]) -> None:
        # Table, then one way in which it is stored (its folder, and how it is called there), then the files.
        self._stored: dict[str, dict[tuple[PurePosixPath, str], list[PurePosixPath]]] = defaultdict(dict)
        self._versioned: set[PurePosixPath] = set()
        for file in sorted(files):
            if file.parent.name == "_delta_log":
                self._versioned.add(file.parent.parent)
            if not any(part.startswith((".", "_", "~$")) for part in file.parts):
                for table, folder, spelling in _meanings(file):
                    self._stored[table].setdefault((folder, spelling), []).append(file)

    def files_of(self, table: str) -> list[PurePosixPath]:
        """The copy nearest the top. Only the vocabulary may lie in another folder than `person`."""
        stored = self._stored.get(name_key(table), {})
        if table != "person" and "person" in self._stored:
            home = min((folder for folder, _ in self._stored["person"]), key=lambda folder: len(folder.parts))
            beside = {way: files for way, files in stored.items() if way[0] == home}
            stored = beside or (stored if table in ("concept", "concept_ancestor") else {})
        depth = min((len(folder.parts) for folder, _ in stored), default=0)
        nearest = {folder / name: files for (folder, name), files in stored.items() if len(folder.parts) == depth}
        if len(nearest) > 1:
            raise SourceError(f"The table {table} is there more than once, as {' and '.join(map(str, nearest))}")
        if self._versioned & nearest.keys():
            raise SourceError(f"{table} is a Delta table, whose files include deleted rows. Export it as Parquet.")
        return next(iter(nearest.values()), [])


def _meanings(file: PurePosixPath) -> Iterator[tuple[str, PurePosixPath, str]]:
    """The tables that a file may belong to: by its name, by its name less a shard number, or by a folder's name."""
    if (stem := _SUFFIXES.sub("", file.name)) != file.name:
        table = re.sub(r"[-_. ]*(part[-_]?)?\d+(-of-\d+)?$", "", stem, flags=re.IGNORECASE)
        yield name_key(table), file.parent, file.name if table == stem else f"{table}*{file.name[len(stem) :]}"
    if not _NO_SHARD.search(file.name):
        for folder in file.parents[:-1]:
            yield name_key(_SUFFIXES.sub("", folder.name)), folder.parent, folder.name
