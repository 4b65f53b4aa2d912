import csv
import io
import json
import math
import sys

import pytest
import yaml

from likemine_scoring.terms import all_by_all
from tests.ontology.small import EYE, LIVE_TERMS, MICROCEPHALY, MYOCLONIC, SEIZURE, TONIC, written

PARSERS = {
    "yaml": lambda text: list(yaml.safe_load_all(text)),
    "json": json.loads,
    "jsonl": lambda text: [*map(json.loads, text.splitlines())],
    "csv": lambda text: list(csv.DictReader(io.StringIO(text), delimiter="\t")),
}


@pytest.fixture
def tool(catalogue, obo):
    """Runs a command on the small ontology, and gives its JSON."""
    return lambda command, *arguments: catalogue.cli(command, "-i", obo, "-O", "json", *arguments).json()


def pairs_of(records):
    return [(record["subject_id"], record["object_id"]) for record in records]


def test_a_pair_has_oaks_fields(catalogue, obo):
    done = catalogue.cli("-i", f"simpleobo:{obo}", "similarity", "-p", "i", "Tonic-clonic seizure", "@", MYOCLONIC)
    bits = math.log2(LIVE_TERMS / 3)
    assert yaml.safe_load(done.stdout) == {
        "subject_id": TONIC,
        "subject_label": "Tonic-clonic seizure",
        "object_id": MYOCLONIC,
        "object_label": "Myoclonic seizure",
        "ancestor_id": SEIZURE,
        "ancestor_label": "Seizure",
        "subject_information_content": pytest.approx(math.log2(LIVE_TERMS)),
        "object_information_content": pytest.approx(math.log2(LIVE_TERMS)),
        "ancestor_information_content": pytest.approx(bits),
        "jaccard_similarity": pytest.approx(4 / 6),
        "cosine_similarity": pytest.approx(4 / 5),
        "dice_similarity": pytest.approx(4 / 5),
        "phenodigm_score": pytest.approx(math.sqrt(4 / 6 * bits)),
    }


@pytest.mark.parametrize(
    ("predicates", "ancestor"),
    [("is_a", "HP:0000118"), ("i,p", "HP:0000234"), ("rdfs:subClassOf,BFO:0000050", "HP:0000234"), ("p", None)],
)
def test_predicates_choose_the_hierarchy(tool, predicates, ancestor):
    assert tool("similarity", "-p", predicates, EYE, "@", MICROCEPHALY)[0].get("ancestor_id") == ancestor


@pytest.mark.parametrize("output_type", PARSERS)
def test_every_format_streams_the_rows_of_the_http_body(catalogue, tmp_path, monkeypatch, output_type):
    monkeypatch.setattr(all_by_all, "BLOCK_PAIRS", 3)
    labels = ['Yes: "no" #1', "null", "Größe, 5", "1e3"]
    obo = written(tmp_path, "a.obo", "\n".join(f"[Term]\nid: A:{n}\nname: {text}\n" for n, text in enumerate(labels)))
    command = ["similarity", "-i", obo, ".all", "@", ".all"]
    assert catalogue.cli(*command, "-O", output_type, "-o", tmp_path / "out").stdout == ""
    rows, body = PARSERS[output_type]((tmp_path / "out").read_text()), catalogue.cli(*command, "--json").json()["pairs"]
    spell = str if output_type == "csv" else lambda value: value
    assert [{name: value for name, value in row.items() if value != ""} for row in rows] == [
        {name: spell(value) for name, value in pair.items() if value is not None} for pair in body
    ]
    assert [pair["object_label"] for pair in body] == labels * 4


def test_a_label_in_a_table_stays_text(catalogue, tmp_path):
    obo = written(tmp_path, "a.obo", "[Term]\nid: A:1\nname: =1+1\n")
    (row,) = PARSERS["csv"](catalogue.cli("similarity", "-i", obo, "A:1", "@", "A:1", "-O", "csv").stdout)
    assert row["subject_label"] == "'=1+1"


def test_thresholds_keep_the_pairs_that_reach_them(tool, monkeypatch):
    monkeypatch.setattr(all_by_all, "BLOCK_PAIRS", 10)
    every = tool("similarity", ".all", "@", ".all")
    kept = tool(
        "similarity", ".all", "@", ".all", "--min-jaccard-similarity=0.5", "--min-ancestor-information-content=1"
    )
    assert len(every) == LIVE_TERMS**2
    assert kept == [p for p in every if p["jaccard_similarity"] >= 0.5 and p["ancestor_information_content"] >= 1]
    assert tool("similarity", TONIC, "@", EYE, "--min-jaccard-similarity=1") == []


def test_terms_come_from_files_selectors_and_standard_input(tool, tmp_path, monkeypatch):
    seizures = written(
        tmp_path, "s.tsv", f"\ufeff# Mine\r\n{SEIZURE}\tSeizure\t{EYE}\r\n\r\n{TONIC} ! x\r\nhp_0002123,"
    )
    eye = written(tmp_path, "eye.txt", "Eye abnormality\n")
    monkeypatch.setattr(sys, "stdin", io.StringIO(EYE))
    for arguments in (
        [".idfile", seizures, "@", "-"],
        ["--set1-file", seizures, EYE],
        ["--set1-file", seizures, "--set2-file", eye],
        [".desc//p=i", SEIZURE, "--set2-file", eye],
        ["l~SEIZURE", "@", "i^HP:00004"],
    ):
        assert pairs_of(tool("similarity", *arguments)) == [(SEIZURE, EYE), (TONIC, EYE), (MYOCLONIC, EYE)]


