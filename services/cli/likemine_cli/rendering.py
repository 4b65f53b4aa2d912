"""Searches and comparisons as people read them."""

from collections.abc import Iterable, Sequence

from likemine.api.results import ComparedPerson, Comparison, Feature, Hit, Outline, SearchResponse, TermMatch
from likemine.dimensions import AGE_BUCKET_YEARS, GENDERS, MEASUREMENTS
from likemine_cli.output import print_table, say, warn

HEADINGS = {
    "demographics": "Demog",
    "conditions": "Cond",
    "measurements": "Labs",
    "procedures": "Proc",
    "genomics": "Genes",
    "phenotypes": "Pheno",
}
EXPLAINED_HITS = 3
NAMED_FEATURES = 4
COMPARED_FEATURES = 8


def show_search(response: SearchResponse) -> None:
    hits, facts = response.similar_patients, response.metadata
    warn(facts.warnings)
    say(f"Similar to {_seed(response)}, among {facts.candidates:,} candidates, in {response.mode} mode\n")
    if not hits:
        say("Nobody matches.")
        return
    keys = [key for key in facts.weights if any(hit.dimension_scores[key] is not None for hit in hits)]
    print_table(
        ["#", "Id", "Score", "Cover", *(HEADINGS.get(key, key.title()) for key in keys)],
        ([hit.rank, _name(hit), hit.match_score, hit.coverage, *map(hit.dimension_scores.get, keys)] for hit in hits),
    )
    for hit in hits[:EXPLAINED_HITS]:
        say(f"\n#{hit.rank} {_name(hit)}{_outline(hit)} shares")
        for key, features in hit.shared_features.items():
            if matches := list(filter(_is_met, hit.best_matches.get(key, []))):
                say(f"  {key}: {'; '.join(map(_matched, matches[:NAMED_FEATURES]))}")
            elif features and key != MEASUREMENTS.key:
                say(f"  {key}: {_listed(features, NAMED_FEATURES, counted=False)}")
    if typical := facts.typical:
        verdict = f"Above {typical.unusual_above:.3f} is unusual." if typical.stands_out else "Nobody stands out."
        say(f"\nA typical candidate scores {typical.median:.3f}. {verdict}")
    say(f"Job {response.job_id}")


def show_comparison(comparison: Comparison) -> None:
    warn(comparison.warnings)
    for side, person in (("A", comparison.person_a), ("B", comparison.person_b)):
        say(f"{side} is {_name(person)}{_outline(person)}")
    say(f"Score {comparison.match_score:.3f}; {comparison.overall_score:.3f} on coverage {comparison.coverage:.3f}\n")
    weights = comparison.weights
    print_table(["Dimension", "Weight", "Score"], ([k, weights[k], s] for k, s in comparison.dimension_scores.items()))
    for key, sets in comparison.concepts.items():
        say(f"\n{key.title()}")
        for title, features in (("Both", sets.shared), ("Only A", sets.only_a), ("Only B", sets.only_b)):
            say(f"  {title}: {_listed(features, COMPARED_FEATURES) or 'none'}")
    for key, matches in comparison.best_matches.items():
        _section(f"Best matches in {key}", ["Term", "Match", "Common ancestor", "Score"], map(_match, matches))
    labs = ([lab.name, lab.unit, lab.value_a, lab.value_b, lab.z_a, lab.z_b] for lab in comparison.labs)
    _section("Labs", ["Test", "Unit", "A", "B", "z of A", "z of B"], labs)
    genes = (
        [g.gene_symbol, g.tier_a, g.tier_b, " ".join(g.changes_a), " ".join(g.changes_b)] for g in comparison.genes
    )
    _section("Genes", ["Gene", "Tier in A", "Tier in B", "Changes in A", "Changes in B"], genes)


def _section(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if body := list(rows):
        print_table(headings, body, f"\n{title}")


def _match(match: TermMatch) -> list[object]:
    term = f"{'A' if match.side == 'seed' else 'B'}: {'no ' * match.excluded}{match.term.name}"
    return [term, match.match and match.match.name, match.ancestor and match.ancestor.name, match.score]


def _is_met(match: TermMatch) -> bool:
    return match.side == "seed" and (match.score > 0 or (not match.excluded and match.term == match.match))


def _matched(match: TermMatch) -> str:
    related = f" ~ {match.match.name}" if match.match and match.match != match.term else ""
    return f"{'no ' * match.excluded}{match.term.name}{related} ({match.score:.2f})"


def _seed(response: SearchResponse) -> str:
    seed = response.seed
    if seed.kind == "cohort":
        return f"cohort {seed.cohort_definition_id} ({seed.members:,} members)"
    name = "the profile" if seed.kind == "profile" else seed.label or f"person {seed.person_id}"
    return name + _outline(seed)


def _name(person: Hit | ComparedPerson) -> str:
    return f"{person.person_id} {person.label}" if person.label else person.person_id


def _outline(outline: Outline) -> str:
    parts = [GENDERS[outline.gender_concept_id].lower()] if outline.gender_concept_id in GENDERS else []
    if outline.age_bucket is not None:
        youngest = outline.age_bucket * AGE_BUCKET_YEARS
        parts.append(f"{youngest}–{youngest + AGE_BUCKET_YEARS - 1}")
    return f" ({', '.join(parts)})" if parts else ""


def _listed(features: list[Feature], most: int, counted: bool = True) -> str:
    more = f"; and {len(features) - most} more" if counted and len(features) > most else ""
    return "; ".join(feature.name for feature in features[:most]) + more
