import json
import statistics

import pytest

from tests.ontology.small import written
from tests.support.home import Home


def figures(report, metric="mrr"):
    return {method["name"]: method["metrics"][metric]["value"] for method in report["methods"]}


def measures(*names):
    return [part for name in names for part in ("--measure", name)]


def case_file(folder, cases):
    return written(folder, "cases.jsonl", "\n".join(map(json.dumps, cases)))


@pytest.fixture(scope="module")
def hpo(tmp_path_factory, reference_data):
    home = Home(tmp_path_factory.mktemp("hpo-home"))
    home.add("hpo", reference_data / "hpo/phenotype.hpoa.gz", kind="hpoa", ontology=reference_data / "hpo/hp.obo.gz")
    return home


def test_published_data_gives_the_known_figures(hpo, reference_data):
    def evaluate(*options):
        return hpo.cli("evaluate", "hpo", "--json", *options).json()

    unseen = ["--cases", reference_data / "hpo/cases_unseen.jsonl"]
    classic = evaluate(*unseen, *measures("jaccard", "resnik_bma", "jaccard_bma", "likelihood"), "--aggregate", "bma")
    found = figures(classic) | figures(evaluate(*unseen, *measures("phenodigm_bma"), "--aggregate", "one_sided"))
    assert (classic["title"], classic["seeds"]) == ("Cases against 8,351 OMIM diseases", 320)
    assert found.pop("likelihood") >= 0.40
    assert found == pytest.approx(
        {"jaccard": 0.179, "resnik_bma": 0.241, "jaccard_bma": 0.302, "phenodigm_bma, one_sided": 0.305}, abs=0.01
    )

    every_case = evaluate("--cases", reference_data / "hpo/cases_all.jsonl", *measures("likelihood"))
    assert figures(every_case)["likelihood"] >= 0.72

    tried = measures("jaccard", "jaccard_bma", "resnik_bma", "likelihood")
    simulated = evaluate("--repeats", 10, "--aggregate", "bma", *tried)
    assert figures(simulated)["likelihood"] >= 0.86
    for method, published_by_oak in zip(simulated["methods"], [0.456, 0.673, 0.564], strict=False):
        assert min(method["repeats"]) <= published_by_oak <= max(method["repeats"])

    assert evaluate("--cases", reference_data / "hpo/phenopackets", *measures("likelihood"))["seeds"] >= 38


@pytest.mark.parametrize("measure", ["jaccard", "resnik_bma", "likelihood"])
def test_ranks_are_those_of_a_search_with_ties_averaged(random_catalogue, tmp_path, measure):
    cases = [
        {"disease": f"OMIM:{n}", "observed": random_catalogue.present(f"OMIM:{n + n % 3 // 2}")[: 1 + n % 2]}
        for n in range(1, 21)
    ]
    ranks = []
    for case in cases:
        hits = random_catalogue.hits(
            case["observed"], measures={"phenotypes": measure}, filters={"databases": ["OMIM"]}
        )
        score = hits[case["disease"]].match_score
        ranks.append(statistics.mean(hit.rank for hit in hits.values() if hit.match_score == score))

    options = ["--cases", case_file(tmp_path, cases), "--measure", measure, "--aggregate", "bma", "--json"]
    (method,) = random_catalogue.home.cli("evaluate", "diseases", *options).json()["methods"]

    assert {name: metric["value"] for name, metric in method["metrics"].items()} == pytest.approx(
        {
            "mrr": statistics.mean(1 / rank for rank in ranks),
            "hits@1": statistics.mean(rank <= 1 for rank in ranks),
            "hits@5": statistics.mean(rank <= 5 for rank in ranks),
            "median_rank": statistics.median(ranks),
        },
        abs=1e-6,
    )
    assert method["metrics"]["mrr"]["low"] < method["metrics"]["mrr"]["value"] < method["metrics"]["mrr"]["high"]


