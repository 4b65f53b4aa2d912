"""Protein changes, which laboratories write in several ways."""

import re
from functools import lru_cache

from likemine.snapshot import Snapshot

_LETTERS = {
    "ALA": "A", "ARG": "R", "ASN": "N", "ASP": "D", "CYS": "C", "GLN": "Q", "GLU": "E", "GLY": "G", "HIS": "H",
    "ILE": "I", "LEU": "L", "LYS": "K", "MET": "M", "PHE": "F", "PRO": "P", "SEC": "U", "SER": "S", "TER": "*",
    "THR": "T", "TRP": "W", "TYR": "Y", "VAL": "V",
}  # fmt: skip
REMEMBERED_GENES = 64
_DECORATION = re.compile(r"^(.*:)?\s*P\.|[()\s]")
_AMINO_ACID = re.compile("|".join(_LETTERS))


def short_form(change: str) -> str:
    """
    >>> short_form("NP_004324.2:p.(Val600Glu)"), short_form("p.v600e")
    ('V600E', 'V600E')
    """
    return _AMINO_ACID.sub(lambda name: _LETTERS[name[0]], _DECORATION.sub("", change.upper()))


@lru_cache(REMEMBERED_GENES)
def changes_in(snapshot: Snapshot, symbol: str) -> dict[str, list[int]]:
    """For each short form, its spellings' positions among the snapshot's `change_names`."""
    names, positions = snapshot.genomics.change_names, dict[str, list[int]]()
    own = names.starting(f"{symbol} ")
    for position, name in zip(own, names.take(own), strict=True):
        positions.setdefault(short_form(name[len(symbol) :]), []).append(position)
    return positions
