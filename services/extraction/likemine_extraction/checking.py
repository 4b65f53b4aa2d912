"""Checks a source when it is added, so that a wrong location or column shows at once and not in a worker."""

from contextlib import closing
from pathlib import Path

from likemine.cdm import Location, Storage
from likemine.errors import InvalidRequestError, SourceError
from likemine.sources import SourceSpec
from likemine.work.extraction import Piece
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.reading import Cdm
from likemine_extraction.omop.schema import ANCESTORS, CONCEPT, PERSON

_OMOP_OPTIONS = {
    "cdm_schema": "--schema",
    "variants": "--variants",
    "vocabulary": "--vocabulary",
    "vocabulary_schema": "--vocabulary-schema",
    "results_schema": "--results-schema",
}


def checked(spec: SourceSpec) -> tuple[SourceSpec, list[str]]:
    """The source as a worker in another folder can find it, and warnings."""
    if spec.kind != "omop":
        return _checked_phenotypes(spec), []
    if spec.ontology:
        raise InvalidRequestError("--ontology is for phenotype sources. Say which with --kind.")
    given = {field: text for field in ("location", "variants", "vocabulary") if (text := getattr(spec, field))}
    spec = spec.model_copy(update={field: _settled(text) for field, text in given.items()})
    for field in ("cdm_schema", "results_schema", "vocabulary_schema"):
        home = Location.parse((field == "vocabulary_schema" and spec.vocabulary) or spec.location)
        if getattr(spec, field) and home.storage in (Storage.FOLDER, Storage.ZIP):
            raise InvalidRequestError(f"{_OMOP_OPTIONS[field]} is for databases, and {home} is not one.")
    return spec, [f"There is no table {table}; it counts as empty." for table in _missing_tables(Cdm(spec))]


def _settled(text: str) -> str:
    location = Location.parse(text)
    return text if location.storage in (Storage.POSTGRESQL, Storage.OTHER_DATABASE) else str(location.path)


def _missing_tables(cdm: Cdm) -> list[str]:
    """Read the first rows of every table that is there."""
    quality, needed = Quality(), [PERSON, CONCEPT] if cdm.spec.vocabulary or cdm.spec.vocabulary_schema else [PERSON]
    absent = [table for table in (CONCEPT, ANCESTORS) if not cdm.has(table)]
    scanned = [piece.table for piece in cdm.pieces(quality)]
    for table in dict.fromkeys([*needed, *scanned, *(table for table in (CONCEPT, ANCESTORS) if table not in absent)]):
        with closing(cdm.read(Piece(table=table))) as batches:
            next(batches, None)
    return [finding.table for finding in quality.findings] + absent


def _checked_phenotypes(spec: SourceSpec) -> SourceSpec:
    if given := [option for field, option in _OMOP_OPTIONS.items() if getattr(spec, field)]:
        raise InvalidRequestError(f"{given[0]} is for OMOP sources.")
    if not spec.ontology:
        raise InvalidRequestError(f"A source of the kind {spec.kind} needs --ontology FILE, such as hp.obo.")
    if "://" in spec.location + spec.ontology:
        raise InvalidRequestError("A phenotype source and its ontology are local files. Download them first.")
    paths = {field: Path(getattr(spec, field)).expanduser().absolute() for field in ("location", "ontology")}
    for path in paths.values():
        if not path.exists():
            raise SourceError(f"{path} does not exist.")
    return spec.model_copy(update={field: str(path) for field, path in paths.items()})