@pytest.mark.parametrize(
    ("aggregate", "average"), [("bma", (2 / 2 + 2) / 2), ("one_sided", 2 / 2), ("max", 2), ("oak", (2 + 2) / 2)]
)
def test_term_sets_are_summed_up_by_the_chosen_aggregate(tool, tmp_path, aggregate, average):
    values = written(tmp_path, "ic.tsv", f"id\tinformation_content\n{SEIZURE}\t2\nHP:0000118\t-0.0\n")
    options = ["--aggregate", aggregate, "--information-content-file", values]
    (result,) = tool("termset-similarity", TONIC, EYE, "@", MYOCLONIC, *options)
    assert (result["average_score"], result["best_score"]) == (average, 2)
    assert list(result["subject_best_matches"]) == ([TONIC] if aggregate == "oak" else [TONIC, EYE])
    match = result["object_best_matches"][MYOCLONIC]
    assert (match["match_target"], match["match_subsumer"]) == (TONIC, SEIZURE)
    assert pairs_of([match["similarity"]]) == [(TONIC, MYOCLONIC)]


def test_term_sets_as_a_table_by_another_metric_and_without_labels(catalogue, obo):
    options = ["-O", "csv", "--metric", "jaccard_similarity", "--no-autolabel"]
    rows = PARSERS["csv"](catalogue.cli("termset-similarity", "-i", obo, TONIC, "@", SEIZURE, TONIC, *options).stdout)
    assert [(row["termset"], row["match_source"], row["score"], row["match_source_label"]) for row in rows] == [
        ("subject", TONIC, "1.0", ""),
        ("object", SEIZURE, "0.8", ""),
        ("object", TONIC, "1.0", ""),
    ]
    assert float(rows[0]["average_score"]) == pytest.approx(0.95)


def test_an_information_file_that_lacks_terms_leaves_jaccard_alone_and_reports_them(catalogue, obo, tmp_path, tool):
    values = written(tmp_path, "ic.csv", "ID;Information content\nHP:0000707;1,5\nHP:0002279;9\n")
    done = catalogue.cli("similarity", "-i", obo, TONIC, "@", MYOCLONIC, "--information-content-file", values)
    pair = yaml.safe_load(done.stdout)
    assert pair["jaccard_similarity"] == tool("similarity", TONIC, "@", MYOCLONIC)[0]["jaccard_similarity"]
    assert (pair["ancestor_id"], pair["ancestor_information_content"]) == ("HP:0000707", 1.5)
    assert SEIZURE in done.stderr


def test_information_content_written_by_one_command_is_read_by_another(catalogue, obo, catalogue_file, tmp_path, tool):
    associations = ["--use-associations", "-g", catalogue_file]
    catalogue.cli("-i", obo, "-G", "hpoa", "information-content", *associations, "-p", "i", "-o", tmp_path / "ic.tsv")
    bits = {row["id"]: float(row["information_content"]) for row in PARSERS["csv"]((tmp_path / "ic.tsv").read_text())}
    # Nobody has the onset term, and its count is floored at 1.
    assert [bits[term] for term in ("HP:0000001", SEIZURE, TONIC, "HP:0003577")] == [0, 1, 2, 2]
    every = ["similarity", "-p", "i", ".all", "@", ".all"]
    assert tool(*every, "--information-content-file", tmp_path / "ic.tsv") == tool(*every, *associations)


def test_a_computed_source_gives_what_its_files_give(catalogue, catalogue_file, tool):
    command = ["similarity", ".all", "@", TONIC, "--use-associations"]
    assert catalogue.cli(*command, "--source", "diseases", "-O", "json").json() == tool(*command, "-g", catalogue_file)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([TONIC, EYE], "A… @ B…"),
        ([TONIC, "@"], "A… @ B…"),
        ([TONIC, "@", EYE, "@", EYE], "A… @ B…"),
        ([TONIC, "@", "HP:7777777"], "No usable term remains. HP:7777777"),
        ([TONIC, "@", ".idfile"], ".idfile needs the name of a file"),
        ([TONIC, "@", ".idfile", "absent.txt"], "absent.txt cannot be read"),
        ([TONIC, "@", ".sibling", EYE], ".sibling is not a selector"),
        ([TONIC, "@", EYE, "-p", "eats"], "no predicate 'eats'"),
        ([TONIC, "@", EYE, "--use-associations"], "needs -g FILE"),
        ([TONIC, "@", EYE, "-i", "sqlite:obo:hp"], "-i takes an OBO file"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_output_file_alone(catalogue, obo, tmp_path, arguments, cause):
    output = written(tmp_path, "out.yaml", "earlier")
    done = catalogue.cli("similarity", "-i", obo, "-o", output, *arguments)
    assert (done.status, output.read_text()) == (1, "earlier")
    assert cause in done.stderr


def test_the_cosine_can_be_that_of_the_labels_embeddings(home, small_model, obo, catalogue_file):
    home.add("diseases", catalogue_file, compute=False, kind="hpoa", ontology=obo)
    home.compute("diseases", embed=True)
    command = ["similarity", TONIC, "@", TONIC, MYOCLONIC, "Congenital onset", "--cosine", "text", "--json"]
    of_file, of_source = (
        [pair["cosine_similarity"] for pair in home.cli(*command, *terms).json()["pairs"]]
        for terms in (["-i", obo], ["--source", "diseases"])
    )
    assert of_file[0] == pytest.approx(1, abs=1e-5)
    assert 0.99 > of_file[1] > of_file[2] + 0.2
    assert of_source == pytest.approx(of_file, abs=1e-3)
