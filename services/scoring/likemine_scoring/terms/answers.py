"""All-by-all as one body, which unlike a stream has a limit."""

from likemine.api.terms import MAX_COMPARED_PAIRS, MAX_RETURNED_ROWS, TermPairList
from likemine.arrays import Ints
from likemine.errors import TooLargeError
from likemine_scoring.terms.all_by_all import all_by_all
from likemine_scoring.terms.space import TermSpace

_ADVICE = "Give fewer terms, or stream any number with the command line and -O."


def refuse_many_pairs(subjects: Ints, objects: Ints) -> None:
    if len(subjects) * len(objects) > MAX_COMPARED_PAIRS:
        raise TooLargeError(f"One request may compare {MAX_COMPARED_PAIRS:,} pairs. {_ADVICE}")


def refuse_many_rows(count: int) -> None:
    if count > MAX_RETURNED_ROWS:
        raise TooLargeError(f"One answer may hold {MAX_RETURNED_ROWS:,} rows. {_ADVICE}")


def list_pairs(space: TermSpace, subjects: Ints, objects: Ints, jaccard: float, information: float) -> TermPairList:
    """The pairs that reach both thresholds."""
    refuse_many_pairs(subjects, objects)
    kept, count = [], 0
    for block in all_by_all(space, subjects, objects):
        kept.append(block.at_least(jaccard, information))
        refuse_many_rows(count := count + len(kept[-1].subjects))
    return TermPairList(pairs=[pair for block in kept for pair in block.records(space)], warnings=space.warnings)
