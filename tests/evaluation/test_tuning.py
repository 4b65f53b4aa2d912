import random

import pytest

from likemine.api.evaluation import TuneRequest
from likemine.api.sources import DimensionChange
from likemine.scoring_defaults import change_dimension
from likemine.work.evaluation import plan_tune
from likemine_scoring.evaluation import patients, tuning

QUICK = ["--measure", "ic_jaccard", "--json"]


def tune(home, objective, **fields):
    return home.run(plan_tune, TuneRequest(source_id="demo", objective=objective, measures=["ic_jaccard"], **fields))


def test_tuning_learns_a_preset_that_gives_searches_its_reported_gain(own_demo, subtypes):
    tuned = own_demo.cli("tune", "demo", "--subtypes", "--seeds", 100, "--save", "subtypes", *QUICK).json()

    def precision(**fields):
        seeds = [*subtypes][:30]
        found = [own_demo.search("demo", person_id=seed, **fields).similar_patients for seed in seeds]
        return (
            sum(subtypes[h.person_id] == subtypes[s] for s, hits in zip(seeds, found, strict=True) for h in hits) / 750
        )

    assert (tuned["verdict"], tuned["preset"], tuned["seeds"], tuned["training_seeds"]) == (
        "better",
        "subtypes",
        50,
        50,
    )
    assert tuned["gain"]["low"] > 0.2
    assert precision(preset="subtypes") - precision() == pytest.approx(tuned["gain"]["value"], abs=0.15)
    listed = {preset["name"]: preset for preset in own_demo.cli("preset", "list", "demo", "--json").json()["presets"]}
    assert (listed["subtypes"]["weights"], listed["subtypes"]["measures"]) == (tuned["weights"], tuned["measures"])
    assert listed["subtypes"]["report"].startswith("Better than the default")

    again = own_demo.cli("tune", "demo", "--subtypes", "--save", "subtypes")
    assert again.status == 1
    assert "already has a preset" in again.stderr


def test_labels_that_mean_nothing_are_no_better_on_seeds_that_were_never_learnt_from(own_demo, subtypes, monkeypatch):
    used = {}

    def record(owner, name, position):
        original = getattr(owner, name)

        def recording(*arguments):
            used[name] = set(arguments[position].tolist())
            return original(*arguments)

        monkeypatch.setattr(owner, name, recording)

    record(tuning.Tuner, "__init__", 2)
    record(patients.PatientStudy, "measure", 2)
    shuffled = random.Random(0).sample([*subtypes], len(subtypes))

    found = tune(own_demo, {"kind": "labels", "groups": {str(n): shuffled[n::4] for n in range(4)}}, seeds=60)

    assert found.verdict == "no better"
    assert len(used["__init__"]) == len(used["measure"]) == 30
    assert not used["__init__"] & used["measure"]


def test_a_preset_says_nothing_new_about_hidden_or_switched_off_dimensions(own_demo):
    def switch(enabled):
        with own_demo.workspace.database.begin() as connection:
            change_dimension(connection, "drugs", DimensionChange(enabled=enabled))

    switch(False)
    try:
        found = tune(own_demo, {"kind": "dimension", "dimension": "conditions"}, seeds=20)
    finally:
        switch(True)
    assert "drugs" not in found.weights
    assert (found.weights["conditions"], found.measures["conditions"]) == (1, "jaccard")
    assert sum(found.weights.values()) == pytest.approx(5, abs=0.02)


def test_an_outcome_can_be_tuned_for(own_demo):
    options = ["--feature-set", "sequenced", "--outcome", "death", "--seeds", 80, "--measure", "jaccard"]
    shown = own_demo.cli("tune", "demo", *options)
    assert "than the default: concordance 0." in shown.stdout
    assert "40 held-out seeds" in shown.stdout


def test_a_preset_serves_the_searches_that_name_it_or_as_the_default_all(own_demo):
    def preset(*arguments):
        return own_demo.cli("preset", arguments[0], "demo", *arguments[1:])

    def scoring(**fields):
        metadata = own_demo.search("demo", person_id="1", **fields).metadata
        return metadata.weights["drugs"], metadata.measures["drugs"]

    assert preset("save", "drugs", "--weight", "drugs=4", "--measure", "drugs=ic_jaccard").status == 0
    assert scoring() == (1, "jaccard")
    assert scoring(preset="drugs") == (4, "ic_jaccard")
    assert preset("default", "drugs").status == 0
    try:
        assert scoring() == (4, "ic_jaccard")
        assert scoring(weights={"drugs": 2}) == (2, "ic_jaccard")
        assert "is the default preset" in preset("delete", "drugs").stderr
        assert "already has a preset" in preset("save", "drugs", "--weight", "drugs=3").stderr
        assert preset("save", "drugs", "--weight", "drugs=3", "--replace").status == 0
        assert "no preset named other" in preset("default", "other").stderr
        assert scoring() == (3, "jaccard")
    finally:
        assert preset("default", "--none").status == 0
    assert preset("delete", "drugs").status == 0
    assert scoring() == (1, "jaccard")
    assert "no preset named drugs" in preset("delete", "drugs").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["kept", "--weight", "phenotypes=0"], "weight 0"),
        (["kept", "--weight", "phenotypes=11"], "less than or equal to 10"),
        (["kept", "--weight", "drugs=1"], "no dimension drugs"),
        (["two words"], "name"),
    ],
)
def test_a_preset_that_no_search_could_use_is_refused_and_replaces_nothing(random_catalogue, arguments, message):
    cli = random_catalogue.home.cli
    kept = cli("preset", "save", "diseases", "kept", "--measure", "phenotypes=jaccard", "--replace", "--json").json()
    refused = cli("preset", "save", "diseases", *arguments, "--replace")
    assert refused.status == 1
    assert message in refused.stderr
    assert cli("preset", "list", "diseases", "--json").json()["presets"] == [kept]
