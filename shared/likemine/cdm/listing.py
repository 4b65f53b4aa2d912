"""Tells which files of a folder or zip make up each table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from likemine.errors import SourceError
from likemine.tabular.columns import name_key

_SUFFIXES = re.compile(r"(\.(csv|tsv|tab|psv|txt|parquet|parq|pq|snappy|zstd|gzip|gz|bz2|zst))+$", re.IGNORECASE)
_SHARD_NUMBER = re.compile(r"[-_. ]*(part[-_]?)?\d+(-of-\d+)?$", re.IGNORECASE)
_NO_SHARD = re.compile(r"^readme|^manifest|^thumbs\.db$|^desktop\.ini$|\.(md|json|crc)$", re.IGNORECASE)
_UNREADABLE = re.compile(r"\.(xlsx?|ods|sas7bdat|rds|dta|avro|orc|feather|zip|7z|xz|lzo)$", re.IGNORECASE)
_VOCABULARY = ("concept", "concept_ancestor")


class Listing:
    def __init__(self, files: Iterable[PurePosixPath], holds: str | None = None) -> None:
        # Table, then one way in which it is stored (its folder, and how it is called there), then the files.
        self._stored: dict[str, dict[tuple[PurePosixPath, str], list[PurePosixPath]]] = defaultdict(dict)
        files = sorted(files)
        self._versioned = {file.parent.parent for file in files if file.parent.name == "_delta_log"}
        self._visible = [file for file in files if not any(part.startswith((".", "_", "~$")) for part in file.parts)]
        self._holds = holds
        for file in self._visible:
            for table, folder, spelling in _meanings(file):
                self._stored[table].setdefault((folder, spelling), []).append(file)

    def files_of(self, table: str) -> list[PurePosixPath]:
        """The copy nearest the top. Only the vocabulary may lie in another folder than `person`."""
        stored = self._stored.get(name_key(table), {})
        if table not in ("person", self._holds) and "person" in self._stored:
            home = min((folder for folder, _ in self._stored["person"]), key=lambda folder: len(folder.parts))
            beside = {way: files for way, files in stored.items() if way[0] == home}
            stored = beside or (stored if table in _VOCABULARY else {})
        if not stored:
            return self._otherwise(table)
        depth = min(len(folder.parts) for folder, _ in stored)
        nearest = {folder / name: files for (folder, name), files in stored.items() if len(folder.parts) == depth}
        if len(nearest) > 1:
            raise SourceError(f"The table {table} is there more than once, as {' and '.join(map(str, nearest))}")
        if self._versioned & nearest.keys():
            raise SourceError(f"{table} is a Delta table, whose files include deleted rows. Export it as Parquet.")
        return next(iter(nearest.values()))

    def _otherwise(self, table: str) -> list[PurePosixPath]:
        """A table that is there in a form that cannot be read must not pass for a missing one."""
        for file in self._visible:
            if _UNREADABLE.search(file.name) and name_key(file.name.partition(".")[0]) == name_key(table):
                raise SourceError(f"{file} is not a CSV or Parquet file. Save or unpack it as one.")
        if table == self._holds and "person" not in self._stored:
            return [file for file in self._visible if _SUFFIXES.search(file.name) and not _NO_SHARD.search(file.name)]
        return []


def _meanings(file: PurePosixPath) -> Iterator[tuple[str, PurePosixPath, str]]:
    """The tables that a file may belong to: by its name, by its name less a shard number, or by a folder's name."""
    if (stem := _SUFFIXES.sub("", file.name)) != file.name:
        table = _SHARD_NUMBER.sub("", stem)
        yield name_key(table), file.parent, file.name if table == stem else f"{table}*{file.name[len(stem) :]}"
    if not _NO_SHARD.search(file.name):
        for folder in file.parents[:-1]:
            yield name_key(_SUFFIXES.sub("", folder.name)), folder.parent, folder.name
