"""Hierarchies of composed concepts, such as "Chronic fibrosis of left kidney".

A concept is a site, a process and a qualifier. Making any one of the three more general gives a parent, so most
concepts have three parents, and related concepts share words.
"""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from likemine.arrays import Bools, Ints
from likemine_extraction.synthetic.words import SITES

Processes = dict[tuple[str, str], dict[str, str]]


@dataclass
class _Tree:
    """One axis. Node 0 is the root; every node has the tags (tissues) of all that lies below it."""

    names: list[str] = field(default_factory=list)
    lineages: list[list[int]] = field(default_factory=list)
    tags: list[set[str]] = field(default_factory=list)

    def add(self, name: str, parent: int | None = None, tags: str = "") -> int:
        node = len(self.names)
        self.names.append(name)
        self.lineages.append([node, *([] if parent is None else self.lineages[parent])])
        self.tags.append(set())
        for ancestor in self.lineages[node]:
            self.tags[ancestor].update(tags.split())
        return node

    def generalisations(self) -> Ints:
        """Row `k` holds each node's ancestor `k` levels up, or -1."""
        depth = max(map(len, self.lineages))
        return np.array([lineage + [-1] * (depth - len(lineage)) for lineage in self.lineages]).T


@dataclass(frozen=True)
class Lattice:
    names: list[str]
    ancestry: Ints
    """Rows of ancestor, descendant and levels between them, self rows included."""
    organs: Ints
    """Each concept's organ, or -1 if it is about a whole system."""
    recordable: Bools


def compose(root: str, groups: Processes) -> Lattice:
    sites = _site_tree()
    processes, qualifiers = _Tree(), _Tree()
    processes.add(root)
    qualifiers.add("{}")
    qualified = [(0, 0)]
    for (group, templates), members in groups.items():
        parent = processes.add(group, 0)
        nodes = [parent, *(processes.add(name, parent, tissues) for name, tissues in members.items())]
        for template in ["{}", *templates.split(", ")]:
            if template not in qualifiers.names:
                qualifiers.add(template, 0)
            qualified += [(node, qualifiers.names.index(template)) for node in nodes]

    takes_qualifier = np.zeros((len(processes.names), len(qualifiers.names)), bool)
    takes_qualifier[tuple(np.transpose(qualified))] = True
    fits_site = np.array([[bool(site & process) for process in processes.tags] for site in sites.tags])
    exists = fits_site[:, :, None] & takes_qualifier
    site, process, qualifier = np.nonzero(exists)

    # The extra last cell of each axis is what -1, "no such ancestor", lands on.
    concept_at = np.full(np.add(exists.shape, 1), -1)
    concept_at[site, process, qualifier] = np.arange(len(site))
    ancestry = []
    for (up_a, a), (up_b, b), (up_c, c) in product(
        *(enumerate(tree.generalisations()) for tree in (sites, processes, qualifiers))
    ):
        ancestors = concept_at[a[site], b[process], c[qualifier]]
        found = np.flatnonzero(ancestors >= 0)
        ancestry.append(np.column_stack([ancestors[found], found, np.full(len(found), up_a + up_b + up_c)]))

    names = [
        qualifiers.names[q].format(processes.names[p] + (f" of {sites.names[s]}" if s else "")).capitalize()
        for s, p, q in zip(site.tolist(), process.tolist(), qualifier.tolist(), strict=True)
    ]
    organs = np.array([lineage[-3] if len(lineage) > 2 else -1 for lineage in sites.lineages])[site]
    return Lattice(names, np.concatenate(ancestry), organs, (organs >= 0) & (process > 0))


def _site_tree() -> _Tree:
    sites = _Tree()
    body = sites.add("body")
    for system_name, organs in SITES.items():
        system = sites.add(system_name, body)
        for (organ_name, tissue), parts in organs.items():
            organ = sites.add(organ_name, system)
            for part in parts.split(", "):
                sites.add(part, organ, tissue)
    return sites
