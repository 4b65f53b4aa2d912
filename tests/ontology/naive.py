"""Best matching with sets and loops."""

import math


def closure(parents):
    ancestors = {}
    for term in parents:
        seen, waiting = set(), [term]
        while waiting:
            if (reached := waiting.pop()) not in seen:
                seen.add(reached)
                waiting += parents[reached]
        ancestors[term] = seen
    return ancestors


class NaiveMatcher:
    def __init__(self, ancestors, records, persons):
        self.ancestors, self.most_bits = ancestors, math.log2(max(persons, 2))
        reach = {}
        for terms in records.values():
            for ancestor in set().union(*(ancestors[term] for term in terms)):
                reach[ancestor] = reach.get(ancestor, 0) + 1
        self.bits = {term: math.log2(persons / count) for term, count in reach.items()}

    def pair(self, measure, a, b):
        above_a, above_b = self.ancestors.get(a, {a}), self.ancestors.get(b, {b})
        jaccard = len(above_a & above_b) / len(above_a | above_b)
        resnik = max((self.bits[term] for term in above_a & above_b), default=0)
        return {"jaccard_bma": jaccard, "resnik_bma": resnik, "phenodigm_bma": math.sqrt(jaccard * resnik)}[measure]

    def score(self, measure, aggregate, shares, terms):
        """`shares` gives each of the seed's terms its weight."""
        table = {(a, b): share * self.pair(measure, a, b) for a, share in shares.items() for b in terms}
        forward = {a: max(table[a, b] for b in terms) for a in shares}
        backward = [max(table[a, b] for a in shares) for b in terms]
        one_sided = sum(forward.values()) / sum(shares.values())
        matched = sum(shares[a] for a in shares if forward[a]) + sum(score > 0 for score in backward)
        raw = {
            "bma": (one_sided + sum(backward) / len(backward)) / 2,
            "one_sided": one_sided,
            "max": max(backward),
            "oak": (sum(forward.values()) + sum(backward)) / (matched or 1),
        }[aggregate]
        return raw / {"jaccard_bma": 1, "resnik_bma": self.most_bits, "phenodigm_bma": self.most_bits**0.5}[measure]
