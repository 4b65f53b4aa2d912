"""Seeds and whole searches that come in files."""

from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel, TypeAdapter, ValidationError

from likemine.api.jobs import JobError
from likemine.api.search import Profile, SearchRequest
from likemine.errors import InvalidRequestError, LikemineError
from likemine.ontology.phenopacket import read_phenopacket
from likemine.work.search import plan_search
from likemine.workspace import Workspace
from likemine_cli.bootstrap import run
from likemine_cli.main import describe
from likemine_cli.output import print_json, warn

_BODY = TypeAdapter(dict[str, Any])


class FailedLine(BaseModel):
    line: int
    error: JobError


def read_profile(phenopacket: Path | None, profile: Path | None) -> Profile | None:
    if phenopacket is not None:
        return read_phenopacket(phenopacket).profile
    try:
        return None if profile is None else Profile.model_validate_json(_text(profile))
    except ValidationError as error:
        raise InvalidRequestError(f"{profile}: {describe(error)}") from None


def answer_lines(workspace: Workspace, path: Path, defaults: dict[str, Any]) -> None:
    """A line that fails gives its error in its place, so that answers stay beside their requests."""
    failed = False
    for number, line in enumerate(_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            print_json(run(workspace, plan_search, SearchRequest.model_validate(defaults | _BODY.validate_json(line))))
        except (LikemineError, ValidationError) as error:
            failed = True
            code = error.code if isinstance(error, LikemineError) else InvalidRequestError.code
            print_json(FailedLine(line=number, error=JobError(code=code, message=str(describe(error)))))
            warn([f"{path}, line {number}: {describe(error)}"], "Error")
    raise typer.Exit(failed)


def _text(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidRequestError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if not text.strip():
        raise InvalidRequestError(f"{path} is empty.")
    return text
