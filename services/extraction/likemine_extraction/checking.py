"""Checks a source when it is added, so that a wrong location or column shows at once and not in a worker."""

from contextlib import closing
from pathlib import Path

from likemine.cdm import Location, Storage
from likemine.errors import InvalidRequestError, SourceError
from likemine.sources import SourceSpec
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.reading import list_pieces
from likemine_extraction.omop.schema import ANCESTORS, COLUMNS, CONCEPT, PERSON, open_home_of, stored_name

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
    return spec, [f"There is no table {table}; it counts as empty." for table in _missing_tables(spec)]


def _settled(text: str) -> str:
    location = Location.parse(text)
    return text if location.storage in (Storage.POSTGRESQL, Storage.OTHER_DATABASE) else str(location.path)


def _missing_tables(spec: SourceSpec) -> list[str]:
    _probe(spec, PERSON, required=True)
    quality = Quality()
    for table in dict.fromkeys(piece.table for piece in list_pieces(spec, quality)):
        _probe(spec, table)
    is_given = bool(spec.vocabulary or spec.vocabulary_schema)
    has = {CONCEPT: _probe(spec, CONCEPT, required=is_given), ANCESTORS: _probe(spec, ANCESTORS)}
    return [finding.table for finding in quality.findings] + [table for table in has if not has[table]]


def _probe(spec: SourceSpec, table: str, required: bool = False) -> bool:
    """Read a table's first rows, if it is there."""
    with open_home_of(spec, table) as tables:
        if not (required or tables.has(stored_name(table))):
            return False
        with closing(tables.batches(stored_name(table), COLUMNS[table])) as batches:
            next(batches, None)
    return True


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
