"""Protein changes, which laboratories write in several ways."""

import re

_LETTERS = {
    "ALA": "A", "ARG": "R", "ASN": "N", "ASP": "D", "CYS": "C", "GLN": "Q", "GLU": "E", "GLY": "G", "HIS": "H",
    "ILE": "I", "LEU": "L", "LYS": "K", "MET": "M", "PHE": "F", "PRO": "P", "SEC": "U", "SER": "S", "TER": "*",
    "THR": "T", "TRP": "W", "TYR": "Y", "VAL": "V",
}  # fmt: skip
_DECORATION = re.compile(r"^(.*:)?\s*P\.|[()\s]")
_AMINO_ACID = re.compile("|".join(_LETTERS))


def same_change(one: str, other: str) -> bool:
    """
    >>> same_change("NP_004324.2:p.(Val600Glu)", "V600E"), same_change("p.V600E", "p.V600K")
    (True, False)
    """
    return _short_form(one) == _short_form(other)


def _short_form(change: str) -> str:
    return _AMINO_ACID.sub(lambda name: _LETTERS[name[0]], _DECORATION.sub("", change.upper()))
