"""Rows as YAML, JSON or tab-separated text. Each distinct value is spelled once, and Arrow joins the rows."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import yaml

from likemine.spreadsheet import as_text

Value = str | float | None


def yaml_text(document: Any) -> str:
    return yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=1 << 20)


@lru_cache(1 << 17)
def _in_yaml(value: str | float) -> str:
    if isinstance(value, float) and "e" not in (plain := repr(value)):
        return plain
    return yaml_text([value])[2:-1]


@lru_cache(1 << 17)
def _in_json(value: str | float) -> str:
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@lru_cache(1 << 17)
def _in_table(value: str | float) -> str:
    text = str(value)
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in '"\t\r\n') else text


@dataclass(frozen=True)
class Layout:
    spell: Callable[[str | float], str]
    field: str  # What stands before a value.
    between_fields: str
    row: tuple[str, str] = ("", "\n")
    between_rows: str = ""
    document: tuple[str, str] = ("", "")
    is_table: bool = False

    def cells(self, name: str, values: Sequence[Value], is_first: bool = False) -> pa.Array:
        """Each value as it stands in a row. Only a table has a place for one that is missing."""
        if self.is_table and name.endswith("_label"):
            values = as_text(pa.array(values, pa.string())).to_pylist()
        lead = (self.between_rows + self.row[0] if is_first else self.between_fields) + self.field.format(name)
        missing, spell = lead if self.is_table else "", self.spell
        return pa.array([missing if value is None else lead + spell(value) for value in values], pa.large_string())

    def write(self, file: IO[bytes], names: Sequence[str], batches: Iterable[list[pa.Array]]) -> None:
        """A batch is the cells of some rows, column by column."""
        file.write(("\t".join(names) + "\n" if self.is_table else self.document[0]).encode())
        skipped = len(self.between_rows)
        for columns in batches:
            if len(rows := joined(*columns, pa.scalar(self.row[1], pa.large_string()))):
                file.write(rows.buffers()[2][skipped : pc.sum(pc.binary_length(rows)).as_py()])
                skipped = 0
        file.write(self.document[1].encode())


def joined(*columns: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*columns, pa.scalar("", pa.large_string()))


_TABLE = Layout(_in_table, "", "\t", is_table=True)
LAYOUTS = {
    "yaml": Layout(_in_yaml, "{}: ", "\n", between_rows="---\n"),
    "json": Layout(_in_json, '"{}": ', ", ", ("\n{", "}"), ",", ("[", "\n]\n")),
    "jsonl": Layout(_in_json, '"{}": ', ", ", ("{", "}\n")),
    "csv": _TABLE,  # OAK's csv is separated by tabs.
    "tsv": _TABLE,
}