def test_cases_that_cannot_be_ranked_are_counted_and_named(random_catalogue, tmp_path):
    terms = random_catalogue.present("OMIM:1")
    cases = [
        {"disease": "mim: 1", "observed": [*terms, "HP:9999999"]},
        {"disease": "OMIM:777", "observed": terms},
        {"id": "empty", "disease": "OMIM:2", "observed": []},
    ]
    report = random_catalogue.home.cli("evaluate", "diseases", "--cases", case_file(tmp_path, cases), "--json").json()
    assert report["seeds"] == 1
    assert all(
        named in text for named, text in zip(["OMIM:777", "empty", "HP:9999999"], report["warnings"], strict=True)
    )

    refused = random_catalogue.home.cli("evaluate", "diseases", "--cases", case_file(tmp_path, cases[1:]))
    assert refused.status == 1
    assert "No case can be ranked" in refused.stderr


def simulate(catalogue, *options):
    return catalogue.home.cli("evaluate", "diseases", "--pool", 20, "--pool-terms", 4, 14, *options)


def test_a_simulation_repeats_with_its_seed_and_gets_harder_with_noise(random_catalogue):
    def run(*options):
        return simulate(random_catalogue, "--measure", "likelihood", "--json", *options).json()

    both = run("--seed", 5, "--repeats", 2)
    assert both["seeds"] == 2 * 20 * 3
    assert both["methods"][0]["repeats"] == [figures(run("--seed", seed))["likelihood"] for seed in (5, 6)]
    clean, noisy = (
        figures(run(*options))["likelihood"] for options in (["--noise", 0, "--imprecision", 0], ["--noise", 9])
    )
    assert clean > 0.95 > noisy


def test_the_table_and_the_chart_name_every_measure(random_catalogue, tmp_path):
    shown = simulate(random_catalogue, "--chart", tmp_path / "chart.svg")
    for name in ("jaccard", "ic_jaccard", "jaccard_bma", "resnik_bma", "phenodigm_bma, one_sided", "likelihood"):
        assert f"\n{name} " in shown.stdout
        assert f">{name}<" in (tmp_path / "chart.svg").read_text()


def test_several_models_are_compared_in_one_run(random_catalogue, home, small_model):
    home.add("diseases", random_catalogue.file, kind="hpoa", ontology=random_catalogue.obo)
    same_as_onnx = "Xenova/all-MiniLM-L6-v2"
    options = ["--model", small_model, "--model", same_as_onnx, "--aggregate", "bma", "--noise", 0, "--imprecision", 0]
    found = figures(home.cli("evaluate", "diseases", "--pool", 20, "--pool-terms", 4, 14, "--json", *options).json())

    semantic = [
        f"{measure} ({model})" for measure in ("cosine_bma", "mean_vector") for model in (small_model, same_as_onnx)
    ]
    assert [name for name in found if "(" in name] == semantic
    assert all(found[name] > 0.3 for name in semantic)  # Chance is 0.18.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pool", 31, "--pool-terms", 3, 14], "only 30 diseases"),
        (["--terms", 11], "must not exceed"),
        (["--pool", 2000, "--repeats", 100], "20,000"),
        (["--measure", "cosine_bma"], "vectors"),
        (["--measure", "nearness"], "measures.0"),
        (["--mode", "embedding"], "ranked in full"),
        (["--database", "MONDO"], "no ids from MONDO"),
        (["--hide", "phenotypes"], "No weighted dimension"),
        (["--hide", "phenotypes", "--noise", 1], "more than one objective"),
        (["--chart", "chart.txt"], ".svg"),
        (["--chart", "/no/such/folder/chart.svg"], "cannot be written"),
    ],
)
def test_what_cannot_be_measured_is_refused_with_the_cause(random_catalogue, options, message):
    refused = random_catalogue.home.cli("evaluate", "diseases", *options)
    assert refused.status == 1
    assert message in refused.stderr
