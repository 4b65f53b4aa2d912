"""Adds a layer of vectors to a snapshot."""

import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from likemine.arrays import Ints, find
from likemine.snapshot import Snapshot
from likemine.snapshot.columns import ColumnWriter
from likemine.vectors.geometry import rows_of
from likemine.vectors.layer import LayerFacts, VectorLayer, layer_name, open_layer
from likemine.vectors.model import MissingVectorsError, ModelCard
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.names import Report, encode_names, ignore
from likemine_embedding.patients import PatientSpace
from likemine_embedding.quantising import Codes, IndexBuilder, as_bytes

log = logging.getLogger(__name__)

SMALLEST_INDEXED_SOURCE = 10_000
TRAINING_PERSONS = 4096
PERSONS_AT_ONCE = 2048  # Their vectors stay in the CPU's cache from summing to indexing.
PERSONS_PER_REPORT = 32 * PERSONS_AT_ONCE
MOST_THREADS = 8
NAMES_SHARE = 0.8  # Of the progress bar.


def add_layer(snapshot: Snapshot, encoder: Encoder, home: Path, report: Report = ignore) -> VectorLayer:
    """The snapshot's vectors by this model, made now unless they are there and whole."""
    name = layer_name(encoder.card)
    folder = snapshot.columns.folder / name
    with FileLock(folder.with_name("vectors.lock")):
        for abandoned in folder.parent.glob(".draft-*"):
            shutil.rmtree(abandoned)
        if folder.exists() and not _is_whole(snapshot, name):
            shutil.rmtree(folder)
        if not folder.exists():
            with ColumnWriter(folder) as writer:
                writer.seal(_write(writer, snapshot, encoder, home, report))
    return open_layer(snapshot, name)


def _is_whole(snapshot: Snapshot, name: str) -> bool:
    try:
        VectorLayer(snapshot, name).verify()
    except MissingVectorsError:
        log.warning("The vectors of snapshot %s are damaged and will be made again", snapshot.id)
        return False
    return True


def _write(writer: ColumnWriter, snapshot: Snapshot, encoder: Encoder, home: Path, report: Report) -> LayerFacts:
    names = names_in_use(snapshot)
    ids = np.array(sorted(names), np.int64)
    vectors = encode_names([names[i] for i in ids.tolist()], encoder, home, lambda done: report(done * NAMES_SHARE))
    writer.append("concepts.ids", ids)
    writer.append("concepts.vectors", vectors)

    space = PatientSpace(snapshot, lambda wanted: rows_of(ids, vectors, wanted))
    for dimension, table in space.tables.items():
        columns = space.projections[dimension]._asdict() if dimension in space.projections else {"table": table}
        for field, values in columns.items():
            writer.append(f"{dimension}.{field}", values)
    _write_patients(writer, space, snapshot.size, lambda done: report(NAMES_SHARE + done * (1 - NAMES_SHARE)))
    return _facts(snapshot, encoder.card, ids)


def _facts(snapshot: Snapshot, model: ModelCard, named: Ints) -> LayerFacts:
    nameless: set[int] = set()
    recorded = {}
    for dimension, sets in snapshot.concept_sets.items():
        is_nameless, is_recorded = find(named, sets.concept_ids) < 0, sets.roll_up.lengths() > 0
        nameless.update(sets.concept_ids[is_nameless & (is_recorded | (sets.holders > 0))].tolist())
        recorded[dimension] = int(np.count_nonzero(is_nameless & is_recorded))
    return LayerFacts(
        snapshot=snapshot.id,
        model=model,
        concepts=len(named),
        nameless_concepts=len(nameless),
        nameless_recorded=recorded,
    )


def names_in_use(snapshot: Snapshot) -> dict[int, str]:
    """A snapshot names only the concepts in use, which for an ontology are all its terms."""
    vocabulary = snapshot.vocabulary
    entries = np.flatnonzero(vocabulary.names.encoded.lengths())
    names = {test.concept_id: test.name for test in snapshot.labs.panel}
    names.update(zip(vocabulary.ids[entries].tolist(), vocabulary.names.take(entries), strict=True))
    # Where a name is lacking, an id may stand in for it, and the digits of an id mean nothing to a model.
    return {concept_id: name for concept_id, name in names.items() if name.strip() not in ("", str(concept_id))}


def _write_patients(writer: ColumnWriter, space: PatientSpace, persons: int, report: Report) -> None:
    index = None
    if persons >= SMALLEST_INDEXED_SOURCE:
        index = IndexBuilder(space.vectors(np.random.default_rng(0).choice(persons, TRAINING_PERSONS, replace=False)))

    def columns_from(start: int) -> tuple[dict[str, NDArray[Any]], Codes | None]:
        rows = np.arange(start, min(start + PERSONS_AT_ONCE, persons))
        vectors = space.vectors(rows)
        codes, scales = as_bytes(vectors)
        lengths = {f"{dimension}.sum_lengths": values for dimension, values in space.sum_lengths(rows).items()}
        return {"patients.codes": codes, "patients.scales": scales, **lengths}, index.encode(vectors) if index else None

    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
        for first in range(0, persons, PERSONS_PER_REPORT):
            last = min(first + PERSONS_PER_REPORT, persons)
            for columns, index_codes in threads.map(columns_from, range(first, last, PERSONS_AT_ONCE)):
                for name, values in columns.items():
                    writer.append(name, values)
                if index and index_codes is not None:
                    index.add(index_codes)
            report(last / persons)
    if index:
        writer.append("patients.index", index.serialised())
