"""The OpenAPI document, and the page that shows it."""

import json
from importlib.resources import files
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from swagger_ui_bundle import swagger_ui_path

from likemine.api.jobs import Problem
from likemine_gateway.calls import API
from likemine_gateway.problems import MEDIA_TYPE

DESCRIPTION = """Finds the patients most like a patient, a cohort or a profile, and explains every score.

All work is a job. A request waits for its job and answers 200, or 202 with the job if it takes longer.
Without the permission `profiles.view`, an answer has the `Restricted…` form, which identifies no patient.
Person ids may be sent as numbers or strings, and always come back as strings."""

_ERRORS = {
    "401": "The key is missing, unknown or revoked.",
    "403": "The key lacks a permission, or may not use the source.",
    "404": "There is no such source, person, cohort or job.",
    "409": "Something has to happen first, such as computing the source. `detail` says what.",
    "413": "The input is past a limit.",
    "422": "The request is not valid. `detail` names the field.",
    "429": "The caller is over its rate limit. Wait for `Retry-After` seconds.",
    "503": "No worker is up, or the queue is full. Wait for `Retry-After` seconds.",
}
_PARAMETER_EXAMPLES = {
    "name": "example",
    "cohort_id": 1,
    "job_id": "3f2b8c1e9a4d4e0f8b7a6c5d4e3f2a1b",
    "source_id": "demo",
    "person_a": "1",
    "person_b": "2",
    "q": "chronic",
    "key": "genomics",
}
_BEARER = {"type": "http", "scheme": "bearer", "description": "A key from `likemine key create`, or a provider's JWT."}


def add_reference(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        if app.openapi_schema is None:
            _complete(generate())
        return generate()

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return get_swagger_ui_html(
            openapi_url="/docs/openapi.json",
            title="Likemine API",
            swagger_js_url="/docs/swagger-ui-bundle.js",
            swagger_css_url="/docs/swagger-ui.css",
            swagger_favicon_url="/docs/favicon-32x32.png",
            swagger_ui_parameters={"validatorUrl": None},
        )

    @app.get("/docs/openapi.json", include_in_schema=False)
    def relabelled() -> dict[str, Any]:
        """The packaged Swagger UI refuses version 3.1 by its number, but shows it well."""
        return openapi() | {"openapi": "3.0.3"}

    app.openapi = openapi  # type: ignore[method-assign]
    app.mount("/docs", StaticFiles(directory=swagger_ui_path))


def _complete(document: dict[str, Any]) -> None:
    """Add what all keyed routes share."""
    document["info"]["description"] = DESCRIPTION
    components = document["components"]
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    components["schemas"] |= problem.pop("$defs") | {"Problem": problem}
    for unused in ("HTTPValidationError", "ValidationError"):
        del components["schemas"][unused]
    for name, example in json.loads(files(__package__).joinpath("examples.json").read_text()).items():
        components["schemas"][name]["examples"] = [example]
    components["securitySchemes"] = {"bearer": _BEARER}
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    components["responses"] = {status: {"description": text, "content": content} for status, text in _ERRORS.items()}
    for path, operations in document["paths"].items():
        for operation in operations.values() if path.startswith(API) else ():
            operation["responses"] |= {status: {"$ref": f"#/components/responses/{status}"} for status in _ERRORS}
            _add_examples(operation, components["schemas"])
            if permissions := operation.setdefault("security", [{"bearer": []}])[0]["bearer"]:
                needs = " and ".join(f"`{name}`" for name in permissions)
                operation["description"] = f"{operation.get('description', '')}\n\nNeeds {needs}."


def _add_examples(operation: dict[str, Any], schemas: dict[str, Any]) -> None:
    """Tools look for a body's examples beside its schema, not inside it."""
    for parameter in operation.get("parameters", ()):
        if parameter.get("required") and parameter["name"] in _PARAMETER_EXAMPLES:
            parameter["example"] = _PARAMETER_EXAMPLES[parameter["name"]]
    for body in (operation.get("requestBody", {}), *operation["responses"].values()):
        content = body.get("content", {}).get("application/json", {})
        schema = content.get("schema", {})
        names = [choice.get("$ref", "").rpartition("/")[2] for choice in schema.get("anyOf", [schema])]
        examples = {
            f"{name} {number}": {"value": example}
            for name in filter(None, names)
            for number, example in enumerate(schemas[name].get("examples", ()), start=1)
        }
        if examples:
            content["examples"] = examples
