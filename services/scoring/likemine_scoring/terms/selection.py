"""Lists of terms as OAK's command line writes them: ids, labels and a few selectors."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from likemine.errors import InvalidRequestError, TooLargeError
from likemine.ontology.model import ANY
from likemine.ontology.spelling import Resolved
from likemine_scoring.terms.lexicons import Lexicon

MAX_SELECTORS = 20  # Each one reads every term.
_RELATIVES = re.compile(r"\.(desc|anc)[a-z]*(?://p(?:redicates)?=(.+))?")


def select_terms(lexicon: Lexicon, words: list[str]) -> Resolved:
    """The distinct terms, in the order given. It is an error if there are none."""
    if sum(word.startswith((".", "i^", "l~")) for word in words) > MAX_SELECTORS:
        raise TooLargeError(f"A list of terms may hold {MAX_SELECTORS} selectors.")
    return Resolved.joined(_parts(lexicon, iter(words))).required()


def _parts(lexicon: Lexicon, words: Iterator[str]) -> Iterator[Resolved]:
    every = range(lexicon.size)
    for word in words:
        if word == ".all":
            yield _selected(word, every)
        elif word.startswith("i^"):
            yield _selected(word, (term for term in every if lexicon.id_of(term).startswith(word[2:])))
        elif word.startswith("l~"):
            text = word[2:].casefold()
            yield _selected(word, (term for term in every if text in lexicon.label_of(term).casefold()))
        elif relatives := _RELATIVES.fullmatch(word):
            origins, notes = Resolved.joined(map(lexicon.resolve_one, islice(words, 1)))
            ancestors = lexicon.ancestors((relatives[2] or ANY).split(","))
            if relatives[1] == "anc":
                yield Resolved(ancestors.take(origins).values.tolist(), notes)
            else:
                yield Resolved(ancestors.owners()[np.isin(ancestors.values, origins)].tolist(), notes)
        elif word.startswith("."):
            raise InvalidRequestError(f"{word} is not a selector. There are .all, .desc, .anc, i^PREFIX and l~TEXT.")
        else:
            yield lexicon.resolve_one(word)


def _selected(selector: str, terms: Iterable[int]) -> Resolved:
    chosen = list(terms)
    return Resolved(chosen, [] if chosen else [f"{selector} selects no term."])
