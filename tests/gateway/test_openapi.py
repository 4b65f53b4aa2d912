"""The OpenAPI document is complete, its examples work, and nothing that it allows makes the gateway fail."""

import os
import re

import jsonschema_rs
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from likemine.access import Permission
from tests.embedding.clinic import COHORT, clinic_patients, write_clinic
from tests.gateway.requests import keyed_routes, search
from tests.support.platform import Platform

EXAMPLES_PER_ROUTE = int(os.environ.get("FUZZ_EXAMPLES", 8))


def test_every_route_is_described_and_every_body_has_an_example(openapi):
    routes = keyed_routes(openapi)
    assert len({route.operation["operationId"] for route in routes}) == len(routes) > 30
    for route in routes:
        assert route.operation["description"].partition("\n\nNeeds")[0], route
        assert route.requests(), route


def test_every_example_fits_its_schema(openapi):
    schemas = openapi["components"]["schemas"]
    assert {"SearchResponse", "RestrictedSearchResponse", "Job"} <= {n for n, s in schemas.items() if "examples" in s}
    for name, schema in schemas.items():
        validator = jsonschema_rs.Draft202012Validator(openapi | {"$ref": f"#/components/schemas/{name}"})
        for example in schema.get("examples", ()):
            validator.validate(example)


def test_the_reference_page_loads_nothing_from_elsewhere(platform):
    addresses = re.findall(r"""(?:href=|src=|url: )["'](.*?)["']""", platform.get("/docs").text)
    assert len(addresses) == 4
    assert all(address.startswith("/docs/") and platform.get(address).is_success for address in addresses)


@pytest.fixture(scope="module")
def target(tmp_path_factory, postgres):
    """A platform of its own to be changed at random, on PostgreSQL, which is the stricter about values."""
    folder = tmp_path_factory.mktemp("fuzzed")
    options = {"database_url": postgres.new_database(), "workers": '{"scoring.bulk": 0}', "max_queue_depth": 10**6}
    with Platform(folder, ["gateway", "scoring", "cohort"], **options) as platform:
        platform.home.add("demo", write_clinic(folder / "cdm", clinic_patients(60)))
        yield platform


def test_schemathesis_finds_no_server_error(target):
    client = target.client(target.key(*Permission))
    known = {"source_id": "demo", "person_id": "1", "person_a": "1", "person_b": "2", "feature_set": "default"}
    known |= {"cohort_id": COHORT, "cohort_definition_id": COHORT, "job_id": search(client).json()["job_id"]}
    schema = schemathesis.openapi.from_dict(target.get("/openapi.json").json())
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = set()

    # What is switched off or deleted last cannot spoil the other routes' cases.
    for operation in sorted(operations, key=lambda operation: operation.method.upper() in ("PATCH", "PUT", "DELETE")):

        @settings(max_examples=EXAMPLES_PER_ROUTE, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]), st.booleans())
        def check(case, is_random):
            if not is_random:  # Random names find nothing, and so would never reach a worker.
                for part in (case.path_parameters, case.query, case.body):
                    if isinstance(part, dict):
                        part.update({name: known[name] for name in part if name in known and part[name] is not None})
            response = case.call(base_url=target.url, headers={"Authorization": f"Bearer {client.key}"})
            statuses.add(response.status_code)
            case.validate_response(response, checks=checks)

        check()
    assert {200, 202, 404, 422} <= statuses
    assert "crashed" not in target.logs()
