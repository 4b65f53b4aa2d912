"""Reads the vocabulary: the whole hierarchy, and the names of the concepts in use."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from likemine.arrays import Ints, Ragged, find
from likemine.dimensions import CONCEPT_SETS, RollUp
from likemine.snapshot.texts import Texts
from likemine.snapshot.vocabulary import Vocabulary
from likemine_extraction.omop.hierarchy import read_hierarchy
from likemine_extraction.omop.quality import MOST_EXAMPLES, Quality
from likemine_extraction.omop.schema import ANCESTORS, CONCEPT, SET_TABLES
from likemine_extraction.omop.scratch import Scratch
from likemine_extraction.omop.values import ids_of


def read_vocabulary(
    read: Callable[[str], Iterable[pa.RecordBatch]], in_use: Ints, labs: Ints, scratch: Scratch, quality: Quality
) -> tuple[Vocabulary, dict[int, str]]:
    """The vocabulary for the concept ids `in_use`, and apart from it the names of `labs`, of which few will be kept."""
    ids, ancestors, distances = read_hierarchy(read(ANCESTORS), np.union1d(in_use, labs), scratch, quality)
    vocabulary = Vocabulary(ids, Texts.of([]), ancestors, distances, np.zeros(len(ids), np.bool_))
    named = ids[np.unique(ancestors.take(find(ids, in_use)).values)]
    wanted, names = np.union1d(named, labs), dict[int, str]()
    for batch in read(CONCEPT):
        is_ingredient = pc.equal(pc.ascii_lower(batch[2]), "ingredient")
        entries = find(ids, ids_of(batch[0].filter(is_ingredient)))
        vocabulary.is_ingredient[entries[entries >= 0]] = True
        found = batch.filter(find(wanted, ids_of(batch[0])) >= 0)
        names |= {key: name for key, name in zip(found[0].to_pylist(), found[1].to_pylist(), strict=True) if name}

    texts = Texts.of(names.get(concept_id, "") for concept_id in named.tolist()).encoded
    lengths = np.zeros(len(ids), np.int64)
    lengths[find(ids, named)] = texts.lengths()
    lab_names = {concept_id: names[concept_id] for concept_id in labs.tolist() if concept_id in names}
    return replace(vocabulary, names=Texts(Ragged.from_lengths(lengths, texts.values))), lab_names


def judge_coverage(vocabulary: Vocabulary, dimension: str, concept_ids: Ints, quality: Quality) -> None:
    """Report what the vocabulary does not say about one dimension's recorded concepts."""
    entries, rule = find(vocabulary.ids, concept_ids), CONCEPT_SETS[dimension].roll_up
    faults = {"nameless_concept": vocabulary.names.encoded.take(entries).lengths() == 0}
    if rule is RollUp.INGREDIENTS:
        ancestors = vocabulary.ancestors.take(entries)
        faults["no_ingredient"] = ancestors.keep(vocabulary.is_ingredient[ancestors.values]).lengths() == 0
    if rule is not RollUp.NONE:
        alone = (vocabulary.ancestors.locate(entries).lengths() == 1) & ~vocabulary.is_ingredient[entries]
        faults["no_hierarchy"] = alone
        if 2 * np.count_nonzero(alone) > len(entries):
            quality.note(SET_TABLES[dimension], "low_hierarchy_coverage")
    for code, faulty in faults.items():
        quality.note(SET_TABLES[dimension], code, int(faulty.sum()), concept_ids[faulty][:MOST_EXAMPLES])


def keep_vocabulary(scratch: Scratch, vocabulary: Vocabulary) -> None:
    scratch["ids"], scratch["distances"] = vocabulary.ids, vocabulary.distances
    scratch["is_ingredient"] = vocabulary.is_ingredient
    scratch.keep_ragged("names", vocabulary.names.encoded)
    scratch.keep_ragged("ancestors", vocabulary.ancestors)


def kept_vocabulary(scratch: Scratch) -> Vocabulary:
    names, ancestors = Texts(scratch.ragged("names")), scratch.ragged("ancestors")
    return Vocabulary(scratch["ids"], names, ancestors, scratch["distances"], scratch["is_ingredient"])
