"""A Likemine home that tests drive in their own process, as the command line does."""

import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from likemine.api.search import CompareRequest, SearchRequest
from likemine.api.sources import ComputeRequest
from likemine.settings import Settings
from likemine.sources import SourceSpec, add_source, find_source, published_snapshot
from likemine.work.compute import plan_compute
from likemine.work.search import plan_compare, plan_search
from likemine.workspace import Workspace
from likemine_cli import bootstrap, main


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)


class Home:
    def __init__(self, folder, **settings):
        self.folder = folder
        self.workspace = Workspace(Settings(home=folder, **settings))
        self.environment = {f"LIKEMINE_{k.upper()}": str(v) for k, v in {"home": folder, **settings}.items()}

    def run(self, plan, request):
        return bootstrap.run(self.workspace, plan, request)

    def add(self, name, location, compute=True, **spec):
        """Register a source and compute it."""
        spec = SourceSpec(location=str(location), **{key: str(value) for key, value in spec.items()})
        with self.workspace.database.begin() as connection:
            source = add_source(connection, name, spec)
        if compute:
            self.compute(name)
        return source

    def compute(self, name, **fields):
        return self.run(plan_compute, ComputeRequest(source_id=name, **fields))

    def search(self, name, **fields):
        return self.run(plan_search, SearchRequest(source_id=name, **fields))

    def compare(self, name, person_a, person_b, **fields):
        return self.run(plan_compare, CompareRequest(source_id=name, person_a=person_a, person_b=person_b, **fields))

    def snapshot(self, name, feature_set="default"):
        with self.workspace.database.connect() as connection:
            published = published_snapshot(connection, find_source(connection, name), feature_set)
        return self.workspace.snapshot(published.id)

    def cli(self, *arguments):
        """Run `likemine` from its entry point, without the cost of a new process."""
        stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with (
            patch.dict(os.environ, self.environment),
            patch.object(sys, "argv", ["likemine", *map(str, arguments)]),
            redirect_stdout(stdout),
            redirect_stderr(stderr),
            pytest.raises(SystemExit) as ended,
        ):
            main.run()
        return Finished(ended.value.code or 0, stdout.buffer.getvalue().decode(), stderr.buffer.getvalue().decode())


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture(scope="session")
def synthetic_cdm(tmp_path_factory):
    """A synthetic CDM of 2,000 persons. Tests only read it."""
    from likemine_extraction.synthetic import write_cdm

    folder = tmp_path_factory.mktemp("synthetic") / "cdm"
    write_cdm(folder, 2000)
    return folder


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory, synthetic_cdm):
    """A home in which `synthetic_cdm` is computed as the source "demo". Tests may add to it, but change nothing."""
    home = Home(tmp_path_factory.mktemp("demo-home"))
    home.add("demo", synthetic_cdm)
    return home
