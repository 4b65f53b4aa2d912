from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from likemine.access import Permission
from likemine.audit import accesses
from likemine.workspace import Workspace


@pytest.fixture
def second_gateway(platform):
    """Makes a client of one more gateway on the platform's queues and database, with other settings."""
    from likemine_gateway.app import create_app

    with ExitStack() as stack:

        def make(**settings):
            app = create_app(Workspace(platform.workspace.settings.model_copy(update=settings)))
            headers = {"Authorization": f"Bearer {platform.key(*Permission)}"}
            return stack.enter_context(TestClient(app, base_url="http://gateway/api/v1", headers=headers))

        yield make


@pytest.fixture
def audit_of(platform):
    def entries(who):
        with platform.workspace.database.connect() as connection:
            return list(accesses(connection, who=who))

    return entries


@pytest.fixture(scope="session")
def openapi(platform):
    return platform.get("/openapi.json").json()


@pytest.fixture(scope="session")
def uncomputed(platform, synthetic_cdm):
    platform.add_source("uncomputed", synthetic_cdm, compute=False)
    return "uncomputed"
