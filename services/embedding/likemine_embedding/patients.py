"""The vectors of a snapshot's persons."""

from collections.abc import Callable

import numpy as np

from likemine.arrays import Floats, Ints, Ragged
from likemine.dimensions import CONCEPT_SETS, RollUp
from likemine.snapshot import Snapshot
from likemine.unions import unions
from likemine.vectors.space import SLICE_WIDTHS, DemographicFeatures, Features, Projection, join, lab_sums, slices_of
from likemine_embedding.tables import demographics_table, fit_projection, genomics_table


class PatientSpace:
    """Tables and projections fitted on one snapshot. `of_concepts` gives the model's vectors for concept ids."""

    def __init__(self, snapshot: Snapshot, of_concepts: Callable[[Ints], Floats]) -> None:
        self._snapshot = snapshot
        self.tables: dict[str, Floats] = {}
        self.projections: dict[str, Projection] = {}
        self._model_vectors: dict[str, Floats] = {}
        if snapshot.has("demographics"):
            self._demographics = DemographicFeatures.of(snapshot.demographics)
            self.tables["demographics"] = demographics_table(self._demographics)
        if snapshot.has("genomics"):
            self.tables["genomics"] = genomics_table(len(snapshot.genomics.symbols))
        for dimension, sets in snapshot.concept_sets.items():
            self._model_vectors[dimension] = vectors = of_concepts(sets.concept_ids)
            held = self._concepts(dimension, Ragged.of([np.flatnonzero(sets.roll_up.lengths())])).values
            self.projections[dimension] = fit_projection(vectors[held], SLICE_WIDTHS[dimension])
            self.tables[dimension] = self.projections[dimension].apply(vectors)

    def vectors(self, rows: Ints) -> Floats:
        sums = {dimension: self._features(dimension, rows).sums(table) for dimension, table in self.tables.items()}
        if self._snapshot.has("measurements"):
            sums["measurements"] = self._lab_sums(rows)
        return join(slices_of(self._snapshot.summary.kind), sums, len(rows))

    def sum_lengths(self, rows: Ints) -> dict[str, Floats]:
        """What `mean_vector` divides by: the length of the sum of a person's recorded concepts, before projection."""
        lengths = {}
        for dimension, sets in self._snapshot.concept_sets.items():
            sums = Features.equal(sets.recorded.take(rows)).sums(self._model_vectors[dimension])
            lengths[dimension] = np.sqrt(np.vecdot(sums, sums))
        return lengths

    def _lab_sums(self, rows: Ints) -> Floats:
        labs = self._snapshot.labs
        offsets, positions = labs.slots.locate(rows)
        slots = labs.slots.values[positions]
        return lab_sums(Ragged(offsets, slots), labs.scale.z_scores(slots, labs.values[positions]))

    def _features(self, dimension: str, rows: Ints) -> Features:
        snapshot = self._snapshot
        match dimension:
            case "demographics":
                group, *parts = snapshot.demographics
                return self._demographics(*(part[group[rows]] for part in parts))
            case "genomics":
                return Features.equal(snapshot.genomics.recorded.take(rows))
        return Features.equal(self._concepts(dimension, snapshot.concept_sets[dimension].recorded.take(rows)))

    def _concepts(self, dimension: str, recorded: Ragged) -> Ragged:
        """Drugs count by ingredient. Other concepts count as recorded: the model knows what is related."""
        if CONCEPT_SETS[dimension].roll_up is RollUp.INGREDIENTS:
            return unions(recorded, self._snapshot.concept_sets[dimension].roll_up)
        return recorded
