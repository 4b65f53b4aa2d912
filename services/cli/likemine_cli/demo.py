"""The source "demo": made-up patients, computed whole and as they were at sequencing."""

import shutil

from likemine.api.search import SearchRequest
from likemine.api.sources import DEFAULT_FEATURE_SET, Anchor, ComputeRequest
from likemine.errors import ConflictError
from likemine.sources import SourceSpec, add_source, all_sources
from likemine.status import source_status
from likemine.work.compute import plan_compute
from likemine.workspace import Workspace
from likemine_cli.bootstrap import run
from likemine_cli.output import progress_bar
from likemine_extraction.synthetic import EXAMPLE_PERSON_ID, TUMOUR_MARKER_ID, write_cdm

NAME = "demo"
PERSONS = 10_000
EXAMPLE_SEARCH = SearchRequest(source_id=NAME, person_id=str(EXAMPLE_PERSON_ID), limit=10)
FEATURE_SETS = [
    ComputeRequest(source_id=NAME),
    ComputeRequest(
        source_id=NAME, feature_set="at-sequencing", anchor=Anchor(first_variant=True), pinned_labs=[TUMOUR_MARKER_ID]
    ),
]


def ensure_demo(workspace: Workspace, persons: int | None = None) -> None:
    """Make what is missing. Without `persons`, a demo of any size is kept."""
    folder = workspace.settings.home.resolve() / "demo-cdm"
    with workspace.database.begin() as connection:
        source = next((source for source in all_sources(connection) if source.name == NAME), None)
        source = source or add_source(connection, NAME, SourceSpec(location=str(folder)))
        if source.spec.location != str(folder):
            raise ConflictError(f"You have a source of your own named {NAME}. Set LIKEMINE_HOME to another folder.")
        status = source_status(connection, workspace.settings, source, DEFAULT_FEATURE_SET)
    is_outdated = not status.computed or not folder.exists() or persons not in (None, status.persons)
    if is_outdated:
        if folder.exists():
            shutil.rmtree(folder)
        with progress_bar("Making up patients") as show:
            write_cdm(folder, persons or PERSONS, progress=lambda done: show(done, None))
    for request in FEATURE_SETS:
        if is_outdated or request.feature_set not in status.feature_sets:
            run(workspace, plan_compute, request, f"Computing the feature set {request.feature_set}")
