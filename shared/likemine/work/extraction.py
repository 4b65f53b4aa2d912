"""The steps of extracting an OMOP source. They hand arrays on in scratch folders, which their results name."""

from pydantic import JsonValue

from likemine.api.common import Result
from likemine.api.sources import FeatureSetRules, Finding
from likemine.jobs.kinds import JobKind, Queue, Task
from likemine.work.references import CohortReference


class Step(Result):
    scratch: str
    findings: list[Finding]


class PersonsTask(Task):
    source_id: int
    anchor_cohort: CohortReference | None


class Piece(Task):
    """One of the parts of a table that can be read side by side."""

    table: str
    part: JsonValue = None


class PersonsStep(Step):
    pieces: list[Piece]


class ScanTask(Task):
    source_id: int
    persons: str
    piece: Piece


class CatalogueTask(Task):
    source_id: int
    rules: FeatureSetRules
    persons: str
    scans: dict[str, list[str]]  # By table.


class CatalogueStep(Step):
    bounds: list[int]  # Where the person ranges start, and where the last one ends.


class RangeTask(Task):
    rules: FeatureSetRules
    persons: str
    catalogue: str
    start: int
    stop: int


READ_PERSONS = JobKind("read-persons", Queue.EXTRACTION, PersonsTask, PersonsStep, interactive=False)
SCAN_TABLE = JobKind("scan-table", Queue.EXTRACTION, ScanTask, Step, interactive=False, threaded=True)
CATALOGUE_CONCEPTS = JobKind("catalogue-concepts", Queue.EXTRACTION, CatalogueTask, CatalogueStep, interactive=False)
EXTRACT_RANGE = JobKind("extract-range", Queue.EXTRACTION, RangeTask, Step, interactive=False, threaded=True)
