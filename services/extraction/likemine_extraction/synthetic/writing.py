"""Writes a synthetic CDM to a folder, one batch of persons at a time."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from likemine.errors import ConflictError, InvalidRequestError, SourceError
from likemine_extraction.synthetic.events import event_tables
from likemine_extraction.synthetic.persons import draw_persons, person_tables
from likemine_extraction.synthetic.plan import Plan, make_plan

SHARD_PERSONS = 25_000
ROW_GROUP = 250_000
NUMBERED_TABLES = ("condition_occurrence", "drug_exposure", "procedure_occurrence", "measurement")


def write_cdm(
    folder: Path | str,
    persons: int,
    seed: int = 0,
    *,
    flat: bool = False,
    progress: Callable[[float], object] = lambda share: None,
) -> None:
    """Fill a new or empty folder. `flat` makes all concepts equally common; `progress` is told the share done."""
    folder = Path(folder)
    if persons < 1 or seed < 0:
        raise InvalidRequestError("A synthetic source needs at least one person, and a seed of 0 or more.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise ConflictError(f"{folder} is not empty. Choose a new folder for the synthetic source.")
        # An interrupted run must not leave something that reads as a smaller source.
        with TemporaryDirectory(dir=folder, prefix=".") as staging:
            _write_tables(Path(staging), make_plan(persons, seed, flat), persons, seed, progress)
            for entry in list(Path(staging).iterdir()):
                entry.rename(folder / entry.name)
    except OSError as error:
        raise SourceError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def _write_tables(folder: Path, plan: Plan, persons: int, seed: int, progress: Callable[[float], object]) -> None:
    pyarrow.parquet.write_table(plan.vocabulary.concept, folder / "concept.parquet")
    pyarrow.parquet.write_table(plan.vocabulary.concept_ancestor, folder / "concept_ancestor.parquet")
    pyarrow.parquet.write_table(plan.cohort_names(), folder / "cohort_definition.parquet")
    pyarrow.csv.write_csv(plan.definitions(), folder / "subtype_definitions.csv")
    rows_written: Counter[str] = Counter()
    with (folder / "subtypes.csv").open("wb") as labels:
        for shard, start in enumerate(range(0, persons, SHARD_PERSONS)):
            stop = min(persons, start + SHARD_PERSONS)
            rng = np.random.default_rng([seed, shard + 1])
            batch = draw_persons(np.arange(start, stop) + 1, plan, rng)
            tables = person_tables(batch, plan, rng) | event_tables(batch, plan, rng)
            pyarrow.csv.write_csv(tables.pop("subtypes"), labels, pyarrow.csv.WriteOptions(include_header=not shard))
            for name, table in tables.items():
                if name in NUMBERED_TABLES:
                    table = table.add_column(0, f"{name}_id", pa.array(np.arange(len(table)) + rows_written[name] + 1))
                    rows_written[name] += len(table)
                (folder / name).mkdir(exist_ok=True)
                # Dictionaries cost time and save nothing on a column of row ids.
                repeating = [column for column in table.column_names if column != f"{name}_id"]
                path = folder / name / f"part-{shard:05}.parquet"
                pyarrow.parquet.write_table(table, path, row_group_size=ROW_GROUP, use_dictionary=repeating)
            progress(stop / persons)
