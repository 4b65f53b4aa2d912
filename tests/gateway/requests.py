"""Requests for any route, made from its examples in the OpenAPI document."""

from typing import NamedTuple

SEARCH = "/patient-similarity/search"
ASYNC = {"Prefer": "respond-async"}


def search(client, headers=None, **fields):
    return client.post(SEARCH, json={"source_id": "demo", "person_id": 1} | fields, headers=headers)


class Route(NamedTuple):
    method: str
    path: str
    operation: dict

    def __str__(self):
        return f"{self.method} {self.path}"

    @property
    def permissions(self):
        return self.operation["security"][0]["bearer"]

    def requests(self, **values):
        """Arguments for `client.request`, one set for each example. `values` replace parameters and fields by name."""
        parameters = [parameter for parameter in self.operation.get("parameters", ()) if parameter.get("required")]
        given = {p["name"]: values[p["name"]] if p["name"] in values else p["example"] for p in parameters}
        query = {p["name"]: given[p["name"]] for p in parameters if p["in"] == "query"}
        request = {"method": self.method, "url": self.path.format(**given), "params": query}
        content = self.operation.get("requestBody", {}).get("content", {})
        if "application/json" in content:
            bodies = [example["value"] for example in content["application/json"]["examples"].values()]
            return [
                request | {"json": {key: values.get(key, value) for key, value in body.items()}}
                for body in bodies
                if body.get("source_id", "demo") == "demo"
            ]
        uploads = [{"content": body["example"], "headers": {"Content-Type": kind}} for kind, body in content.items()]
        return [request | upload for upload in uploads] or [request]


def keyed_routes(openapi):
    return [
        Route(method.upper(), path.removeprefix("/api/v1"), operation)
        for path, operations in openapi["paths"].items()
        for method, operation in operations.items()
        if path.startswith("/api/v1/")
    ]
