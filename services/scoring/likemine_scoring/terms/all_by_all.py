"""Every subject against every object, a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from likemine.api.terms import Metric, TermPair
from likemine.arrays import Floats, Ints
from likemine_scoring.ontology.pairs import NO_ANCESTOR, Pairs, TermPairs
from likemine_scoring.terms.space import TermSpace

BLOCK_PAIRS = 1 << 17  # Few enough to stay in the processor's cache.


@dataclass(frozen=True)
class PairBlock:
    """A table of subjects by objects or, after `take`, a list of pairs."""

    subjects: Ints
    objects: Ints
    pairs: Pairs
    text_cosine: Floats | None

    def score(self, metric: Metric) -> Floats:
        match metric:
            case "ancestor_information_content":
                return self.pairs.score("resnik")
            case "jaccard_similarity":
                return self.pairs.score("jaccard")
            case "phenodigm_score":
                return self.pairs.score("phenodigm")
            case "cosine_similarity":
                return self.pairs.cosine() if self.text_cosine is None else self.text_cosine

    def take(self, rows: Ints, columns: Ints) -> "PairBlock":
        cosine = None if self.text_cosine is None else self.text_cosine[rows, columns]
        return PairBlock(self.subjects[rows], self.objects[columns], self.pairs.take(rows, columns), cosine)

    def at_least(self, jaccard: float = 0, information: float = 0) -> "PairBlock":
        kept = np.ones(self.pairs.shared.shape, np.bool_)
        if jaccard:
            kept &= self.pairs.score("jaccard") >= jaccard
        if information:
            kept &= self.pairs.score("resnik") >= information
        return self.take(*np.divmod(np.flatnonzero(kept), len(self.objects)))

    def similarities(self) -> dict[str, Floats]:
        return {
            "ancestor_information_content": self.score("ancestor_information_content"),
            "jaccard_similarity": self.score("jaccard_similarity"),
            "cosine_similarity": self.score("cosine_similarity"),
            "dice_similarity": self.pairs.dice(),
            "phenodigm_score": self.score("phenodigm_score"),
        }

    def records(self, space: TermSpace) -> list[TermPair]:
        lexicon, scores = space.lexicon, {name: values.tolist() for name, values in self.similarities().items()}
        triples = zip(self.subjects.tolist(), self.objects.tolist(), self.pairs.ancestor().tolist(), strict=True)
        return [
            TermPair(
                subject_id=lexicon.id_of(subject),
                subject_label=lexicon.label_of(subject),
                object_id=lexicon.id_of(other),
                object_label=lexicon.label_of(other),
                ancestor_id=None if ancestor == NO_ANCESTOR else lexicon.id_of(ancestor),
                ancestor_label=None if ancestor == NO_ANCESTOR else lexicon.label_of(ancestor),
                object_information_content=space.bits_of(other),
                subject_information_content=space.bits_of(subject),
                **{name: values[index] for name, values in scores.items()},
            )
            for index, (subject, other, ancestor) in enumerate(triples)
        ]


def all_by_all(space: TermSpace, subjects: Ints, objects: Ints) -> Iterator[PairBlock]:
    against_objects = TermPairs(space.ancestors, objects, space.information.take)
    vectors = space.vectors_of and (space.vectors_of(subjects), space.vectors_of(objects))
    step = max(1, BLOCK_PAIRS // len(objects))
    for start in range(0, len(subjects), step):
        part = slice(start, start + step)
        # The vectors are float32, so further digits would be noise.
        cosine = (vectors[0][part] @ vectors[1].T).astype(np.float64).round(6).clip(-1, 1) if vectors else None
        yield PairBlock(subjects[part], objects, against_objects.compare(subjects[part]), cosine)
