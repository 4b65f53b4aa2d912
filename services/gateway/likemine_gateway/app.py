"""Puts the gateway together."""

import asyncio
import gc
import importlib
import pkgutil
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from pydantic.warnings import UnsupportedFieldAttributeWarning

from likemine.jobs.retention import remove_abandoned_files, remove_expired
from likemine.jobs.running import repeating
from likemine.jobs.sweep import SWEEP_SECONDS, sweep
from likemine.workspace import Workspace
from likemine_gateway import routes
from likemine_gateway.calls import API
from likemine_gateway.front import Front
from likemine_gateway.gateway import Gateway
from likemine_gateway.problems import EXPECTED, problem_for
from likemine_gateway.reference import add_reference

ABANDONED_FILES_SECONDS = 5
RETENTION_SECONDS = 300


def create_app(workspace: Workspace) -> FastAPI:
    # FastAPI causes this warning, and silences it only for models that are built at import.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = FastAPI(
        title="Likemine",
        version=version("likemine"),
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # It would export URLs and errors' messages.
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.gateway = gateway = Gateway(workspace)
    app.add_middleware(Front, gateway=gateway)
    for kind in EXPECTED:
        app.add_exception_handler(kind, _answer_with_problem)
    modules = [importlib.import_module(f"{routes.__name__}.{m.name}") for m in pkgutil.iter_modules(routes.__path__)]
    for name, prefix in (("router", API), ("open_router", "")):
        for module in modules:
            if router := getattr(module, name, None):
                app.include_router(router, prefix=prefix)
    add_reference(app)
    return app


def serve(workspace: Workspace) -> None:
    settings = workspace.settings
    app = create_app(workspace)
    app.openapi()  # This builds every route and model now, rather than in the first requests.
    gc.freeze()  # A full collection over all that was imported would stall every open request.
    # Uvicorn's access log would hold query strings, and so person ids.
    uvicorn.run(
        app,
        host=settings.host,
        port=settings.port,
        access_log=False,
        log_config=None,
        server_header=False,
        timeout_graceful_shutdown=5,
    )


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway: Gateway = app.state.gateway

    listener = asyncio.create_task(gateway.endings.listen())
    with (
        repeating(sweep, SWEEP_SECONDS, gateway.workspace, gateway.broker),
        repeating(remove_abandoned_files, ABANDONED_FILES_SECONDS, gateway.workspace),
        repeating(remove_expired, RETENTION_SECONDS, gateway.workspace),
    ):
        yield
    listener.cancel()


async def _answer_with_problem(_: Request, error: Exception) -> Response:
    return problem_for(error)
