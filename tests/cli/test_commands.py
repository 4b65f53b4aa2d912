"""The command line as users call it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.home import Home

LIKEMINE = Path(sys.executable).with_name("likemine")


def ids(body):
    return [hit["person_id"] for hit in body["similar_patients"]]


def test_the_demo_needs_no_redis_and_comes_with_an_anchored_set(home):
    first = home.cli("demo", "--persons", 300)
    assert first.status == 0, first.stderr
    assert "among 299 candidates, in interpretable mode" in first.stdout
    status = home.cli("status", "demo", "--json").json()
    assert sorted(status["feature_sets"]) == ["at-sequencing", "default"]
    assert home.cli("demo", "--json").json()["metadata"]["snapshot"] == status["snapshot"]
    assert home.cli("demo", "--persons", 200, "--json").json()["metadata"]["candidates"] == 199


def test_the_demo_leaves_a_users_own_source_of_that_name_alone(demo_home):
    finished = demo_home.cli("demo")
    assert (finished.status, "of your own named demo" in finished.stderr) == (1, True)


def test_options_become_the_request(demo_home):
    options = (
        "--weight genomics=5 --weight Drugs=0 --measure conditions=ic_jaccard --age 50 75 --variant KRAS --limit 7"
    )
    body = demo_home.cli("search", "demo", "--person", 1, *options.split(), "--json").json()
    same = demo_home.search(
        "demo",
        person_id=1,
        weights={"genomics": 5, "drugs": 0},
        measures={"conditions": "ic_jaccard"},
        filters={"age_range": [50, 75], "has_variants": [{"gene_symbol": "KRAS"}]},
        limit=7,
    )
    assert body["similar_patients"] == same.model_dump(mode="json")["similar_patients"]
    assert len(ids(body)) == 7


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("search demo --person 1 --limit 3", "genomics: KRAS"),
        ("search demo --cohort 1", "Similar to cohort 1"),
        ("compare demo 1 2", "Only A:"),
        ("status demo", "Lab panel"),
        ("concepts demo lung cancer", "conditions"),
    ],
)
def test_people_get_tables(demo_home, arguments, shown):
    finished = demo_home.cli(*arguments.split())
    assert (finished.status, shown in finished.stdout) == (0, True), finished


def test_negative_ids_are_arguments_and_names_stay_text(home, tmp_path):
    (tmp_path / "cdm").mkdir()
    tables = {
        "person": "person_id,year_of_birth,gender_concept_id,race_concept_id\n-5,1950,8507,0\n"
        "-9007199254740993,1950,8507,0",
        "condition_occurrence": "person_id,condition_concept_id,condition_start_date\n-5,7,2020-01-01\n"
        "-9007199254740993,7,2020-01-01",
        "concept": "concept_id,concept_name,concept_class_id\n7,[bold]Fever\x1b[2J,Disorder",
    }
    for name, text in tables.items():
        (tmp_path / "cdm" / f"{name}.csv").write_text(text)
    home.add("signed", tmp_path / "cdm")
    assert ids(home.cli("search", "signed", "--person", -5, "--json").json()) == ["-9007199254740993"]
    compared = home.cli("compare", "signed", -5, -9007199254740993)
    assert "Both: [bold]Fever [2J" in compared.stdout


def test_each_line_of_requests_gets_a_line_even_if_it_fails(demo_home, tmp_path):
    lines = ['{"person_id": 1}', "", '{"person_id": 99999999}', "[", '{"person_id": "2", "limit": 1}']
    (tmp_path / "requests.jsonl").write_text("\r\n".join(lines), "utf-8-sig")
    finished = demo_home.cli("search", "demo", "--requests", tmp_path / "requests.jsonl", "--limit", 3)
    first, unknown, broken, last = map(json.loads, finished.stdout.splitlines())
    assert (len(ids(first)), len(ids(last)), finished.status) == (3, 1, 1)
    assert (unknown["line"], unknown["error"]["code"]) == (3, "not-found")
    assert (broken["line"], broken["error"]["code"]) == (4, "invalid-request")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search nowhere --person 1", "There is no source nowhere"),
        ("search demo", "Give one of --person"),
        ("search demo 1", "Unexpected argument 1"),
        ("search demo --person 1 --weight labs=2", "unknown dimension"),
        ("search demo --person 1 --weight drugs", "--weight drugs"),
        ("search demo --person 1 --weight drugs=11", "weights.drugs"),
        ("search demo --person 1 --weight drugs=nan", "weights.drugs"),
        ("search demo --person 1 --limit 0", "limit"),
        ("search demo --requests /no/such/file", "/no/such/file: No such file"),
        ("compare demo 1 99999999", "person_b: there is no such person"),
        ("compute demo --lookback-days 5", "lookback_days needs an anchor"),
    ],
)
def test_errors_go_to_stderr_in_one_line(demo_home, arguments, message):
    finished = demo_home.cli(*arguments.split())
    assert (finished.status, finished.stdout, len(finished.stderr.splitlines())) == (1, "", 1)
    assert message in finished.stderr


def test_a_bad_setting_is_named(tmp_path):
    home = Home(tmp_path)
    home.environment["LIKEMINE_PORT"] = "eighty"
    assert "LIKEMINE_PORT" in home.cli("source", "list").stderr


def test_help_loads_no_engine():
    finished = subprocess.run([sys.executable, "-X", "importtime", LIKEMINE, "--help"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "search" in finished.stdout
    assert not loaded & {"numpy", "pydantic", "sqlalchemy", "celery"}


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        ("--requests", "\n", "seed.json is empty."),
        ("--profile", '{"age": 60,}', "seed.json: Invalid JSON: trailing comma"),
        ("--profile", '{"phenotypes": ["a\\tb"]}', "seed.json: phenotypes.0: must hold no line break, tab or other"),
    ],
)
def test_a_bad_file_of_seeds_is_named_with_its_fault(demo_home, tmp_path, option, content, cause):
    (file := tmp_path / "seed.json").write_text(content)
    finished = demo_home.cli("search", "demo", option, file)
    assert (finished.status, finished.stdout) == (1, "")
    assert cause in finished.stderr


def test_a_best_match_search_shows_each_terms_match_and_score(demo_home):
    arguments = ["search", "demo", "--person", 1, "--measure", "conditions=jaccard_bma", "--limit", 1]
    best = demo_home.cli(*arguments, "--json").json()["similar_patients"][0]["best_matches"]["conditions"][0]
    assert (best["term"], best["score"]) == (best["match"], 1)
    assert f"  conditions: {best['term']['name']} (1.00); " in demo_home.cli(*arguments).stdout
