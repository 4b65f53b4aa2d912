"""Best-match scores of one seed against the rows of a concept dimension."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from likemine.api.results import TermMatch
from likemine.arrays import Bools, Floats, Ints, Ragged
from likemine_scoring.comparer import Compared, Comparer, MeasureInput
from likemine_scoring.ontology.aggregates import Sides, average
from likemine_scoring.ontology.explanation import explain
from likemine_scoring.ontology.maxima import LINE_BYTES, Cell, Lanes, add_maxima, lanes_of, largest
from likemine_scoring.ontology.similarity import TermSimilarity

MOST_KEPT_PAIRS = 1 << 24  # A large cohort's table is made piece by piece, and again for each call.
_ROUNDING = 1e-6


class _Block:
    """Some seed terms against some terms. Each seed term's scores are multiplied by its share."""

    def __init__(self, similarities: Floats, shares: Floats) -> None:
        self._shares = shares.astype(np.float32)[:, np.newaxis]
        self._table = similarities if (shares == 1).all() else similarities * self._shares
        self.best: Floats = self._table.max(axis=0)
        self._lanes: dict[tuple[Cell, bool], list[Lanes]] = {}

    def lanes(self, cell: Cell, counting: bool) -> list[Lanes]:
        """The scores, never too low, or else the shares of the seed terms that match at all, never too high."""
        if (cell, counting) not in self._lanes:
            table = (self._table > 0) * self._shares if counting else self._table
            self._lanes[cell, counting] = lanes_of(table, cell, round_up=not counting)
        return self._lanes[cell, counting]


class BestMatchComparer(Comparer):
    """Any similarity of two terms, summed up over each term's best match among the other side's recorded terms."""

    def __init__(self, given: MeasureInput, similarity: TermSimilarity) -> None:
        seed = given.seed
        seed_ids = np.concatenate([given.snapshot.vocabulary.ids[seed.entries], seed.unknown_ids])
        shares = np.concatenate([seed.entry_shares, np.ones(len(seed.unknown_ids))])
        # Terms of a like share sit together, so that each block's fixed point fits its scores.
        order = np.argsort(-shares, kind="stable")
        self._seed_ids, self._shares = seed_ids[order], shares[order]
        self._given, self._sets, self._similarity = given, given.sets, similarity
        self._is_kept = len(seed_ids) * len(given.sets.concept_ids) <= MOST_KEPT_PAIRS

    def present(self) -> Bools:
        return self._sets.sizes > 0

    def score(self, rows: Ints) -> Compared:
        scores = np.full(len(rows), np.nan)
        present = self._sets.sizes[rows] > 0
        if present.any():
            scores[present] = self._exact(rows[present])
        return Compared(scores)

    def add_ceiling(self, total: Floats, weight: float, covered: bool) -> None:
        blocks = self._kept_blocks if self._is_kept else self._blocks(self._sets.concept_ids)
        total += weight * (self._combine(blocks, self._sets.recorded, np.arange(len(total)), np.uint8) + _ROUNDING)

    def best_matches(self, rows: Ints) -> list[list[TermMatch]]:
        given = self._given
        return explain(given.snapshot, given.dimension, self._seed_ids, self._shares, self._similarity, rows)

    def _exact(self, rows: Ints) -> Floats:
        if self._is_kept:
            return self._combine(self._kept_blocks, self._sets.recorded, rows, np.uint32)
        recorded = self._sets.recorded.take(rows)
        terms, renumbered = np.unique(recorded.values, return_inverse=True)
        own = Ragged(recorded.offsets, renumbered.astype(np.int32))
        return self._combine(self._blocks(self._sets.concept_ids[terms]), own, np.arange(len(rows)), np.uint32)

    @cached_property
    def _kept_blocks(self) -> list[_Block]:
        return list(self._blocks(self._sets.concept_ids))

    def _blocks(self, target_ids: Ints) -> Iterator[_Block]:
        for start in range(0, len(self._seed_ids), LINE_BYTES):
            part = slice(start, start + LINE_BYTES)
            yield _Block(self._similarity.table(self._seed_ids[part], target_ids, np.float32), self._shares[part])

    def _combine(self, blocks: Iterable[_Block], recorded: Ragged, rows: Ints, cell: Cell) -> Floats:
        aggregate = self._given.aggregate
        totals = Sides(np.zeros(len(rows)), np.empty(len(rows)))
        if aggregate == "oak":
            counts = Sides(np.zeros(len(rows)), np.empty(len(rows)))
        else:
            counts = Sides(
                self._shares.sum(keepdims=True),
                (recorded.offsets[rows + 1] - recorded.offsets[rows]).astype(np.float64),
            )
        best: Floats = np.zeros(1, np.float32)
        for block in blocks:
            # Each pass also sums `best` over the candidate's terms, and by the last one `best` is complete.
            best = np.maximum(best, block.best)
            for lanes in block.lanes(cell, counting=False) if aggregate != "max" else []:
                add_maxima(lanes, best, recorded, rows, *totals)
            for lanes in block.lanes(cell, counting=True) if aggregate == "oak" else []:
                add_maxima(lanes, (best > 0).astype(np.float32), recorded, rows, *counts)
        raw = largest(best, recorded, rows) if aggregate == "max" else average(aggregate, totals, counts)
        return (raw / self._similarity.ceiling).clip(max=1)
