"""Dates and times. They are taken as written: a time zone never moves a date."""

import re
from datetime import date, datetime, time
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from likemine.tabular.spellings import BadValueError, Spellings, plainly, refuse_any, tidied

_TIMESTAMP = pa.timestamp("us")
_DAY = 86_400
_FIRST_DAY, _LAST_DAY = ((limit - date(1970, 1, 1)).days for limit in (date.min, date.max))
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = r"[ T:,]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AaPp][Mm])? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$"
_NOT_A_DATE = "is not a date, or not written like the column's others; write dates as 2024-01-31"


class Moments:
    """Dates, or dates with their times."""

    def __init__(self, *, with_time: bool) -> None:
        self._target = _TIMESTAMP if with_time else pa.date32()
        parsers = {"day first": partial(_parse, day_first=True), "month first": partial(_parse, day_first=False)}
        self._spellings = Spellings(parsers, _TIMESTAMP)
        self._in_epoch_seconds = False

    def __call__(self, values: pa.Array) -> pa.Array:
        if pa.types.is_floating(values.type) or pa.types.is_integer(values.type) or pa.types.is_decimal(values.type):
            values = self._from_numbers(values.cast(pa.float64(), safe=False))
        elif not (pa.types.is_date(values.type) or pa.types.is_timestamp(values.type)):
            values = self._from_text(values.cast(pa.string()))
        if pa.types.is_timestamp(values.type) and values.type.tz:
            values = pc.local_timestamp(values)
        moments = values.cast(self._target, safe=False)
        if self._target == pa.date32():
            for extreme in pc.min_max(moments.view(pa.int32())).as_py().values():
                if extreme is not None and not _FIRST_DAY <= extreme <= _LAST_DAY:
                    raise BadValueError(np.datetime64(extreme, "D"), "is infinite or outside the years 1 to 9999")
        return moments

    def _from_text(self, text: pa.Array) -> pa.Array:
        if (moments := plainly(text, self._target)) is not None or (moments := plainly(text, _TIMESTAMP)) is not None:
            return moments
        text = tidied(text)
        if (moments := plainly(text, _TIMESTAMP)) is not None:
            return moments
        if (numbers := plainly(text, pa.float64())) is not None:
            return self._from_numbers(numbers)
        if self._target == pa.date32():
            text = pc.replace_substring_regex(text, _CLOCK, "")  # Far fewer distinct values are left to parse.
        return self._spellings.read(text)

    def _from_numbers(self, numbers: pa.Array) -> pa.Array:
        """Seconds since 1970, as R writes them to SQLite, or 20240131. Counts of days have rival origins."""
        numbers = pc.if_else(pc.is_nan(numbers), None, numbers)
        known = numbers.drop_null().to_numpy()
        refuse_any(numbers, pc.greater(pc.abs(numbers), float(_LAST_DAY * _DAY)), _NOT_A_DATE)
        if (np.abs(known) >= 1e8).any() or (known.any() and not (known % _DAY).any()):
            self._in_epoch_seconds = True
        if self._in_epoch_seconds or not len(known):
            return pc.round(pc.multiply(numbers, 1e6)).cast(pa.int64(), safe=False).cast(_TIMESTAMP)
        reason = "could count days from 1900 or from 1970; write dates as 2024-01-31"
        refuse_any(numbers, pc.less(numbers, 1e7), reason)
        return self._spellings.read(numbers.cast(pa.string()))


def _parse(text: str, *, day_first: bool) -> datetime:
    clock = re.search(_CLOCK, text)
    try:
        day = _parse_day(text[: clock.start()] if clock else text, day_first)
        return datetime.combine(day, _parse_clock(*clock.groups("")) if clock else time())
    except (ValueError, OverflowError):
        raise BadValueError(text, _NOT_A_DATE) from None


def _parse_day(text: str, day_first: bool) -> date:
    if re.fullmatch(r"\d{8}", text):
        return date(int(text[:4]), int(text[4:6]), int(text[6:]))
    first, second, third = re.findall(r"\d+|[^\W\d_]+", text)
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif second.isalpha() or (first.isdigit() and day_first):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    if len(year) != 4:
        raise ValueError("The century is unknown")
    return date(int(year), int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1, int(day))


def _parse_clock(hour: str, minute: str, second: str, fraction: str, half: str) -> time:
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return time(hours, int(minute), int(second or 0), int(fraction[:6].ljust(6, "0")))
