"""Reads HPO's disease annotations and other entity-to-term tables."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from likemine.errors import SourceError
from likemine.ontology.files import read_text
from likemine.ontology.model import Ontology
from likemine.ontology.spelling import ids_in
from likemine.tabular import Column, read_table
from likemine_extraction.phenotypes.entities import ABSENT, UNSTATED, Annotations, Frequency

_STATEMENT = [
    Column("qualifier", required=False, aliases=("negation", "negated", "excluded")),
    Column("frequency", required=False, aliases=("frequency_hpo",)),
    Column("db", required=False, aliases=("disease_db",)),  # Before 2020 a disease's id filled two columns.
]
_HPOA = [
    Column("database_id", aliases=("disease_id", "db_object_id", "disease_identifier")),
    Column("hpo_id"),
    Column("disease_name", required=False, aliases=("db_name",)),
    *_STATEMENT,
    Column("aspect", aliases=("sub_ontology",)),
]
# Of the names that a file has, the earliest here is taken: genes_to_phenotype.txt has a disease_id too.
_ENTITY_NAMES = """entity_id subject subject_id person_id patient_id patient ncbi_gene_id entrez_gene_id gene_id gene
    gene_symbol database_id db_object_id disease_id disease sample_id sample case_id case individual id"""
_TERM_NAMES = """term_id object object_id hpo_id hpo_term_id phenotype_id go_id hpo hpo_term phenotype terms hpo_ids
    hpo_terms phenotypes"""
_LABEL_NAMES = "entity_name subject_label gene_symbol entrez_gene_symbol db_object_symbol disease_name"
_ASSOCIATIONS = [
    Column("entity", aliases=tuple(_ENTITY_NAMES.split())),
    Column("term", aliases=tuple(_TERM_NAMES.split())),
    Column("unnamed_third_column", required=False),  # Filled only by position, in a file without a header.
    Column("entity_label", required=False, aliases=tuple(_LABEL_NAMES.split())),
    *_STATEMENT,
]
_GAF_HEADER = "db\tentity\tentity_label\tqualifier\tterm"
_IMPOSSIBLE = Frequency()  # More affected than examined: the term is present, but how often is unknown.
_PHENOTYPE_ASPECTS = ("P", "O")  # Older releases wrote O, for organ abnormality.
_NEGATIONS = {"not", "true", "yes", "1"}
_FREQUENCY_TERMS = [
    ("HP:0040280", "obligate", 1.0),
    ("HP:0040281", "very frequent", 0.895),
    ("HP:0040282", "frequent", 0.545),
    ("HP:0040283", "occasional", 0.17),
    ("HP:0040284", "very rare", 0.025),
    ("HP:0040285", "excluded", 0.0),
]


def read_hpoa(path: Path, ontology: Ontology) -> Annotations:
    """Each disease's phenotypes, which are its rows of aspect P."""
    annotations = Annotations(ontology, "annotations")
    for key, *row, aspect in _rows(path, _HPOA, path.name):
        if (aspect or "").upper() in _PHENOTYPE_ASPECTS:
            _add_row(annotations, path, [key and key.upper(), *row])
        else:
            annotations.note("other_aspect")
    return annotations


def read_associations(path: Path, ontology: Ontology, is_gaf: bool = False) -> Annotations:
    """A table with a header, a pair of columns without one, or a GO annotation file."""
    annotations = Annotations(ontology, "associations")
    file: Path | bytes = path
    if is_gaf or ".gaf" in path.suffixes:
        lines = ["\t".join(line.split("\t")[:5]) for line in read_text(path).split("\n") if not line.startswith("!")]
        file = "\n".join([_GAF_HEADER, *lines]).encode()
    for key, term, unnamed, *rest in _rows(file, _ASSOCIATIONS, path.name):
        if unnamed:  # It might say that the term is absent.
            raise SourceError(
                f"{path.name} has more than two columns, so it needs a header that names entity and term."
            )
        _add_row(annotations, path, [key, term, *rest])
    spellings = Counter(key.casefold() for key in annotations.entities)
    for key in annotations.entities:
        if spellings[key.casefold()] > 1:
            annotations.note("similar_ids", [key])
    return annotations


def _rows(file: Path | bytes, columns: list[Column], label: str) -> "zip[tuple[str | None, ...]]":
    table = read_table(file, columns, label=label, header_optional=columns is _ASSOCIATIONS)
    return zip(*table.to_pydict().values(), strict=True)


def _add_row(annotations: Annotations, path: Path, row: Sequence[str | None]) -> None:
    key, term, label, qualifier, frequency, database = row
    if not key or not term:
        annotations.note("incomplete_row")
        return
    if database and not key.startswith(f"{database}:"):
        key = f"{database}:{key}"
    if (stated := _frequency(frequency or "-")) is None:
        raise SourceError(
            f"{path.name}: the frequency of {term} in {key} is {frequency!r}, which is not a count (1/2), a percentage"
            " or a frequency term. Spreadsheets turn counts into dates unless the column is imported as text."
        )
    if stated is _IMPOSSIBLE:
        annotations.note("impossible_frequency", [f"{key} {term} {frequency}"])
    if qualifier and _NEGATIONS.intersection(qualifier.lower().split("|")) and stated.share != 0:
        stated = ABSENT
    entity = annotations.entity(key)
    entity.label = entity.label or label or ""
    annotations.annotate(entity, term, stated)


@lru_cache(4096)
def _frequency(text: str) -> Frequency | None:
    if text.lower() in ("-", "nan", "n/a", "#n/a", "unknown"):
        return UNSTATED
    if count := re.fullmatch(r"(\d{1,9}) ?(?:/|of) ?(\d{1,9})", text):
        affected, examined = map(int, count.groups())
        return Frequency(affected / max(examined, 1), examined) if affected <= examined else _IMPOSSIBLE
    if number := re.fullmatch(r"(\d*[.,]?\d+(?:[eE][-+]?\d+)?)\s?(%?)", text):
        share = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        return Frequency(share) if share <= 1 else None
    shares = (share for term, label, share in _FREQUENCY_TERMS if term in ids_in(text) or label == text.lower())
    return next(map(Frequency, shares), None)
