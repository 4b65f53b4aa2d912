"""The values that OAK gives on the published HPO, and the published files themselves."""

import csv
import json
import math

import pytest

from likemine_cli.terms import inputs
from likemine_extraction.phenotypes import build as building
from likemine_extraction.phenotypes.obo import read_obo
from tests.ontology.small import profiles, written


@pytest.fixture(scope="module")
def hpo(reference_data):
    return read_obo(reference_data / "hpo/hp.obo.gz")


@pytest.fixture
def tool(catalogue, reference_data, hpo, monkeypatch):
    monkeypatch.setattr(inputs, "read_obo", lambda _: hpo)  # Parsed once for all the runs.
    options = ["-i", reference_data / "hpo/hp.obo.gz", "-p", "i", "-O", "json"]
    return lambda command, *arguments: catalogue.cli(command, *options, *arguments).json()


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_term_pairs(tool, reference_data, tmp_path):
    expected = table(reference_data / "expected/oak_term_pairs.tsv")
    files = [written(tmp_path, side, "\n".join(row[side] for row in expected)) for side in ("subject", "object")]
    found = tool("similarity", "--set1-file", files[0], "--set2-file", files[1], "--no-autolabel")
    pairs = {(pair["subject_id"], pair["object_id"]): pair for pair in found}
    for row in expected:
        pair = pairs[row["subject"], row["object"]]
        assert pair["ancestor_id"] in row["mica_candidates"]
        scores = [pair[name] for name in ("ancestor_information_content", "jaccard_similarity", "phenodigm_score")]
        assert scores == pytest.approx([float(row[name] or 0) for name in ("ic", "jaccard", "phenodigm")], abs=1e-6)


def test_term_sets(tool, reference_data):
    for case in map(json.loads, (reference_data / "expected/oak_termsets.jsonl").read_text().splitlines()):
        (found,) = tool("termset-similarity", *case["subjects"], "@", *case["objects"], "--aggregate", "oak")
        for name in ("average_score", "best_score"):
            assert found[name] == pytest.approx(case[name], abs=1e-6)
        for name in ("subject_best_matches", "object_best_matches"):
            scores = {term: match["score"] for term, match in found[name].items()}
            assert scores == pytest.approx({term: score for term, (_, score) in case[name].items()}, abs=1e-6)


def test_information_content(tool, reference_data):
    expected = {row["id"]: float(row["information_content"]) for row in table(reference_data / "expected/oak_ic.tsv")}
    found = tool("information-content", ".idfile", reference_data / "expected/oak_ic.tsv")
    assert {row["id"]: row["information_content"] for row in found} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("options", "jaccard"), [([], 0.4), (["-p", "is_a"], 1 / 3)])
def test_the_example_in_oaks_guide(catalogue, reference_data, options, jaccard):
    command = ["similarity", "-i", reference_data / "expected/vehicles.obo", "Car", "@", "Bicycle", "-O", "json"]
    (pair,) = catalogue.cli(*command, *options).json()
    assert pair["jaccard_similarity"] == pytest.approx(jaccard)
    assert pair["ancestor_information_content"] == pytest.approx(math.log2(10 / 3))


def test_published_phenopackets_give_their_observed_terms_and_no_excluded_one(build, reference_data, hpo, monkeypatch):
    monkeypatch.setattr(building, "read_obo", lambda _: hpo)
    found = profiles(build("phenopackets", reference_data / "hpo/phenopackets"))
    packets = [json.loads(path.read_text()) for path in (reference_data / "hpo/phenopackets").glob("*.json")]
    assert len(packets) == 40
    assert found == {
        packet["id"]: sorted({f["type"]["id"] for f in packet["phenotypicFeatures"] if not f.get("excluded")})
        for packet in packets
    }
