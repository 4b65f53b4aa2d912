import csv
import json

import pyarrow.parquet as pq
import pytest

from tests.ontology.small import phenopacket, written


def as_searched(home, source, seeds, **fields):
    return [
        {
            "seed_person_id": seed,
            **hit.model_dump(include={"rank", "person_id", "match_score", "overall_score", "coverage"}),
        }
        | {key: hit.dimension_scores[key] for key in found.metadata.weights}
        for seed in seeds
        for found in [home.search(source, person_id=seed, **fields)]
        for hit in found.similar_patients
    ]


def read(file):
    rows = pq.read_table(file).to_pylist()
    return [row | {key: str(row[key]) for key in ("seed_person_id", "person_id")} for row in rows]


@pytest.mark.parametrize(
    ("options", "fields"),
    [
        ([], {}),
        (
            ["--weight", "drugs=0", "--measure", "conditions=jaccard_bma", "--rank-by", "overall_score", "--limit", 3],
            {
                "weights": {"drugs": 0},
                "measures": {"conditions": "jaccard_bma"},
                "rank_by": "overall_score",
                "limit": 3,
            },
        ),
        (
            ["--filters", json.dumps({"in_cohort": 1000, "age_range": [40, 80]}), "--min-score", 0.25],
            {"filters": {"in_cohort": 1000, "age_range": [40, 80]}, "min_score": 0.25},
        ),
        (
            ["--feature-set", "sequenced", "--seed-source", "demo"],
            {"feature_set": "sequenced", "seed_source_id": "demo"},
        ),
    ],
)
def test_each_seed_gets_the_hits_of_its_own_search(own_demo, tmp_path, options, fields):
    friend = own_demo.search("demo", person_id="1", **fields).similar_patients[0].person_id
    seeds = sorted({"1", "2", "30", friend}, key=int)
    listed = written(tmp_path, "ids.txt", "\n".join([*reversed(seeds), "1", "999999"]))

    result = own_demo.cli(
        "batch", "demo", "--persons", listed, "-o", tmp_path / "out.parquet", "--json", *options
    ).json()

    expected = as_searched(own_demo, "demo", seeds, **fields)
    assert read(tmp_path / "out.parquet") == expected
    assert (result["seeds"], result["unknown_seeds"], result["rows"]) == (len(seeds), 1, len(expected))
    assert not own_demo.workspace.job_folder(result["job_id"]).exists()


def test_a_cohort_spans_several_parts_and_comes_out_in_order(own_demo, tmp_path):
    result = own_demo.cli("batch", "demo", "--cohort", 1000, "--limit", 2, "-o", tmp_path / "out.CSV", "--json").json()
    with (tmp_path / "out.CSV").open() as file:
        keys = [(int(row["seed_person_id"]), int(row["rank"])) for row in csv.DictReader(file)]
    assert result["seeds"] > 200
    assert keys == sorted(set(keys))
    assert len(keys) == 2 * result["seeds"] == result["rows"]


def test_no_hits_give_a_file_with_only_its_columns(own_demo, tmp_path):
    shown = own_demo.cli("batch", "demo", "--person", 1, "--min-score", 1, "-o", tmp_path / "out.parquet")
    assert "1 of them have none" in shown.stdout
    assert pq.read_table(tmp_path / "out.parquet").shape == (0, 12)


def test_without_vectors_a_batch_runs_interpretably_and_says_so(own_demo, tmp_path):
    file = tmp_path / "out.parquet"
    result = own_demo.cli("batch", "demo", "--person", 1, "--mode", "embedding", "-o", file, "--json").json()
    assert result["mode"] == "interpretable"
    assert "interpretable mode" in result["warnings"][0]
    assert read(file) == as_searched(own_demo, "demo", ["1"])


def test_patients_of_another_source_get_their_diseases_and_their_ids_stay_text(random_catalogue, tmp_path):
    patients = {"=1+1": random_catalogue.present("OMIM:3"), "b": random_catalogue.present("ORPHA:33"), "c": []}
    for number, (name, terms) in enumerate(patients.items()):
        written(tmp_path / "patients", f"{number}.json", phenopacket(name, terms))
    home = random_catalogue.home
    home.add("clinic", tmp_path / "patients", kind="phenopackets", ontology=random_catalogue.obo)

    shown = home.cli("batch", "diseases", "--seed-source", "clinic", "--all", "--limit", 1, "-o", tmp_path / "out.csv")

    assert "2 hits of 3 seeds" in shown.stdout
    with (tmp_path / "out.csv").open() as file:
        rows = [(row["seed_person_id"], row["person_id"], row["label"]) for row in csv.DictReader(file)]
    assert rows == [("'=1+1", "OMIM:3", "Disease 3"), ("b", "ORPHA:33", "Disease 3")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give one of"),
        (["--person", 1, "--all"], "Give one of"),
        (["--person", 999999], "None of the seeds"),
        (["--cohort", 987], "no cohort 987"),
        (["--person", 1, "--filters", "{age"], "Invalid JSON"),
        (["--person", 1, "--measure", "drugs=cosine_bma"], "vectors"),
    ],
)
def test_a_refused_batch_leaves_an_earlier_file_alone(own_demo, tmp_path, options, message):
    file = written(tmp_path, "out.csv", "earlier")
    refused = own_demo.cli("batch", "demo", "-o", file, *options)
    assert refused.status == 1
    assert message in refused.stderr
    assert file.read_text() == "earlier"
