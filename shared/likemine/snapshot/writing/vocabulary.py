"""Writes the vocabulary."""

import numpy as np

from likemine.snapshot.columns import ColumnWriter
from likemine.snapshot.vocabulary import Vocabulary


def write_vocabulary(writer: ColumnWriter, vocabulary: Vocabulary) -> None:
    writer.append("vocabulary.ids", vocabulary.ids)
    writer.write_texts("vocabulary.names", vocabulary.names)
    writer.write_ragged("vocabulary.ancestors", [vocabulary.ancestors], np.int32)
    writer.append("vocabulary.distances", vocabulary.distances)
    writer.append("vocabulary.is_ingredient", vocabulary.is_ingredient)
    if vocabulary.keys is not None:
        writer.write_texts("vocabulary.keys", vocabulary.keys)
