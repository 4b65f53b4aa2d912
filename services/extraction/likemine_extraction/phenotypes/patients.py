"""Reads a file, a folder or a zip of phenopackets."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath

from likemine.errors import SourceError, TooLargeError
from likemine.ontology.model import Ontology
from likemine.ontology.phenopacket import Phenopacket, parse_phenopackets, read_phenopackets
from likemine_extraction.phenotypes.entities import ABSENT, UNSTATED, Annotations, Entity

MAX_UNPACKED_BYTES = 4 << 30
_ENDINGS = (".json", ".jsonl")


def read_patients(location: Path, ontology: Ontology) -> Annotations:
    annotations = Annotations(ontology, "phenopackets")
    origins: dict[str, str] = {}
    for origin, packets in phenopackets_in(location):
        for packet in packets:
            if packet.id in origins:
                raise SourceError(f"{origins[packet.id]} and {origin} both hold a phenopacket with the id {packet.id}.")
            origins[packet.id] = origin
            entity = annotations.entities[packet.id] = Entity(patient=packet.profile)
            for spelling in packet.profile.phenotypes:
                annotations.annotate(entity, spelling, UNSTATED)
            for spelling in packet.profile.excluded_phenotypes:
                annotations.annotate(entity, spelling, ABSENT)
    if not origins:
        raise SourceError(f"{location.name} holds no phenopacket in a .json or .jsonl file.")
    return annotations


def phenopackets_in(location: Path) -> Iterator[tuple[str, list[Phenopacket]]]:
    """Each file's name, and what it holds."""
    if location.is_dir():
        for name in sorted(path.relative_to(location) for path in location.rglob("*") if path.is_file()):
            if _is_wanted(name.with_suffix("") if name.suffix == ".gz" else name):
                yield str(name), read_phenopackets(location / name)
    elif location.suffix.lower() == ".zip":
        yield from _zipped_files(location)
    else:
        yield location.name, read_phenopackets(location)


def _zipped_files(location: Path) -> Iterator[tuple[str, list[Phenopacket]]]:
    try:
        with zipfile.ZipFile(location) as archive:
            members = [member for member in archive.infolist() if _is_wanted(PurePath(member.filename))]
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise TooLargeError(f"{location.name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB. Unpack it first.")
            for member in members:
                yield member.filename, parse_phenopackets(archive.read(member).decode("utf-8-sig"), member.filename)
    except (OSError, RuntimeError, UnicodeDecodeError, zipfile.BadZipFile, zlib.error) as error:
        raise SourceError(f"{location.name} cannot be read: {error}") from None


def _is_wanted(name: PurePath) -> bool:
    return name.suffix.lower() in _ENDINGS and not any(part.startswith((".", "__MACOSX")) for part in name.parts)
