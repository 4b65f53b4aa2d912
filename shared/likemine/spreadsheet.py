"""Text for files that people open in a spreadsheet."""

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA_START = r"'*[=+\-@\t\r]"


def as_text(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before whatever a spreadsheet would run as a formula. Whole numbers are left alone."""
    marked = pc.replace_substring_regex(texts, f"^({_FORMULA_START})", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(texts, r"^-[0-9]+$"), texts, marked)


def from_text(texts: pa.Array) -> pa.Array:
    """Undo `as_text`."""
    return pc.replace_substring_regex(texts, f"^'({_FORMULA_START})", r"\1", max_replacements=1)
