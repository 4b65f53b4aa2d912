"""Reads the person table."""

import numpy as np
import pyarrow.compute as pc

from likemine.cdm import Batches
from likemine.errors import SourceError
from likemine_extraction.omop.numbering import Directory
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.schema import PERSON
from likemine_extraction.omop.scratch import Scratch
from likemine_extraction.omop.values import ids_of

_FIELDS = ("ids", "birth_years", "genders", "races")


def read_persons(batches: Batches, scratch: Scratch, quality: Quality) -> None:
    parts = [np.empty((len(_FIELDS), 0), np.int64)]
    for batch in batches:
        quality.note(PERSON, "no_person_id", batch[0].null_count)
        parts.append(np.stack([ids_of(column) for column in batch.filter(pc.is_valid(batch[0])).columns]))
    fields = np.concatenate(parts, axis=1)
    parts.clear()
    if not fields.size:
        raise SourceError("The table person has no rows.")

    order = np.argsort(fields[0])
    is_last = np.append(np.diff(fields[0][order]) != 0, True)
    if not is_last.all():
        # Which of a person's rows counts must not depend on the order in which they are stored.
        order = np.lexsort((*fields[1:], np.count_nonzero(fields[1:], axis=0), fields[0]))[is_last]
        quality.count(PERSON, "repeated_person", ~is_last)
    for name, field in zip(_FIELDS, fields, strict=True):
        scratch[name] = field[order]
    scratch["directory"] = Directory.of(scratch["ids"]).starts


def directory_of(persons: Scratch) -> Directory:
    return Directory(persons["ids"], persons["directory"])
