"""Adds a layer of vectors to a snapshot."""

import logging
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import faiss
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from likemine.arrays import Floats, Ints, Ragged, find
from likemine.snapshot import Snapshot
from likemine.snapshot.columns import ColumnWriter
from likemine.vectors.geometry import rows_of
from likemine.vectors.layer import LayerFacts, VectorLayer, layer_name, open_layer
from likemine.vectors.model import MissingVectorsError, ModelCard
from likemine.vectors.space import WIDTH, Features
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.names import Report, encode_names, ignore
from likemine_embedding.patients import PatientSpace

log = logging.getLogger(__name__)

SMALLEST_INDEXED_SOURCE = 10_000
INDEX = "PQ128x4fs"  # Four bits for every four values, scanned with SIMD lookups.
TRAINING_PERSONS, TRAINING_ROUNDS = 4096, 10
PERSONS_AT_ONCE = 2048  # Their vectors stay in the CPU's cache from summing to indexing.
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
    _write_patients(writer, space.vectors, snapshot.size, lambda done: report(NAMES_SHARE + done * (1 - NAMES_SHARE)))

    for dimension, sets in snapshot.concept_sets.items():
        for lengths in _sum_lengths(sets.recorded, rows_of(ids, vectors, sets.concept_ids)):
            writer.append(f"{dimension}.sum_lengths", lengths)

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


def _write_patients(writer: ColumnWriter, vectors_of: Callable[[Ints], Floats], persons: int, report: Report) -> None:
    index = None
    if persons >= SMALLEST_INDEXED_SOURCE:
        index = faiss.index_factory(WIDTH, INDEX, faiss.METRIC_INNER_PRODUCT)
        index.pq.cp.niter = TRAINING_ROUNDS
        index.train(vectors_of(np.random.default_rng(0).choice(persons, TRAINING_PERSONS, replace=False)))
    for start in range(0, persons, PERSONS_AT_ONCE):
        vectors = vectors_of(np.arange(start, min(start + PERSONS_AT_ONCE, persons)))
        codes, scales = _as_bytes(vectors)
        writer.append("patients.codes", codes)
        writer.append("patients.scales", scales)
        if index is not None:
            index.add(vectors)
        report((start + len(vectors)) / persons)
    if index is not None:
        writer.append("patients.index", faiss.serialize_index(index))


def _sum_lengths(sets: Ragged, table: Floats) -> Iterator[Floats]:
    for start in range(0, sets.size, PERSONS_AT_ONCE):
        sums = Features.equal(sets.between(start, min(start + PERSONS_AT_ONCE, sets.size))).sums(table)
        yield np.sqrt(np.vecdot(sums, sums))


def _as_bytes(vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers up to ±127, and the factor that gives each row its length again."""
    largest = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))[:, np.newaxis]
    steps = np.rint(vectors * (127 / np.where(largest > 0, largest, 1)))
    return steps.astype(np.int8), np.sqrt(np.vecdot(vectors, vectors) / np.vecdot(steps, steps).clip(min=1))
