"""Text files that may be gzipped, as ontologies and their annotations are published."""

import gzip
import zlib
from pathlib import Path

from likemine.errors import SourceError


def read_text(path: Path) -> str:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            return str(file.read())
    except UnicodeDecodeError as error:
        raise SourceError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise SourceError(f"{path.name} cannot be read: {error}") from error
