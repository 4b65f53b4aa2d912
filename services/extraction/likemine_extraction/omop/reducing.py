"""Array operations that boil a range's records down."""

import numpy as np

from likemine.arrays import Floats, Ints, Ragged
from likemine.compiled import kernel
from likemine.snapshot.timeline import NO_DATE, Days
from likemine_extraction.omop.runs import Records, counting_order, select

# A record packs into one integer, which NumPy sorts far faster than three columns. Years 1 to 9999 fit the days.
_DAY_BITS, _CODE_BITS = 22, 26
_BEFORE_ANY_DAY = int(np.datetime64("0001-01-01").astype(int)) - 1


def latest(rows: Ints, days: Days, size: int) -> Days:
    """For each row, its latest day or NO_DATE."""
    found = np.full(size, NO_DATE, np.int32)
    np.maximum.at(found, rows, days)
    return found


def earliest(tables: list[Records], size: int) -> Days:
    """For each row, its earliest day in any of the tables, or NO_DATE."""
    # NO_DATE is the one number that negation leaves as it is.
    found: Days = -np.max([latest(records["row"], -records["day"], size) for records in tables], axis=0)
    return found


def distinct_events(records: Records) -> Records:
    """Each (row, code, day) once, in that order. Records without a code are dropped."""
    packed = _pack(records["row"], records["code"], records["day"])
    packed.sort()
    return dict(zip(("row", "code", "day"), _unpack(packed), strict=True))


def first_of_each(ordered: Records) -> Records:
    """The first record of each (row, code), from records in which those lie together."""
    rows, codes = ordered["row"], ordered["code"]
    is_first = np.ones(len(rows), np.bool_)
    is_first[1:] = (rows[1:] != rows[:-1]) | (codes[1:] != codes[:-1])
    return select(ordered, np.flatnonzero(is_first))


def first_entries(entries: Records) -> Records:
    """Each person's first entry into each cohort: a dated one if there is one, and the longest of equals."""
    days, ends = entries["day"], entries["end"].astype(np.int64)
    return first_of_each(select(entries, np.lexsort((-ends, days, days == NO_DATE, entries["code"], entries["row"]))))


def joined_periods(periods: Records) -> Records:
    """In order, and with those that overlap made one."""
    periods = select(periods, np.lexsort((periods["day"], periods["row"])))
    apart = periods["row"].astype(np.int64) << 32
    is_new = np.ones(len(apart), np.bool_)
    is_new[1:] = (apart + periods["day"])[1:] > np.maximum.accumulate(apart + periods["end"])[:-1]
    return select(periods, is_new) | {"end": np.maximum.reduceat(periods["end"], np.flatnonzero(is_new))}


def latest_results(results: Records, size: int, tests: int) -> Records:
    """Each row's latest value of each test, by date, then time, then value."""
    order = counting_order(results["row"], np.bincount(results["row"], minlength=size))
    chosen = _latest(order, results["row"], results["code"], results["day"], results["time"], results["value"], tests)
    return {name: results[name][chosen] for name in ("row", "code", "value")}


def by_row(ordered: Records, column: str, size: int) -> Ragged:
    return Ragged(np.searchsorted(ordered["row"], np.arange(size + 1, dtype=np.int32)), ordered[column])


def by_code(records: Records, codes: int) -> tuple[Records, Ints]:
    """The records grouped by code, each group in its present order, and where the groups start."""
    sizes = np.bincount(records["code"], minlength=codes)
    return select(records, counting_order(records["code"], sizes)), np.cumulative_sum(sizes, include_initial=True)


@kernel
def _pack(rows: Ints, codes: Ints, days: Days) -> Ints:
    packed, count = np.empty(len(rows), np.int64), 0
    for index in range(len(rows)):
        day = max(days[index] - _BEFORE_ANY_DAY, 0)
        packed[count] = (rows[index] << _CODE_BITS | codes[index]) << _DAY_BITS | day
        count += codes[index] >= 0
    return packed[:count]


@kernel
def _unpack(packed: Ints) -> tuple[Ints, Ints, Days]:
    rows, codes, days = (
        np.empty(len(packed), np.int32),
        np.empty(len(packed), np.int32),
        np.empty(len(packed), np.int32),
    )
    count, previous = 0, -1
    for key in packed:
        day = key & ((1 << _DAY_BITS) - 1)
        rows[count] = key >> (_DAY_BITS + _CODE_BITS)
        codes[count] = key >> _DAY_BITS & ((1 << _CODE_BITS) - 1)
        days[count] = day + _BEFORE_ANY_DAY if day else NO_DATE
        count += key != previous
        previous = key
    return rows[:count], codes[:count], days[:count]


@kernel
def _latest(order: Ints, rows: Ints, codes: Ints, days: Days, times: Ints, values: Floats, tests: int) -> Ints:
    chosen, count = np.empty(len(order), np.int64), 0
    held_by, held_at = np.full(tests, -1, np.int32), np.empty(tests, np.int64)
    for new in order:
        test = codes[new]
        if test < 0 or np.isnan(values[new]):
            continue
        if held_by[test] != rows[new]:
            held_by[test], held_at[test], chosen[count] = rows[new], count, new
            count += 1
            continue
        old = chosen[held_at[test]]
        if (days[new], times[new], values[new]) > (days[old], times[old], values[old]):
            chosen[held_at[test]] = new
    return chosen[:count]
