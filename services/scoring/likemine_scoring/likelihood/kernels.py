"""The loops of the likelihood measure. `places` gives each row's column in the result, or -1 if it is not asked for."""

import numpy as np

from likemine.arrays import Floats, Ints, Ragged
from likemine.compiled import kernel
from likemine_scoring.likelihood.model import NOISE, Sparse

MOST_CASES = 0.6


@kernel
def likelihood_ratios(
    terms: Ints, places: Ints, width: int, told_as: Sparse, reports: Sparse, exact: Floats, stray: Floats
) -> Floats:
    """[term, place]: how many times likelier a report of the term is with the disease than without."""
    ratios = np.full((len(terms), width), NOISE)
    for line, term in enumerate(terms):
        ratio = ratios[line]
        for ancestor in told_as.columns[told_as.offsets[term] : told_as.offsets[term + 1]]:
            factor = stray[ancestor] + exact[term] * (ancestor == term)
            if factor > 0:
                for cell in range(reports.offsets[ancestor], reports.offsets[ancestor + 1]):
                    place = places[reports.columns[cell]]
                    if place >= 0:
                        ratio[place] += factor * reports.values[cell]
    return ratios


@kernel
def expected_frequencies(
    terms: Ints, places: Ints, width: int, below: Ragged, frequencies: Sparse
) -> tuple[Floats, Ints]:
    """[term, place]: the share of the disease's cases that have the term, and which of its terms says so, or -1.

    A narrower term counts only if most cases have it: that one kind of seizure is rare says little about the others.
    """
    shares = np.zeros((len(terms), width))
    sources = np.full((len(terms), width), -1, np.int32)
    for line, term in enumerate(terms):
        for narrower in below.values[below.offsets[term] : below.offsets[term + 1]]:
            for cell in range(frequencies.offsets[narrower], frequencies.offsets[narrower + 1]):
                place, share = places[frequencies.columns[cell]], frequencies.values[cell]
                if place >= 0 and (narrower == term or share > MOST_CASES) and share >= shares[line, place]:
                    shares[line, place], sources[line, place] = share, narrower
    return shares, sources


@kernel
def chief_causes(terms: Ints, rows: Ints, told_as: Sparse, weights: Sparse, exact: Floats, stray: Floats) -> Ints:
    """[term, row]: the disease's term that adds most to the ratio, and the ancestor through which it does, or -1."""
    causes = np.full((len(terms), len(rows), 2), -1, np.int32)
    factors = np.zeros(len(exact))
    for line, term in enumerate(terms):
        ancestors = told_as.columns[told_as.offsets[term] : told_as.offsets[term + 1]]
        factors[ancestors] = stray[ancestors]
        factors[term] += exact[term]
        for place, row in enumerate(rows):
            most = 0.0
            for cell in range(weights.offsets[row], weights.offsets[row + 1]):
                own, added, link = weights.columns[cell], 0.0, -1
                for step in range(told_as.offsets[own], told_as.offsets[own + 1]):
                    ancestor = told_as.columns[step]
                    added += factors[ancestor] * told_as.values[step] * weights.values[cell]
                    if factors[ancestor] > 0 and (link < 0 or factors[ancestor] > factors[link]):
                        link = ancestor
                if added > most:
                    most, causes[line, place, 0], causes[line, place, 1] = added, own, link
        factors[ancestors] = 0
    return causes


def compile_kernels() -> None:
    """Run each on a catalogue of one disease with one term, so that the first search does not wait for them."""
    wide, narrow, one = np.zeros(1, np.int64), np.zeros(1, np.int32), np.ones(1)
    matrix = Sparse(np.arange(2), narrow, one)
    likelihood_ratios(wide, narrow, 1, matrix, matrix, one, one)
    expected_frequencies(wide, narrow, 1, Ragged.of([[0]]), matrix)
    chief_causes(wide, wide, matrix, matrix, one, one)
