import math
import random
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pyarrow.dataset
import pytest

from likemine.api.search import Profile
from likemine.scoring_defaults import Scoring
from likemine_scoring.ontology import best_match, explanation
from likemine_scoring.ranking import rank
from likemine_scoring.scorer import Scorer
from likemine_scoring.seeds.members import seed_of_rows
from likemine_scoring.seeds.profile import seed_of_profile
from tests.ontology.naive import NaiveMatcher, closure
from tests.ontology.small import EYE, MICROCEPHALY, MYOCLONIC, SEIZURE, TONIC, written

MEASURES = ["jaccard_bma", "resnik_bma", "phenodigm_bma"]
AGGREGATES = ["bma", "one_sided", "max", "oak"]


def random_source(seed, folder, build):
    """A hierarchy with several roots and parents, and entities with few or many terms."""
    rng = random.Random(seed)
    terms = [f"T:{number:03}" for number in range(rng.choice([1, 6, 40, 200, 200]))]
    rng.shuffle(terms)
    parents = {term: rng.sample(terms[:at], min(at, rng.choice([0, 1, 1, 1, 1, 2]))) for at, term in enumerate(terms)}
    records = {
        f"E{number:02}": rng.sample(terms, min(len(terms), rng.choice([1, 1, 2, 5, 20])))
        for number in range(rng.choice([1, 2, 25, 25]))
    }
    stanzas = (f"[Term]\nid: {term}\n" + "".join(f"is_a: {p}\n" for p in parents[term]) for term in terms)
    table = "".join(f"{key},{term}\n" for key, own in records.items() for term in own)
    snapshot = build("associations", written(folder, "a.csv", table), written(folder, "t.obo", "\n".join(stanzas)))
    return rng, terms, records, snapshot, NaiveMatcher(closure(parents), records, len(records))


def scorer_of(snapshot, seed, measure, aggregate):
    scoring = Scoring(weights={"phenotypes": 1}, measures={"phenotypes": measure}, aggregate=aggregate)
    return Scorer(snapshot, seed, scoring)


@pytest.mark.parametrize("number", range(24))
def test_scores_bounds_and_ranks_equal_a_naive_matcher(number, tmp_path, build, monkeypatch):
    rng, terms, records, snapshot, naive = random_source(number, tmp_path, build)
    if number % 3 == 0:  # As for a large cohort.
        monkeypatch.setattr(best_match, "MOST_KEPT_PAIRS", 0)
    if number % 2:
        members = np.array(sorted(rng.sample(range(len(records)), rng.randint(1, len(records)))))
        counts = Counter(term for key in snapshot.ids_of(members) for term in records[key])
        seed, shares = seed_of_rows(snapshot, members, "mean"), {t: n / len(members) for t, n in counts.items()}
    else:
        chosen = rng.sample(terms, min(len(terms), rng.choice([1, 8, 17, 33, 65, 130])))
        seed, shares = seed_of_profile(snapshot, Profile(phenotypes=chosen)), dict.fromkeys(chosen, 1)
    rows = np.arange(len(records))
    for measure, aggregate in product(MEASURES, AGGREGATES):
        scorer = scorer_of(snapshot, seed, measure, aggregate)
        scores = scorer.score(rows).match_score
        assert scores == pytest.approx([naive.score(measure, aggregate, shares, t) for t in records.values()], abs=1e-6)
        assert scorer.score(rows[::-3]).match_score.tolist() == scores[::-3].tolist()
        slack = scorer.ceilings("match_score") - scores
        assert -1e-6 < slack.min() <= slack.max() < 0.02
        best = rank(scorer, np.ones(len(rows), bool), 3)
        assert best.rows.tolist() == np.lexsort((rows, -scores))[:3].tolist()


@pytest.mark.parametrize("number", range(100, 108))
def test_an_explanation_gives_each_terms_best_match_and_adds_up_to_the_score(number, tmp_path, build, monkeypatch):
    rng, terms, records, snapshot, naive = random_source(number, tmp_path, build)
    monkeypatch.setattr(explanation, "_MOST_PAIRS", 100)
    chosen, measure = rng.sample(terms, min(len(terms), 7)), rng.choice(MEASURES)
    comparer = scorer_of(snapshot, seed_of_profile(snapshot, Profile(phenotypes=chosen)), measure, "bma").comparers
    for own, lines in zip(records.values(), comparer["phenotypes"].best_matches(np.arange(len(records))), strict=True):
        assert sorted((line.side, line.term.concept_id) for line in lines) == sorted(
            [*product(["seed"], chosen), *product(["candidate"], own)]
        )
        for line in lines:
            term, others = line.term.concept_id, own if line.side == "seed" else chosen
            best = min(
                others,
                key=lambda o: (-round(naive.pair(measure, term, o), 9), -naive.pair("jaccard_bma", term, o), o),
            )
            assert line.score == pytest.approx(naive.pair(measure, term, best))
            if line.score or best == term:
                assert line.match.concept_id == best
                assert line.ancestor.concept_id in naive.ancestors[term] & naive.ancestors[best]
                assert naive.bits[line.ancestor.concept_id] == pytest.approx(naive.pair("resnik_bma", term, best))
            else:
                assert (line.match, line.ancestor) == (None, None)


