"""The one place where the services are wired together."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

from pydantic import ValidationError
from sqlalchemy import Connection

from likemine.access import OPERATOR, Caller
from likemine.api.common import message_of
from likemine.errors import InvalidRequestError
from likemine.jobs.inline import InlineRunner
from likemine.jobs.kinds import Order, Queue, ResultT
from likemine.jobs.running import Handler
from likemine.settings import Settings
from likemine.workspace import Workspace
from likemine_cli.output import progress_bar

RequestT = TypeVar("RequestT")
Plan = Callable[[Connection, Caller, RequestT], Order[Any, ResultT]]


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (
            f"LIKEMINE_{'_'.join(map(str, fault['loc'])).upper()}: {message_of(fault)}" for fault in error.errors()
        )
        raise InvalidRequestError("; ".join(faults)) from None


def open_workspace() -> Workspace:
    return Workspace(read_settings())


def find_handler(queue: str, kind: str) -> Handler:
    """A handler is imported when it is first needed, so a process loads only the engines that it runs."""
    module = import_module(f"likemine_{Queue(queue).service}.jobs.{kind.replace('-', '_')}")
    return cast(Handler, module.handle)


def run(workspace: Workspace, plan: Plan[RequestT, ResultT], request: RequestT, doing: str | None = None) -> ResultT:
    """Answer a request as the gateway would, but in this process. With `doing`, a progress bar says so meanwhile."""
    with workspace.database.connect() as connection:
        order = plan(connection, OPERATOR, request)
    runner = InlineRunner(workspace, find_handler)
    if doing is None:
        return runner.run(order)
    with progress_bar(doing) as show:
        return runner.run(order, show)
