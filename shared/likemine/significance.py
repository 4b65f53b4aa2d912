"""Tiers of clinical significance for genomic variants."""

import re

PATHOGENIC, LIKELY_PATHOGENIC, UNCERTAIN, BENIGN = 3, 2, 1, 0

_LABELS = {
    PATHOGENIC: ["pathogenic", "oncogenic"],
    LIKELY_PATHOGENIC: [
        "likely pathogenic",
        "likely oncogenic",
        "pathogenic/likely pathogenic",
        "oncogenic/likely oncogenic",
    ],
    UNCERTAIN: [
        "uncertain significance",
        "variant of uncertain significance",
        "vus",
        "conflicting",
        "conflicting interpretations of pathogenicity",
        "conflicting classifications of pathogenicity",
        "conflicting classifications of oncogenicity",
    ],
    BENIGN: ["benign", "likely benign", "benign/likely benign"],
}

LABEL_OF_TIER = {tier: labels[0] for tier, labels in _LABELS.items()}


def _squeeze(label: str) -> str:
    return re.sub(r"[\s_]", "", label).casefold()


_TIERS = {_squeeze(label): tier for tier, labels in _LABELS.items() for label in labels}


def tier_of(label: str) -> int | None:
    """The tier of a ClinVar label, or None if it has none. Benign variants (0) are not features.

    >>> tier_of("Likely_pathogenic"), tier_of("drug response")
    (2, None)
    """
    return _TIERS.get(_squeeze(label))