def test_a_search_names_the_match_and_the_common_ancestor(catalogue):
    found = catalogue.search("diseases", profile={"phenotypes": [MYOCLONIC]}, measures={"phenotypes": "resnik_bma"})
    hit = next(hit for hit in found.similar_patients if hit.person_id == "OMIM:1")
    lines = [(m.side, m.term.concept_id, m.match.concept_id, m.ancestor.name) for m in hit.best_matches["phenotypes"]]
    assert lines == [
        ("seed", MYOCLONIC, TONIC, "Seizure"),
        ("candidate", TONIC, MYOCLONIC, "Seizure"),
        ("candidate", MICROCEPHALY, MYOCLONIC, "Nervous system abnormality"),
    ]
    # Two of four diseases have a seizure and three a nervous abnormality; the most bits there can be is 2.
    assert hit.match_score == pytest.approx((1 + (1 + math.log2(4 / 3)) / 2) / 2 / 2)
    assert hit.label == "Disease 1"


def test_a_catalogue_can_be_narrowed_to_some_databases(catalogue):
    found = catalogue.search("diseases", profile={"phenotypes": [SEIZURE, EYE]}, filters={"databases": ["OMIM"]})
    assert {hit.person_id for hit in found.similar_patients} == {"OMIM:1", "OMIM:2"}


@pytest.fixture(scope="module")
def concept_ancestors(synthetic_cdm):
    ancestors = defaultdict(set)
    for ancestor, concept in columns_of(
        synthetic_cdm, "concept_ancestor", "ancestor_concept_id", "descendant_concept_id"
    ):
        ancestors[concept] |= {ancestor, concept}
    return ancestors


def columns_of(cdm, table, *names):
    columns = pyarrow.dataset.dataset(next(p for p in cdm.iterdir() if p.stem == table)).to_table(list(names))
    return zip(*(columns[name].to_pylist() for name in names), strict=True)


@pytest.mark.parametrize(
    ("dimension", "table", "column", "measure"),
    [
        ("conditions", "condition_occurrence", "condition_concept_id", "resnik_bma"),
        ("drugs", "drug_exposure", "drug_concept_id", "phenodigm_bma"),
        ("procedures", "procedure_occurrence", "procedure_concept_id", "jaccard_bma"),
    ],
)
def test_omop_search_and_compare_use_recorded_concepts_and_the_whole_hierarchy(
    demo_home, synthetic_cdm, concept_ancestors, dimension, table, column, measure
):
    records = defaultdict(set)
    for person, concept in columns_of(synthetic_cdm, table, "person_id", column):
        if concept:
            records[str(person)].add(concept)
    ancestors = {concept: concept_ancestors[concept] or {concept} for concept in set().union(*records.values())}
    naive = NaiveMatcher(ancestors, records, demo_home.snapshot("demo").size)
    # A few of a person's concepts, and one that the source has never seen.
    shares = dict.fromkeys([*sorted(records["1"])[:4], 7], 1)
    expected = {person: naive.score(measure, "bma", shares, terms) for person, terms in records.items()}

    options = {"measures": {dimension: measure}}
    hits = demo_home.search("demo", profile={dimension: list(shares)}, **options).similar_patients
    assert [hit.match_score for hit in hits] == pytest.approx(sorted(expected.values())[:-26:-1], abs=1e-6)
    assert [hit.match_score for hit in hits] == pytest.approx([expected[hit.person_id] for hit in hits], abs=1e-6)

    hit = demo_home.search("demo", person_id=1, **options).similar_patients[0]
    compared = demo_home.compare("demo", 1, hit.person_id, **options)
    assert compared.dimension_scores == hit.dimension_scores
    assert compared.best_matches == hit.best_matches
    own = naive.score(measure, "bma", dict.fromkeys(records["1"], 1), records[hit.person_id])
    assert hit.dimension_scores[dimension] == pytest.approx(own, abs=1e-6)


def test_a_cohort_is_explained_by_its_commonest_terms(demo_home):
    found = demo_home.search("demo", cohort_definition_id=1, measures={"conditions": "phenodigm_bma"})
    sides = Counter(line.side for line in found.similar_patients[0].best_matches["conditions"])
    assert sides["seed"] == explanation.COHORT_TERMS_EXPLAINED
    assert sides["candidate"] > 0
