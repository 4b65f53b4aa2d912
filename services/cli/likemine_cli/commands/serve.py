"""Running and looking after the services."""

from typing import Annotated, Literal

import typer

from likemine_cli.output import say

app = typer.Typer()
Service = Literal["gateway", "extraction", "embedding", "scoring", "cohort"]


@app.command()
def up(
    demo: Annotated[bool, typer.Option("--demo", help='Make the source "demo", search it and print a key.')] = False,
    persons: Annotated[int | None, typer.Option(min=100, help="The size of the demo source.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="8000 unless set; 0 is any free port.")] = None,
) -> None:
    """Run Redis, the gateway and the four workers. Ctrl-C stops them all."""
    from likemine_cli.bootstrap import read_settings
    from likemine_cli.serving.up import run_everything

    settings = read_settings()
    run_everything(settings if port is None else settings.model_copy(update={"port": port}), demo, persons)


@app.command()
def serve(
    service: Annotated[Service, typer.Argument()],
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The gateway's port, or a worker's for /healthz and /metrics.")
    ] = None,
) -> None:
    """Run one service, on the Redis at LIKEMINE_REDIS_URL."""
    from likemine.errors import InvalidRequestError
    from likemine.jobs.kinds import Queue
    from likemine.logs import configure_logging
    from likemine.workspace import Workspace
    from likemine_cli.bootstrap import read_settings

    settings = read_settings()
    if "redis_url" not in settings.model_fields_set:
        raise InvalidRequestError("Set LIKEMINE_REDIS_URL to the Redis that the services share, or use `likemine up`.")
    workspace = Workspace(settings if port is None else settings.model_copy(update={"port": port}))
    configure_logging(service, settings.log_level)
    if service == "gateway":
        from likemine_gateway.app import serve as serve_gateway

        serve_gateway(workspace)
        return

    from likemine_cli.serving.supervisor import Supervisor, worker_roles

    workspace.database.dispose()
    with Supervisor({}) as supervisor:
        supervisor.start(*worker_roles(settings, (queue for queue in Queue if queue.service == service)))
        if port is not None:
            from likemine_cli.serving.probes import serve_probes

            serve_probes(settings, port, supervisor)
        supervisor.watch()


@app.command()
def migrate() -> None:
    """Create or upgrade the app database. Every other command does this too when it has to."""
    from likemine.db.engine import LATEST_REVISION
    from likemine_cli.bootstrap import open_workspace

    open_workspace()
    say(f"The app database is at revision {LATEST_REVISION}.")


@app.command()
def clean() -> None:
    """Remove expired jobs and unused snapshots now. A gateway does this every few minutes."""
    from likemine.jobs.retention import remove_expired
    from likemine_cli.bootstrap import open_workspace

    removed = remove_expired(open_workspace())
    say(f"Removed {removed.jobs:,} jobs and {removed.snapshots:,} snapshots.")
