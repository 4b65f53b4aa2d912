"""What `likemine up --demo` shows once the services are up."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx2

from likemine.access import Permission
from likemine.api.jobs import Job
from likemine.api.results import SearchResponse
from likemine.api.sources import Status
from likemine.errors import LikemineError, NotFoundError
from likemine.keys import create_key, revoke_keys
from likemine.workspace import Workspace
from likemine_cli.demo import EXAMPLE_SEARCH, NAME
from likemine_cli.output import say
from likemine_cli.rendering import show_search

CALLER = "(demo)"  # No key that the operator makes can have this name.
ROUTES = "/api/v1/patient-similarity"


@contextmanager
def demo_key(workspace: Workspace) -> Iterator[str]:
    """It allows everything and is shown on the screen, so it lasts only for this run."""

    def revoke() -> None:
        with workspace.database.begin() as connection, suppress(NotFoundError):
            revoke_keys(connection, CALLER)

    revoke()  # There is one if the last run was killed.
    with workspace.database.begin() as connection:
        key = create_key(connection, CALLER, [*Permission])
    try:
        yield key
    finally:
        revoke()


def give_tour(client: httpx2.Client, url: str, key: str) -> None:
    client.headers.update({"Authorization": f"Bearer {key}", "Prefer": "wait=60"})
    response = client.post(f"{ROUTES}/search", json=EXAMPLE_SEARCH.model_dump(mode="json", exclude_unset=True))
    if response.status_code != 200:
        raise LikemineError(f"The demo search answered {response.status_code}: {response.text}")
    say("This search went through the gateway and the queue:\n")
    show_search(SearchResponse.model_validate_json(response.content))
    say(f"\nOpen       {url}/#source={NAME}&person={EXAMPLE_SEARCH.person_id}&key={key}")
    say(f"Dashboard  {url}/ops\nAPI        {url}/docs\nKey        {key}")
    say("\nCtrl-C stops everything, and revokes this key. `likemine key create NAME` makes a lasting one.")

    vectors = Status.model_validate_json(client.get(f"{ROUTES}/status/{NAME}").content).vectors
    if vectors.state in ("missing", "failed"):
        say("Adding vectors for embedding mode in the background. The first time, this downloads a model.")
        accepted = client.post(f"{ROUTES}/embed", json={"source_id": NAME}, headers={"Prefer": "respond-async"})
        threading.Thread(target=_report_embedding, args=(client, accepted.headers["Location"]), daemon=True).start()


def _report_embedding(client: httpx2.Client, location: str) -> None:
    with suppress(httpx2.HTTPError):  # The gateway has stopped. The source's status still tells.
        while not (job := Job.model_validate_json(client.get(location).raise_for_status().content)).finished_at:
            pass  # Each request waits for up to a minute.
        say(f"Searches run in interpretable mode: {job.error.message}" if job.error else "Embedding mode is ready.")
