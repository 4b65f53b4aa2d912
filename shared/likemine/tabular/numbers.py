"""Ids and measured values."""

import re
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from likemine.tabular.spellings import BadValueError, Spellings, plainly, refuse_any, tidied

_NUMERAL = re.compile(r"[+-]?\d{1,40}(\.\d{0,40})?([eE]\+?\d{1,2})?")
_FRACTION = "is not a whole number"
_ROUNDED = "was stored as a floating-point number and may have lost digits; export the column as integers or text"
_SPREADSHEETS_ROUND_FROM = 10**11
_POINT, _COMMA = "a number with a decimal point (1234.5)", "one with a decimal comma (1234,5)"


class Ids:
    """Whole numbers of up to 64 bits, never rounded."""

    def __call__(self, values: pa.Array) -> pa.Array:
        if pa.types.is_floating(values.type):
            return _from_floats(values)
        if (ids := _plain_ids(values)) is not None:
            return ids
        text = tidied(values)
        if (ids := plainly(pc.replace_substring_regex(text, r"^(-?\d{1,15})\.0*$", r"\1"), pa.int64())) is not None:
            return ids
        return Spellings({"an id": _parse_id}, pa.int64()).read(text)


def _plain_ids(values: pa.Array) -> pa.Array | None:
    castable = pa.types.is_integer(values.type) or pa.types.is_string(values.type) or pa.types.is_decimal(values.type)
    return plainly(values, pa.int64()) if castable else None


def _from_floats(values: pa.Array) -> pa.Array:
    exact_below = 2.0 ** (53 if pa.types.is_float64(values.type) else 24)
    floats = pc.if_else(pc.is_nan(values), None, values.cast(pa.float64()))
    refuse_any(floats, pc.not_equal(floats, pc.floor(floats)), _FRACTION)
    refuse_any(floats, pc.greater_equal(pc.abs(floats), exact_below), _ROUNDED)
    return floats.cast(pa.int64())


def _parse_id(text: str) -> int:
    if not (numeral := _NUMERAL.fullmatch(text)) or (number := Decimal(text)) != int(number):
        raise BadValueError(text, _FRACTION)
    decimals, exponent = numeral.groups()
    digits_left_out = int(number.as_tuple().exponent) > 0 and abs(number) >= _SPREADSHEETS_ROUND_FROM
    if digits_left_out or ((decimals or exponent) and abs(number) >= 2**53):
        raise BadValueError(text, _ROUNDED)
    if not -(2**63) <= number < 2**63:
        raise BadValueError(text, "does not fit in 64 bits")
    return int(number)


class Numbers:
    """Floating-point values, with either decimal mark."""

    def __init__(self) -> None:
        parsers = {_POINT: partial(_parse_number, ".", ","), _COMMA: partial(_parse_number, ",", ".")}
        self._spellings = Spellings(parsers, pa.float64())

    def __call__(self, values: pa.Array) -> pa.Array:
        if pa.types.is_floating(values.type) or pa.types.is_integer(values.type) or pa.types.is_decimal(values.type):
            return values.cast(pa.float64(), safe=False)
        points = _POINT in self._spellings.parsers
        if points and pa.types.is_string(values.type) and (numbers := plainly(values, pa.float64())) is not None:
            return numbers
        text = tidied(values)
        if points and (numbers := plainly(text, pa.float64())) is not None:
            return numbers
        return self._spellings.read(text)


def _parse_number(decimal_mark: str, thousands_mark: str, text: str) -> float:
    whole, mark, decimals = text.replace("−", "-").partition(decimal_mark)
    if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{thousands_mark}\s']\d{{3}})+", whole):
        whole = re.sub(r"[^\d+-]", "", whole)
    plain = f"{whole}.{decimals}" if mark else whole
    if thousands_mark in whole or not re.fullmatch(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", plain, re.I):
        raise BadValueError(text, "is not a number, or not written like the column's others")
    return float(plain)
