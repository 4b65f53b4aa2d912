"""The term commands' results, with OAK's fields in OAK's order."""

import json
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
import pyarrow as pa

from likemine.api.terms import BestMatch, TermSetSimilarity
from likemine.arrays import Floats, Ints
from likemine_cli.terms.layouts import LAYOUTS, Layout, Value, joined, yaml_text
from likemine_scoring.terms.all_by_all import PairBlock
from likemine_scoring.terms.space import TermSpace

_ROLES = ("subject", "object", "ancestor")
_PAIR_FIELDS = [
    *(f"{role}_{part}" for role in _ROLES for part in ("id", "label", "source")),
    *(f"{role}_information_content" for role in ("object", "subject", "ancestor")),
    *("jaccard_similarity", "cosine_similarity", "dice_similarity", "phenodigm_score"),
]


def write_pairs(
    file: IO[bytes], layout: Layout, space: TermSpace, terms: Ints, blocks: Iterable[PairBlock], labelled: bool
) -> None:
    """`terms` are all the subjects and objects."""
    involved = np.unique(space.ancestors.take(terms).values).tolist()
    places = np.full(space.lexicon.size + 1, len(involved))  # The last place stands for no ancestor.
    places[involved] = np.arange(len(involved))
    nothing: list[Value] = [None] * (len(involved) + 1)
    ids: list[Value] = [*map(space.lexicon.id_of, involved), None]
    labels: list[Value] = [*map(space.lexicon.label_of, involved), None] if labelled else nothing
    bits: list[Value] = [*map(space.bits_of, involved), None]
    subject, other, ancestor = (
        joined(
            layout.cells(f"{role}_id", ids, is_first=role == "subject"),
            layout.cells(f"{role}_label", labels),
            layout.cells(f"{role}_source", nothing),
        )
        for role in _ROLES
    )
    subject_bits, other_bits = (layout.cells(f"{role}_information_content", bits) for role in ("subject", "object"))

    def columns(block: PairBlock) -> list[pa.Array]:
        subjects, objects = places[block.subjects], places[block.objects]
        return [
            *(subject.take(subjects), other.take(objects), ancestor.take(places[block.pairs.ancestor()])),
            *(other_bits.take(objects), subject_bits.take(subjects)),
            *(_numbers(layout, name, values) for name, values in block.similarities().items()),
        ]

    layout.write(file, _PAIR_FIELDS, map(columns, blocks))


def write_records(file: IO[bytes], layout: Layout, names: list[str], records: list[dict[str, Any]]) -> None:
    columns = [layout.cells(name, [record.get(name) for record in records], name == names[0]) for name in names]
    layout.write(file, names, [columns])


def write_termsets(file: IO[bytes], output_type: str, result: TermSetSimilarity, labelled: bool) -> None:
    """One document. A table has a row for each best match, and repeats the totals in each."""
    document = result.model_dump(exclude={"warnings"}, exclude_none=True)
    document = document if labelled else _unlabelled(document)
    if LAYOUTS[output_type].is_table:
        totals = {name: document[name] for name in ("average_score", "best_score", "metric")}
        names = ["termset", *(name for name in BestMatch.model_fields if name != "similarity"), *totals]
        records = [
            {"termset": side, **match, **totals}
            for side in ("subject", "object")
            for match in document[f"{side}_best_matches"].values()
        ]
        write_records(file, LAYOUTS[output_type], names, records)
    elif output_type == "yaml":
        file.write(yaml_text(document).encode())
    else:
        text = json.dumps([document], indent=2) if output_type == "json" else json.dumps(document)
        file.write(f"{text}\n".encode())


def _numbers(layout: Layout, name: str, values: Floats) -> pa.Array:
    encoded = pa.array(values).dictionary_encode()
    return layout.cells(name, encoded.dictionary.to_numpy().tolist()).take(encoded.indices)


def _unlabelled(document: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _unlabelled(value) if isinstance(value, dict) else value
        for name, value in document.items()
        if isinstance(value, dict) or not name.endswith("label")
    }
