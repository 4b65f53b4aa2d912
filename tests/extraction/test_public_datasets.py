"""Public CDMs give the results that a separate program worked out, from their own files and from databases."""

import json

import pytest

from likemine.cdm import open_tables
from likemine.tabular import collect
from likemine_extraction.omop.schema import COLUMNS
from tests.extraction import cdms
from tests.extraction.databases import write_postgresql, write_sqlite
from tests.support.expected import DATASETS, assert_same_hits, expected_searches


def tables_of(location):
    with open_tables(str(location)) as tables:
        return {
            name: collect(tables.batches(name, wanted), wanted) for name, wanted in COLUMNS.items() if tables.has(name)
        }


@pytest.mark.parametrize(
    ("dataset", "storage"),
    [(dataset, "as published") for dataset in DATASETS]
    + [(dataset, storage) for dataset in ("gibleed", "mimic", "synthea-csv") for storage in ("postgresql", "sqlite")],
)
def test_expected_results_through_the_command_line(home, reference_data, request, tmp_path, dataset, storage):
    location = reference_data / DATASETS[dataset][0]
    if storage == "postgresql":
        location = write_postgresql(request.getfixturevalue("postgres").new_database(), tables_of(location))
    elif storage == "sqlite":
        location = write_sqlite(tmp_path / "cdm.sqlite", tables_of(location))
    assert home.cli("source", "add", "cdm", location).status == 0
    assert home.cli("compute", "cdm").status == 0

    bodies, expected = zip(*expected_searches(reference_data, dataset), strict=True)
    (requests := tmp_path / "requests.jsonl").write_text("\n".join(map(json.dumps, bodies)))
    answers = home.cli("search", "cdm", "--requests", requests).stdout.splitlines()
    for answer, hits in zip(answers, expected, strict=True):
        assert_same_hits(json.loads(answer)["similar_patients"], hits)


def test_ages_are_right_where_dates_were_shifted_into_the_future(sources, reference_data):
    ages = [person["age"] for person in cdms.read(sources, reference_data / DATASETS["mimic"][0])["persons"].values()]
    assert (min(ages), max(ages)) == (21, 93)


def test_the_faults_of_gibleed_are_reported(sources, reference_data):
    found = cdms.findings(sources.snapshot(cdms.extract(sources, reference_data / DATASETS["gibleed"][0])))
    assert found["observation_period", "unknown_person"] == 2649
    assert found["drug_exposure", "repeated_row_id"] == 4384
    assert {("death", "empty_table"), ("drug_exposure", "no_ingredient")} <= found.keys()
