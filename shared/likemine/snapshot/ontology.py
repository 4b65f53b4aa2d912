"""What a phenotype source keeps beside its concept sets. An ontology's term numbers are the vocabulary's entries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from likemine.arrays import Ragged
from likemine.ontology.model import Ontology
from likemine.ontology.spelling import TermResolver
from likemine.snapshot.columns import Columns


@dataclass(frozen=True)
class Phenotypes:
    columns: Columns

    @cached_property
    def ontology(self) -> Ontology:
        return Ontology.model_validate_json(self.columns.array("ontology").tobytes())

    @cached_property
    def resolver(self) -> TermResolver:
        return TermResolver(self.ontology)

    @property
    def frequency(self) -> NDArray[np.float32]:
        """Beside the recorded terms: the stated share of cases that have the term, or NaN."""
        return self.columns.array("phenotypes.frequency")

    @property
    def examined(self) -> NDArray[np.int32]:
        """Beside the recorded terms: the number of cases behind `frequency`, or 0 if it is not a count."""
        return self.columns.array("phenotypes.examined")

    @property
    def excluded(self) -> Ragged:
        """For each row, the vocabulary entries stated to be absent, ascending. They are not features."""
        return self.columns.ragged("phenotypes.excluded")

    @property
    def excluded_examined(self) -> NDArray[np.int32]:
        """Beside `excluded.values`: the number of cases found without the term, or 0 if none is stated."""
        return self.columns.array("phenotypes.excluded_examined")
