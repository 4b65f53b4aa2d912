import pytest

from tests.gateway.requests import SEARCH
from tests.support.expected import DATASETS, assert_same_hits, expected_searches


@pytest.mark.parametrize("dataset", DATASETS)
def test_a_public_dataset_gives_its_expected_results_over_http(platform, reference_data, dataset):
    name = f"http-{dataset}"
    platform.add_source(name, reference_data / DATASETS[dataset][0])
    searches = expected_searches(reference_data, dataset)
    assert searches
    for body, expected in searches:
        assert_same_hits(
            platform.full.post(SEARCH, json=body | {"source_id": name}).json()["similar_patients"], expected
        )
