"""The scoring rules in the plainest Python, over plain records. It shares no code with the engine."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass, field

SETS = ("conditions", "drugs", "procedures")
KEYS = ("demographics", "conditions", "measurements", "drugs", "procedures", "genomics")


@dataclass
class Record:
    id: int
    age: int | None = None
    gender: int | None = None
    race: int | None = None
    concepts: dict = field(default_factory=lambda: {key: set() for key in SETS})
    labs: dict = field(default_factory=dict)
    genes: dict = field(default_factory=dict)


@dataclass
class Features:
    """Concepts and labs map to the share of members who have them."""

    demographics: dict
    concepts: dict
    z: dict
    lab_shares: dict
    genes: dict


class NaiveSource:
    def __init__(self, records, ancestors, ingredients):
        """`ancestors` maps a concept to the distance of each of its ancestors, itself included."""
        self.records = {record.id: record for record in records}
        self.ancestors = ancestors
        self.ingredients = ingredients
        self.scale = {}
        for test in {test for record in records for test in record.labs}:
            values = [record.labs[test] for record in records if test in record.labs]
            q1, median, q3 = statistics.quantiles(values, method="inclusive") if len(values) > 1 else (0, 0, 0)
            kept = [value for value in values if q3 == q1 or abs(value - median) <= 20 * (q3 - q1)]
            if len(values) >= 10 and statistics.stdev(kept) > 0:
                self.scale[test] = (statistics.fmean(kept), statistics.stdev(kept))
        self.features = {record.id: self.features_of(record) for record in records}
        self.reach = {key: Counter(c for r in records for c in self.closure(r.concepts[key])) for key in SETS}

    def above(self, concept):
        return self.ancestors.get(concept, {concept: 0})

    def closure(self, concepts):
        return {ancestor for concept in concepts for ancestor in self.above(concept)}

    def rolled_up(self, key, concept):
        if key == "conditions":
            return {ancestor for ancestor, distance in self.above(concept).items() if distance <= 3}
        if key == "drugs":
            return self.above(concept).keys() & self.ingredients or {concept}
        return {concept}

    def features_of(self, record):
        parts = {"age": None if record.age is None else record.age // 5, "gender": record.gender, "race": record.race}
        z = {
            test: max(-5, min(5, (value - self.scale[test][0]) / self.scale[test][1]))
            for test, value in record.labs.items()
            if test in self.scale
        }
        return Features(
            {part: value for part, value in parts.items() if value is not None},
            {key: {f: 1 for c in record.concepts[key] for f in self.rolled_up(key, c)} for key in SETS},
            z,
            dict.fromkeys(z, 1),
            record.genes,
        )

    def centroid(self, member_ids, kind):
        members = [self.features[member] for member in member_ids]

        def shares(sets):
            counts = Counter(item for held in sets for item in held)
            return {item: count / len(members) if kind == "mean" else 1 for item, count in counts.items()}

        demographics = {}
        for part in ("age", "gender", "race"):
            if known := sorted(member.demographics[part] for member in members if part in member.demographics):
                demographics[part] = statistics.median_low(known) if part == "age" else statistics.mode(known)
        lab_shares = shares(member.z for member in members)
        return Features(
            demographics,
            {key: shares(member.concepts[key] for member in members) for key in SETS},
            {test: statistics.fmean(m.z[test] for m in members if test in m.z) for test in lab_shares},
            lab_shares,
            {gene: max(m.genes.get(gene, 0) for m in members) for member in members for gene in member.genes},
        )

    def compare(self, key, seed, other, measure):
        """A score and a coverage, or None."""
        if key == "demographics":
            weights = {"age": 0.4, "gender": 0.4, "race": 0.2}
            a, b = seed.demographics, other.demographics
            if not (both := a.keys() & b.keys()):
                return None
            scores = {p: max(0, 1 - abs(a[p] - b[p]) / 4) if p == "age" else float(a[p] == b[p]) for p in both}
            shared = sum(weights[part] for part in both)
            return sum(weights[p] * scores[p] for p in both) / shared, shared / sum(weights[p] for p in a)
        if key == "measurements":
            if not (both := seed.z.keys() & other.z.keys()):
                return None
            distance = math.sqrt(statistics.fmean((seed.z[test] - other.z[test]) ** 2 for test in both))
            return 1 / (1 + distance), sum(seed.lab_shares[test] for test in both) / sum(seed.lab_shares.values())
        if key == "genomics":
            if not seed.genes or not other.genes:
                return None
            tiers = [(seed.genes.get(gene, 0), other.genes.get(gene, 0)) for gene in seed.genes | other.genes]
            return sum(map(min, tiers)) / sum(map(max, tiers)), 1
        a, b = seed.concepts[key], other.concepts[key]
        if not a or not b:
            return None

        def weight(concept):
            return math.log2(len(self.records) / max(self.reach[key][concept], 1)) if measure == "ic_jaccard" else 1

        shared = sum(a[concept] * weight(concept) for concept in b if concept in a)
        union = sum(map(weight, b)) + sum(share * weight(concept) for concept, share in a.items()) - shared
        return (shared / union if shared else 0), 1

    def passes(self, record, filters):
        held = self.closure(set().union(*record.concepts.values()))
        youngest, oldest = filters.get("age_range", (None, None))
        return (
            (youngest is None or (record.age is not None and youngest <= record.age <= oldest))
            and filters.get("gender_concept_id", record.gender) == record.gender
            and held >= set(filters.get("has_concepts", []))
            and held.isdisjoint(filters.get("lacks_concepts", []))
            and all(variant["gene_symbol"] in record.genes for variant in filters.get("has_variants", []))
        )

    def search(self, seed, excluded, weights, measures, filters, rank_by, min_score, limit):
        """The hits, best first, and the number of candidates."""
        weights = dict.fromkeys(KEYS, 1) | weights
        in_source = {key for key in KEYS for f in self.features.values() if self.compare(key, f, f, "jaccard")}
        keys = [key for key in KEYS if weights[key] and key in in_source and self.compare(key, seed, seed, "jaccard")]
        candidates = [r for r in self.records.values() if r.id not in excluded and self.passes(r, filters)]
        hits = []
        for record in candidates:
            compared = {key: self.compare(key, seed, self.features[record.id], measures.get(key)) for key in keys}
            if both := {key: pair for key, pair in compared.items() if pair}:
                total = sum(weights[key] for key in keys)
                hits.append(
                    {
                        "person_id": record.id,
                        "match_score": sum(weights[key] * s * c for key, (s, c) in both.items()) / total,
                        "overall_score": sum(weights[k] * s for k, (s, _) in both.items())
                        / sum(map(weights.get, both)),
                        "coverage": sum(weights[key] * c for key, (_, c) in both.items()) / total,
                        "dimension_scores": {key: both[key][0] if key in both else None for key in KEYS},
                    }
                )
        hits = [hit for hit in hits if round(hit[rank_by], 9) >= min_score]
        hits.sort(key=lambda hit: (-round(hit[rank_by], 9), hit["person_id"]))
        return hits[:limit], len(candidates)
