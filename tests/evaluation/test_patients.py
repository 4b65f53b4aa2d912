import math
import statistics

import numpy as np
import pytest

from likemine.api.evaluation import EvaluateRequest
from likemine.errors import InvalidRequestError, NotFoundError
from likemine.work.evaluation import plan_evaluate
from likemine_scoring.evaluation.objectives import ForetoldOutcome
from tests.ontology.small import EYE, MICROCEPHALY, OBO, TONIC, phenopacket, written


def evaluate(home, objective, source_id="demo", **fields):
    fields = {"measures": ["ic_jaccard"], "chart": None} | fields
    return home.run(plan_evaluate, EvaluateRequest(source_id=source_id, objective=objective, **fields))


def metrics(report, name):
    (method,) = (method for method in report.methods if method.name == name)
    return {metric: found.value for metric, found in method.metrics.items()}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("default", {}),
        ("default, by overall_score", {"rank_by": "overall_score"}),
        ("ic_jaccard", {"measures": dict.fromkeys(["conditions", "drugs", "procedures"], "ic_jaccard")}),
    ],
)
def test_label_metrics_are_those_of_real_searches(own_demo, name, fields):
    def neighbours(person_id):
        return [
            hit.person_id for hit in own_demo.search("demo", person_id=person_id, limit=8, **fields).similar_patients
        ]

    # Person 1 has two labels, which together hold more than k others; person 2's label holds fewer.
    groups = {"a": ["1", *neighbours("1")[1::2]], "b": ["1", "5", "6", "7", "8", "9"], "c": ["2", neighbours("2")[2]]}
    expected = []
    for seed in {person for members in groups.values() for person in members}:
        fellows = {person for members in groups.values() if seed in members for person in members} - {seed}
        ranks = [rank for rank, person in enumerate(neighbours(seed), 1) if person in fellows]
        ideal = sum(1 / math.log2(rank + 1) for rank in range(1, min(8, len(fellows)) + 1))
        gain = sum(1 / math.log2(rank + 1) for rank in ranks)
        expected.append([len(ranks) / 8, gain / ideal, 1 / ranks[0] if ranks else 0])

    report = evaluate(own_demo, {"kind": "labels", "groups": groups | {"alone": ["3", "999999"]}}, k=8)

    assert report.seeds == len(expected)
    assert metrics(report, name) == pytest.approx(
        dict(zip(["precision@8", "ndcg@8", "mrr"], np.mean(expected, axis=0), strict=True)), abs=1e-6
    )
    assert report.warnings == ["Labels of persons who are not in this feature set were left out: 1."]


def test_planted_subtypes_are_found_far_more_often_than_by_chance(own_demo, subtypes):
    report = own_demo.cli("evaluate", "demo", "--subtypes", "--seeds", 60, "--measure", "jaccard", "--json").json()
    found = {method["name"]: method["metrics"]["precision@25"] for method in report["methods"]}
    assert found["random"]["value"] == pytest.approx(1 / len(set(subtypes.values())), abs=0.03)
    assert found["default"]["low"] > found["random"]["high"]
    assert found["jaccard"] == found["default"]


def test_unlabelled_persons_count_as_wrong_unless_left_out(own_demo):
    def chance(labelled_only):
        report = evaluate(own_demo, {"kind": "labels", "cohort_ids": [1, 2], "labelled_only": labelled_only}, seeds=40)
        return metrics(report, "random")["precision@25"]

    assert chance(False) < 0.06
    assert chance(True) == pytest.approx(0.5, abs=0.08)


def test_a_hidden_dimension_is_judged_but_never_searched_by(own_demo):
    snapshot = own_demo.snapshot("demo")
    report = evaluate(own_demo, {"kind": "dimension", "dimension": "drugs"}, seeds=4, k=3, weights={"drugs": 10})

    seeds = np.random.default_rng(0).choice(np.flatnonzero(snapshot.concept_sets["drugs"].sizes), 4, replace=False)
    likeness = [
        own_demo.compare("demo", seed, hit.person_id, measures={"drugs": "ic_jaccard"}).dimension_scores["drugs"] or 0
        for seed in snapshot.ids_of(seeds)
        for hit in own_demo.search("demo", person_id=seed, limit=3, weights={"drugs": 0}).similar_patients
    ]
    assert metrics(report, "default")["similarity"] == pytest.approx(statistics.mean(likeness), abs=1e-6)
    assert 0 < metrics(report, "default")["recall"] < 1


@pytest.mark.parametrize("dimension", ["demographics", "measurements", "genomics"])
def test_every_kind_of_dimension_can_be_hidden(own_demo, dimension):
    report = evaluate(own_demo, {"kind": "dimension", "dimension": dimension}, seeds=10)
    assert 0 < metrics(report, "default")["similarity"] < 0.9


def test_neighbours_foretell_death_better_than_random_persons(own_demo):
    report = evaluate(own_demo, {"kind": "outcome"}, feature_set="sequenced", measures=["jaccard"])
    assert metrics(report, "random")["concordance"] == pytest.approx(0.5, abs=0.07)
    assert report.methods[2].metrics["concordance"].low > 0.5


def test_a_neighbour_adds_its_event_less_the_hazard_that_it_lived_through():
    days, events = np.array([1, 2, 2, 5]), np.array([True, False, True, False])
    objective = ForetoldOutcome(5, np.array([0, 1, 2, 4]), days, events, "death", k=2)
    assert objective.gains(0, np.array([0, 1, 2, 4])) == pytest.approx([3 / 4, -7 / 12, 5 / 12, -7 / 12])
    assert objective.allowed.tolist() == [True, True, True, False, True]


def test_embedding_mode_and_semantic_measures_join_in_when_there_are_vectors(home, small_model, tmp_path):
    profiles = {"a": [TONIC], "b": [TONIC, EYE], "c": [MICROCEPHALY], "d": [MICROCEPHALY, EYE]}
    for name, terms in profiles.items():
        written(tmp_path / "patients", f"{name}.json", phenopacket(name, terms))
    home.add("patients", tmp_path / "patients", False, kind="phenopackets", ontology=written(tmp_path, "a.obo", OBO))
    home.compute("patients", embed=True)

    labels = {"kind": "labels", "groups": {"fits": ["a", "b"], "small": ["c", "d"]}}
    report = evaluate(home, labels, "patients", measures=[], k=1)

    assert {method.mode for method in report.methods} == {None, "interpretable", "embedding"}
    assert metrics(report, f"mean_vector ({small_model})")["precision@1"] >= 0.5
    assert metrics(report, f"jaccard, embedding mode ({small_model})") == metrics(report, "jaccard")


@pytest.mark.parametrize(
    ("objective", "fields", "error", "message"),
    [
        ({"kind": "outcome"}, {}, InvalidRequestError, "anchored"),
        ({"kind": "simulation"}, {}, InvalidRequestError, "needs a catalogue"),
        ({"kind": "dimension", "dimension": "phenotypes"}, {}, InvalidRequestError, "Nobody"),
        ({"kind": "labels", "groups": {"a": ["1"], "b": ["2"]}}, {}, InvalidRequestError, "No two persons"),
        ({"kind": "labels", "cohort_ids": [987]}, {}, NotFoundError, "no cohort 987"),
        (None, {"measures": ["likelihood"]}, InvalidRequestError, "only to phenotypes"),
    ],
)
def test_an_objective_that_does_not_fit_the_source_is_refused(own_demo, objective, fields, error, message):
    with pytest.raises(error, match=message):
        evaluate(own_demo, objective, **fields)
