"""What the converters of ids, numbers and dates have in common."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_MISSING = pa.array(["", ".", "null", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "\\n"])


class BadValueError(ValueError):
    """A cell that cannot be read. The caller adds the table and the column."""

    def __init__(self, value: object, reason: str) -> None:
        super().__init__(f"{str(value)[:80]!r} {reason}")


def refuse_any(values: pa.Array, faulty: pa.Array, reason: str) -> None:
    if pc.any(faulty).as_py():
        raise BadValueError(values.filter(faulty)[0].as_py(), reason)


def tidied(values: pa.Array) -> pa.Array:
    """As text without padding, and null for each tool's way of writing that a value is missing."""
    text = pc.utf8_trim_whitespace(values.cast(pa.string()))
    return pc.if_else(pc.is_in(pc.ascii_lower(text), _MISSING), None, text)


def plainly(text: pa.Array, target: pa.DataType) -> pa.Array | None:
    """The fast way, or None unless all the text is spelled as Arrow would write it."""
    with suppress(pa.ArrowInvalid):
        text[:64].cast(target)  # Arrow fails slowly on a long array that is wrong throughout.
        return text.cast(target)
    return None


class Spellings:
    """Rival ways to read a column's text. Its values rule some out, and those that remain must agree."""

    def __init__(self, parsers: Mapping[str, Callable[[str], Any]], target: pa.DataType) -> None:
        self.parsers = dict(parsers)
        self.target = target

    def read(self, text: pa.Array) -> pa.Array:
        encoded = text.dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        readings, refusals = {}, []
        for name, parse in self.parsers.items():
            values = []
            try:
                for spelled in distinct:
                    values.append(parse(spelled))
                readings[name] = values
            except BadValueError as refusal:
                refusals.append((len(values), refusal))
        if not readings:
            raise max(refusals, key=lambda refusal: refusal[0])[1]
        for spelled, *meanings in zip(distinct, *readings.values(), strict=True):
            if len(set(meanings)) > 1:
                raise BadValueError(spelled, f"could be either {' or '.join(readings)}, and no other value settles it")
        self.parsers = {name: self.parsers[name] for name in readings}
        return pa.array(next(iter(readings.values())), self.target).take(encoded.indices)
