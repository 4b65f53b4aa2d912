"""Where a source is, and how to speak of that without giving its password away."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from likemine.errors import SourceError

_SECRET = re.compile(r"pass|pwd|token|secret|key|odbc_connect", re.IGNORECASE)


class Storage(Enum):
    FOLDER = auto()
    ZIP = auto()
    FILE = auto()
    DUCKDB = auto()
    SQLITE = auto()
    POSTGRESQL = auto()
    OTHER_DATABASE = auto()


@dataclass(frozen=True, repr=False)
class Location:
    storage: Storage
    url: URL  # For SQLAlchemy. What is on disk has its absolute path as the database.

    @classmethod
    def parse(cls, text: str) -> "Location":
        if "://" not in text:
            return cls._on_disk(text)
        try:
            url = make_url(text)
        except (ArgumentError, ValueError):
            raise SourceError("The location is not a URL of the form dialect://user:password@host/database") from None
        backend = url.get_backend_name()
        if backend in ("sqlite", "duckdb"):
            return cls._on_disk(url.database or "")
        if "@" in f"{url.host}{url.database}":  # Part of the password would be shown as a host name.
            raise SourceError("The location's password holds an @. Write it as %40.")
        if backend in ("postgresql", "postgres"):
            return cls(Storage.POSTGRESQL, url.set(drivername="postgresql+psycopg"))
        return cls(Storage.OTHER_DATABASE, url)

    @classmethod
    def _on_disk(cls, text: str) -> "Location":
        if re.search(r"(password|pwd)\s*=", text, re.IGNORECASE):
            raise SourceError("Give a database as a URL, such as postgresql://user:password@host/database")
        path = Path(text).expanduser().absolute()
        try:
            storage = Storage.FOLDER if path.is_dir() else _storage_of_file(path)
        except OSError as error:
            raise SourceError(f"{path} cannot be read: {error.strerror}") from None
        return cls(storage, URL.create(storage.name.lower(), database=str(path)))

    @property
    def path(self) -> Path:
        return Path(self.url.database or "")

    def __str__(self) -> str:
        if self.storage in (Storage.POSTGRESQL, Storage.OTHER_DATABASE):
            return f"The {self.url.get_backend_name()} database {self.url.database or ''}".rstrip()
        return self.path.name or str(self.path)

    def scrubbed(self, error: BaseException) -> str:
        """A driver's message, on one line and without this location's secrets."""
        message = " ".join(str(getattr(error, "orig", None) or error).split())
        secrets = [
            value for key, values in self.url.normalized_query.items() if _SECRET.search(key) for value in values
        ]
        for secret in filter(None, [self.url.password, *secrets]):
            message = message.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return message


def _storage_of_file(path: Path) -> Storage:
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(b"SQLite format 3"):
        return Storage.SQLITE
    if start[8:12] == b"DUCK":
        return Storage.DUCKDB
    return Storage.ZIP if start.startswith((b"PK\x03\x04", b"PK\x05\x06")) else Storage.FILE
