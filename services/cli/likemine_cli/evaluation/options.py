"""Options that say what to measure, and the objective that they make."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from likemine.errors import InvalidRequestError

if TYPE_CHECKING:
    from likemine.workspace import Workspace

PLANTED_SUBTYPES = "subtypes.csv"


def for_patients(*names: str, metavar: str | None = None, text: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Objective, for patients")


def for_diseases(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Objective, for a disease catalogue")


LabelFile = Annotated[Path | None, for_patients("--labels", metavar="FILE", text="A table of person_id and label.")]
Cohorts = Annotated[list[int] | None, for_patients("--cohort", metavar="ID", text="A cohort as a label. Repeat it.")]
Subtypes = Annotated[bool, for_patients("--subtypes", text="A synthetic source's planted subtypes as the labels.")]
LabelledOnly = Annotated[bool, for_patients("--labelled-only", text="Leave persons without a label out.")]
Hide = Annotated[str | None, for_patients(metavar="DIMENSION", text="Predict it from the other dimensions.")]
Outcomes = Annotated[
    list[str] | None, for_patients("--outcome", metavar="death|CONCEPT", text="Predict it in an anchored feature set.")
]
TriedMeasures = Annotated[
    list[str] | None, typer.Option("--measure", metavar="M", help="A measure to try. Repeat it; by default, all.")
]
Neighbours = Annotated[
    int | None, typer.Option("--k", "-k", metavar="N", help="Neighbours of a seed: 25 unless given.")
]
RandomSeed = Annotated[int | None, typer.Option("--seed", metavar="S", help="Of the random draws: 0 unless given.")]


def patient_objectives(
    workspace: "Workspace",
    name: str,
    label_file: Path | None,
    cohorts: list[int] | None,
    subtypes: bool,
    labelled_only: bool,
    hide: str | None,
    outcomes: list[str] | None,
) -> list[dict[str, Any]]:
    """Those that the options ask for."""
    objectives: list[dict[str, Any]] = []
    if label_file or cohorts or subtypes:
        groups = _groups(workspace, name, label_file, subtypes) if label_file or subtypes else {}
        objectives.append(
            {"kind": "labels", "cohort_ids": cohorts or [], "groups": groups, "labelled_only": labelled_only}
        )
    elif labelled_only:
        raise InvalidRequestError("--labelled-only goes with --labels, --cohort or --subtypes.")
    if hide:
        objectives.append({"kind": "dimension", "dimension": hide})
    if outcomes:
        concepts = [outcome for outcome in outcomes if outcome.lower() != "death"]
        if 0 < len(concepts) < len(outcomes):
            raise InvalidRequestError("--outcome is either death or concepts.")
        objectives.append({"kind": "outcome", "concept_ids": concepts})
    return objectives


def at_most_one(objectives: list[dict[str, Any]]) -> dict[str, Any] | None:
    if len(objectives) > 1:
        kinds = " and ".join(objective["kind"] for objective in objectives)
        raise InvalidRequestError(f"The options ask for more than one objective: {kinds}. Choose one.")
    return objectives[0] if objectives else None


def _groups(workspace: "Workspace", name: str, label_file: Path | None, subtypes: bool) -> dict[str, list[str]]:
    from likemine.sources import find_source
    from likemine_cli.evaluation.files import read_labels

    if label_file and subtypes:
        raise InvalidRequestError("Give --labels or --subtypes, not both.")
    with workspace.database.connect() as connection:
        spec = find_source(connection, name).spec
    file = label_file or Path(spec.location, PLANTED_SUBTYPES)
    if subtypes and not file.is_file():
        raise InvalidRequestError(f"{name} has no {PLANTED_SUBTYPES}: `likemine synth` writes one. Use --labels.")
    return read_labels(file, text_ids=spec.kind != "omop")
