"""Best-match scores of one seed against the rows of a concept dimension."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from likemine.api.results import TermMatch
from likemine.arrays import Bools, Floats, Ints, Ragged
from likemine.compiled import LINE_BYTES
from likemine_scoring.comparer import AddCeiling, Compared, Comparer, MeasureInput
from likemine_scoring.ontology.explanation import explain
from likemine_scoring.ontology.maxima import Cell, Fixed, add_matches, in_lanes, in_one_lane, largest
from likemine_scoring.ontology.similarity import TermSimilarity

MOST_KEPT_PAIRS = 1 << 24  # A large cohort's table is made piece by piece, and again for each call.


class _Block:
    """Some seed terms against some terms. Each seed term's scores are multiplied by its share."""

    def __init__(self, similarities: Floats, shares: Floats, ceiling: float, best_before: Floats) -> None:
        self._shares, self._ceiling = shares.astype(np.float32)[:, np.newaxis], ceiling
        self._table = similarities if (shares == 1).all() else similarities * self._shares
        self.best: Floats = np.maximum(best_before, self._table.max(axis=0))  # For each term, up to this block.
        self._fixed: dict[tuple[Cell, bool], tuple[list[Fixed], Fixed]] = {}

    def fixed(self, cell: Cell, counting: bool) -> tuple[list[Fixed], Fixed]:
        """The table and `best` in 0–1, never too low; or else what counts as a match in each, never too high."""
        if (cell, counting) not in self._fixed:
            table, best, top = self._table, self.best, self._ceiling
            if counting:
                table, best, top = (table > 0) * self._shares, (best > 0).astype(np.float32), 1.0
            lanes = in_lanes(table, top * float(self._shares.max()), cell, round_up=not counting)
            by_term = in_one_lane(best, top, cell, round_up=not counting)
            self._fixed[cell, counting] = [part.times(1 / top) for part in lanes], by_term.times(1 / top)
        return self._fixed[cell, counting]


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
        self._starts = range(0, len(seed_ids), LINE_BYTES)
        self._is_kept = len(seed_ids) * len(given.sets.concept_ids) <= MOST_KEPT_PAIRS

    def present(self, span: slice) -> Bools:
        return self._sets.sizes[span] > 0

    def score(self, rows: Ints) -> Compared:
        scores, present = np.zeros(len(rows)), self._sets.sizes[rows] > 0
        if self._is_kept:
            self._add(iter(self._kept_blocks), self._sets.recorded, rows.astype(np.int64), np.uint32, 1, scores)
        elif present.any():
            recorded = self._sets.recorded.take(rows)
            terms, renumbered = np.unique(recorded.values, return_inverse=True)
            own = Ragged(recorded.offsets, renumbered.astype(np.int32))
            self._add(self._blocks(self._sets.concept_ids[terms]), own, None, np.uint32, 1, scores)
        return Compared(np.where(present, np.minimum(scores, 1), np.nan))

    def ceiling(self, weight: float, covered: bool) -> AddCeiling:
        kept, (offsets, terms) = self._kept_blocks if self._is_kept else None, self._sets.recorded

        def add(total: Floats, span: slice) -> None:
            blocks = self._blocks(self._sets.concept_ids) if kept is None else iter(kept)
            self._add(blocks, Ragged(offsets[span.start : span.stop + 1], terms), None, np.uint8, weight, total)

        return add

    def best_matches(self, rows: Ints) -> list[list[TermMatch]]:
        given = self._given
        return explain(given.snapshot, given.dimension, self._seed_ids, self._shares, self._similarity, rows)

    @cached_property
    def _kept_blocks(self) -> list[_Block]:
        return list(self._blocks(self._sets.concept_ids))

    def _blocks(self, target_ids: Ints) -> Iterator[_Block]:
        best: Floats = np.zeros(len(target_ids), np.float32)
        for start in self._starts:
            part = slice(start, start + LINE_BYTES)
            table = self._similarity.table(self._seed_ids[part], target_ids, np.float32)
            yield (block := _Block(table, self._shares[part], self._similarity.ceiling, best))
            best = block.best

    def _add(
        self, blocks: Iterator[_Block], recorded: Ragged, rows: Ints | None, cell: Cell, weight: float, total: Floats
    ) -> None:
        """Add `weight` times the score of each of `rows`, or of every row, to `total`."""
        aggregate, per_share = self._given.aggregate, weight / float(self._shares.sum())
        sums, counts = np.zeros((2, len(total) if aggregate == "oak" else 0))

        def scan(fixed: tuple[list[Fixed], Fixed], forward: float, backward: float, into: Floats) -> None:
            for lanes in fixed[0]:
                by_term = fixed[1].times(backward if lanes is fixed[0][-1] else 0)
                add_matches(lanes.times(forward), by_term, aggregate == "bma", recorded, rows, into)

        for start, block in zip(self._starts, blocks, strict=True):
            # Only the last block knows the best match of a candidate's term among all the seed's.
            is_last = start == self._starts[-1]
            if aggregate == "bma":
                scan(block.fixed(cell, counting=False), per_share / 2, is_last * weight / 2, total)
            elif aggregate == "one_sided":
                scan(block.fixed(cell, counting=False), per_share, 0, total)
            elif aggregate == "oak":
                scan(block.fixed(cell, counting=False), 1, is_last, sums)
                scan(block.fixed(cell, counting=True), 1, is_last, counts)
            elif is_last:
                chosen = np.arange(len(total)) if rows is None else rows
                total += weight / self._similarity.ceiling * largest(block.best, recorded, chosen)
        if aggregate == "oak":
            total += weight * np.minimum(sums / np.maximum(counts, 1e-30), 1)
