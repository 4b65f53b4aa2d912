"""Reads an ontology in OBO format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fastobo

from likemine.errors import SourceError
from likemine.ontology.files import read_text
from likemine.ontology.model import IS_A, Ontology, predicate_name

Stanza = defaultdict[str, list[Any]]
# Blanked before parsing: they take half the time, and are where published files most often break the grammar.
_UNUSED_LINES = re.compile(
    r"^(?:def|comment|xref(?!: (?:BFO|RO):)|property_value|creat\w+|date|subset):.*", re.MULTILINE
)


def read_obo(path: Path) -> Ontology:
    try:
        document = fastobo.loads(_UNUSED_LINES.sub("", read_text(path)) + "\n", threads=1)
    except SyntaxError as error:
        raise SourceError(f"{path.name} is not an ontology in OBO format: line {error.lineno}, {error.msg}.") from error
    terms = _stanzas(document, fastobo.term.TermFrame)
    obsolete = {term_id for term_id, stanza in terms.items() if any(flag.obsolete for flag in stanza["is_obsolete"])}
    ids = sorted(terms.keys() - obsolete)
    if not ids:
        raise SourceError(f"{path.name} is not an ontology in OBO format: it has no [Term] stanza.")
    numbers = {term_id: number for number, term_id in enumerate(ids)}
    replaced = _replacements(terms, obsolete, numbers)
    predicates = _predicates(_stanzas(document, fastobo.typedef.TypedefFrame))

    edges = defaultdict(list)
    for term_id, number in numbers.items():
        for predicate, target in _relations(terms[term_id]):
            # A target that another file defines is no term of this ontology.
            for parent in [numbers[target]] if target in numbers else replaced.get(target, []):
                edges[predicates.setdefault(predicate, predicate)].append((number, parent))

    synonyms = [[clause.synonym for clause in terms[term_id]["synonym"]] for term_id in ids]
    return Ontology(
        version=next(
            (clause.version.strip() for clause in document.header if clause.raw_tag() == "data-version"), None
        ),
        ids=ids,
        labels=[next((clause.name.strip() for clause in terms[term_id]["name"]), term_id) for term_id in ids],
        synonyms=[[synonym.desc for synonym in own] for own in synonyms],
        exact_synonyms=[[synonym.desc for synonym in own if synonym.scope == "EXACT"] for own in synonyms],
        edges=edges,
        predicates=predicates,
        replaced=replaced,
        withdrawn={
            term_id: [str(clause.term) for clause in terms[term_id]["consider"]]
            for term_id in sorted(obsolete - replaced.keys())
        },
    )


def _stanzas(document: Any, kind: type[Any]) -> dict[str, Stanza]:
    """Clauses by id and tag. Stanzas that share an id describe one thing."""
    stanzas: dict[str, Stanza] = {}
    for frame in document:
        if isinstance(frame, kind):
            stanza = stanzas.setdefault(str(frame.id), defaultdict(list))
            for clause in frame:
                stanza[clause.raw_tag()].append(clause)
    return stanzas


def _relations(stanza: Stanza) -> Iterator[tuple[str, str]]:
    yield from ((IS_A, str(clause.term)) for clause in stanza["is_a"])
    yield from ((predicate_name(str(clause.typedef)), str(clause.term)) for clause in stanza["relationship"])


def _predicates(typedefs: dict[str, Stanza]) -> dict[str, str]:
    return {
        predicate_name(spelling): predicate_name(typedef)
        for typedef, stanza in typedefs.items()
        for spelling in (typedef, *(name.name for name in stanza["name"]), *(str(x.xref.id) for x in stanza["xref"]))
    }


def _replacements(terms: dict[str, Stanza], obsolete: set[str], live: dict[str, int]) -> dict[str, list[int]]:
    """`replaced_by` wins over `alt_id`, and a replacement that is itself obsolete is followed."""
    successors = {str(clause.alt_id): [term_id] for term_id, stanza in terms.items() for clause in stanza["alt_id"]}
    for term_id in obsolete:
        if clauses := terms[term_id]["replaced_by"]:
            successors[term_id] = [str(clause.term) for clause in clauses]

    def follow(term_id: str, trail: frozenset[str]) -> set[int]:
        if term_id in live:
            return {live[term_id]}
        onward = set(successors.get(term_id, [])) - trail
        return {number for successor in onward for number in follow(successor, trail | {successor})}

    ends = {term_id: follow(term_id, frozenset()) for term_id in sorted(successors.keys() - live.keys())}
    return {term_id: sorted(numbers) for term_id, numbers in ends.items() if numbers}
