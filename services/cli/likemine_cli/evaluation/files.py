"""Files of labels and of diagnosed cases."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from likemine.api.common import message_of
from likemine.api.evaluation import MAX_CASES, MAX_LABELS, Case
from likemine.errors import SourceError, TooLargeError
from likemine.ontology.files import read_text
from likemine.tabular import Column, Kind, read_batches
from likemine.tabular.columns import name_key
from likemine_extraction.phenotypes.patients import phenopackets_in

_PERSON_NAMES = ("subject_id", "patient_id", "id", "person", "patient")
_LABEL = Column("label", aliases=("subtype", "group", "class", "cluster", "diagnosis", "cohort_definition_id"))
_CASE = [
    Column("id", required=False, aliases=("case_id", "case", "patient_id", "person_id", "patient")),
    Column("disease", aliases=("disease_id", "diagnosis", "database_id")),
    Column("observed", aliases=("phenotypes", "terms", "hpo_ids", "hpo_terms", "hpo_id", "hpo")),
    Column("excluded", required=False, aliases=("excluded_phenotypes", "excluded_terms", "negated")),
]
_NOT_SPACE = re.compile(r"\S")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_labels(path: Path, text_ids: bool) -> dict[str, list[str]]:
    """Each label with its persons. Letter case does not tell labels apart, and a blank one is none."""
    columns = [Column("person_id", Kind.TEXT if text_ids else Kind.ID, aliases=_PERSON_NAMES), _LABEL]
    groups = defaultdict(list)
    for person_id, label in _rows(path, columns, MAX_LABELS, header_optional=True):
        if label and person_id is None:
            raise SourceError(f"{path.name} has a row with the label {label} but no person id.")
        if label:
            groups[" ".join(label.casefold().split())].append(str(person_id))
    if not groups:
        raise SourceError(f"{path.name} holds no label.")
    return dict(groups)


def read_cases(path: Path) -> list[Case]:
    """JSON Lines, a JSON list or a table; or phenopackets, in a file, a folder or a zip."""
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if path.is_dir() or ".zip" in suffixes:
        records = _from_phenopackets(path)
    elif suffixes & {".json", ".jsonl"}:
        records = _from_json(path)
    else:
        records = _from_table(path)
    if not records:
        raise SourceError(f"{path.name} holds no case.")
    if len(records) > MAX_CASES:
        raise TooLargeError(f"{path.name} is over the limit of {MAX_CASES:,} cases.")
    return [_case(path, number, record) for number, record in enumerate(records, 1)]


def _rows(path: Path, columns: list[Column], most: int, header_optional: bool = False) -> list[tuple[Any, ...]]:
    rows: list[tuple[Any, ...]] = []
    for batch in read_batches(path, columns, header_optional=header_optional):
        rows += zip(*batch.to_pydict().values(), strict=True)
        if len(rows) > most:
            raise TooLargeError(f"{path.name} is over the limit of {most:,} rows.")
    return rows


def _from_table(path: Path) -> list[dict[str, Any]]:
    """A row holds a case, or one of its terms. Then `excluded` may be a flag on that term."""
    cases: dict[object, dict[str, Any]] = {}
    for number, (case_id, disease, observed, excluded) in enumerate(_rows(path, _CASE, 100 * MAX_CASES)):
        if (flag := _FLAGS.get((excluded or "").lower())) is not None:
            observed, excluded = (None, observed) if flag else (observed, None)
        case = cases.setdefault(case_id or number, {"id": case_id, "disease": disease, "observed": [], "excluded": []})
        case["disease"] = case["disease"] or disease
        if disease and disease.casefold() != case["disease"].casefold():
            raise SourceError(f"{path.name} gives the case {case_id} two diseases: {case['disease']} and {disease}.")
        case["observed"] += _terms(observed)
        case["excluded"] += _terms(excluded)
    return list(cases.values())


def _from_json(path: Path) -> list[dict[str, Any]]:
    """Objects or lists of them, one after another, whichever of the two endings the file has."""
    text, records, end = read_text(path), [], 0
    while start := _NOT_SPACE.search(text, end):
        try:
            parsed, end = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise SourceError(f"{path.name} is not JSON: {error}.") from None
        records += parsed if isinstance(parsed, list) else [parsed]
    if not all(isinstance(record, dict) for record in records):
        raise SourceError(f"{path.name} must hold an object for each case.")
    if records and {"phenotypicfeatures", "members", "proband"} & set(map(name_key, records[0])):
        return _from_phenopackets(path)
    fields = [{column.name: record[name] for column in _CASE for name in column.among(record)} for record in records]
    return [own | {key: _terms(own[key]) for key in ("observed", "excluded") if key in own} for own in fields]


def _from_phenopackets(path: Path) -> list[dict[str, Any]]:
    cases = []
    for origin, packets in phenopackets_in(path):
        for packet in packets:
            if not packet.diseases:
                raise SourceError(f"{origin}: the phenopacket {packet.id} has no diagnosis.")
            terms = {"observed": packet.profile.phenotypes, "excluded": packet.profile.excluded_phenotypes}
            cases.append({"id": packet.id, "disease": packet.diseases[0], **terms})
    return cases


def _terms(cell: object) -> Any:
    """Names may hold commas, so a comma or a space separates only before an id."""
    if not isinstance(cell, str | None):
        return cell
    return [
        term for part in re.split(r"[;|\n]|[, ](?=['\"]?[A-Za-z]+[:_]\d)", cell or "") if (term := part.strip(", "))
    ]


def _case(path: Path, number: int, record: dict[str, Any]) -> Case:
    try:
        return Case(**record)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SourceError(f"{path.name}, case {number}: {fault['loc'][0]}: {message_of(fault)}.") from None
