"""Results that a separate program worked out for the public OMOP datasets."""

import json

import pytest

TOLERANCE = 1e-4

# Where each dataset is in the reference data, and the name of its expected results.
DATASETS = {
    "gibleed": ("omop/gibleed/eunomia.duckdb", "gibleed"),
    "mimic": ("omop/mimic_iv_demo", "mimic_iv_demo"),
    "synthea-csv": ("omop/synthea27nj/Synthea27Nj_5.4.zip", "synthea27nj"),
    "synthea-parquet": ("omop/synthea27nj/Synthea27NjParquet_5.4.zip", "synthea27nj"),
}


def expected_searches(reference_data, dataset):
    """Pairs of a search body without its source, and the hits that it should give."""
    lines = (reference_data / "expected" / f"{DATASETS[dataset][1]}.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    return [({key: case[key] for key in ("person_id", "weights", "limit")}, case["similar_patients"]) for case in cases]


def assert_same_hits(found, expected):
    """Hits as JSON. Persons may swap, or differ at the cut, only where their scores are within the tolerance."""
    assert [hit["match_score"] for hit in found] == pytest.approx(
        [hit["match_score"] for hit in expected], abs=TOLERANCE
    )
    by_person = {str(hit["person_id"]): hit for hit in expected}
    for hit in found:
        if (wanted := by_person.get(hit["person_id"])) is None:
            assert hit["match_score"] == pytest.approx(expected[-1]["match_score"], abs=TOLERANCE)
            continue
        for field in ("match_score", "overall_score", "coverage"):
            assert hit[field] == pytest.approx(wanted[field], abs=TOLERANCE), field
        scores = {key: hit["dimension_scores"][key] for key in wanted["dimension_scores"]}
        assert scores == pytest.approx(wanted["dimension_scores"], abs=TOLERANCE)
