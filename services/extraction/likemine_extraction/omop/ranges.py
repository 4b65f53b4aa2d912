"""Turns the records of one range of persons into their features and dates."""

import numpy as np

from likemine.api.sources import FeatureSetRules
from likemine.arrays import Bools, Ints, find
from likemine.dimensions import CONDITIONS, OLDEST_AGE
from likemine.snapshot.features import UNKNOWN_AGE
from likemine.snapshot.timeline import NO_DATE, Days
from likemine_extraction.omop import reducing
from likemine_extraction.omop.catalogue import Catalogue
from likemine_extraction.omop.quality import Quality
from likemine_extraction.omop.reducing import earliest, latest
from likemine_extraction.omop.runs import Records, join, select
from likemine_extraction.omop.schema import (
    COHORT,
    DEATH,
    EVENT_TABLES,
    LABS,
    PERIODS,
    PERSON,
    RESULTS_COHORT,
    SCANNED,
    SET_TABLES,
    VARIANTS,
)
from likemine_extraction.omop.scratch import Scratch


class PersonRange:
    """Persons without an index date are dropped first, so rows count only those who are in the feature set."""

    def __init__(
        self, catalogue: Catalogue, persons: Scratch, rows: range, rules: FeatureSetRules, quality: Quality
    ) -> None:
        self._catalogue, self._persons, self._rules, self._quality = catalogue, persons, rules, quality
        self._tables = {table: catalogue.records(table, rows.start, rows.stop) for table in SCANNED}
        entries = join([self._tables.pop(COHORT), self._tables.pop(RESULTS_COHORT)])
        self._tables[COHORT] = select(entries, entries["code"] >= 0)
        self._kept = np.arange(rows.start, rows.stop)
        self._index_days = self._find_index_days()
        if self._index_days is not None:
            self._keep_only(self._index_days != NO_DATE)

    @property
    def _size(self) -> int:
        return len(self._kept)

    def write(self, scratch: Scratch) -> None:
        death = self._write_life(scratch)
        for table in EVENT_TABLES:
            records = self._tables[table]
            died = death[records["row"]]
            self._quality.count(table, "after_death", (records["day"] > died) & (died != NO_DATE))
        for key, table in SET_TABLES.items():
            events = reducing.distinct_events(self._tables[table])
            recorded = reducing.first_of_each(self._in_window(events))
            scratch.keep_ragged(f"{key}.recorded", reducing.by_row(recorded, "code", self._size))
            scratch[f"{key}.in_use"] = np.unique(recorded["code"], sorted=False)
            dated = select(events, events["day"] != NO_DATE)
            dated = reducing.first_of_each(dated) if key == CONDITIONS.key else dated
            scratch.keep_ragged(f"{key}.events", reducing.by_row(dated, "code", self._size))
            scratch[f"{key}.days"] = dated["day"]

        tests, cohorts = (len(self._catalogue.scratch[name]) for name in ("tests", "cohort_ids"))
        results = reducing.latest_results(self._in_window(self._tables[LABS]), self._size, tests)
        _keep_by_code(scratch, "labs", results, tests)
        _keep_by_code(scratch, "cohorts", reducing.first_entries(self._tables[COHORT]), cohorts)
        variants = self._tables[VARIANTS]
        if self._index_days is not None:
            self._quality.count(VARIANTS, "undated_variant", variants["day"] == NO_DATE)
        variants = reducing.first_of_each(reducing.distinct_events(self._in_window(variants)))
        scratch["variants"] = np.stack([variants["row"], variants["code"]])

    def _find_index_days(self) -> Days | None:
        anchor, catalogue = self._rules.anchor, self._catalogue.scratch
        if anchor is None:
            return None
        if "index_days" in self._persons:
            return self._persons["index_days"][self._kept]
        if anchor.first_variant:
            return earliest([self._tables[VARIANTS]], self._size)
        if anchor.cohort_definition_id is not None:
            entries, code = self._tables[COHORT], find(catalogue["cohort_ids"], anchor.cohort_definition_id)
            return earliest([select(entries, entries["code"] == code)], self._size)
        marks = {table: catalogue["anchor_tests" if table == LABS else "anchors"] for table in EVENT_TABLES}
        return earliest([select(self._tables[t], marks[t][self._tables[t]["code"]]) for t in marks], self._size)

    def _keep_only(self, is_kept: Bools) -> None:
        assert self._index_days is not None
        self._quality.count(PERSON, "no_index_date", ~is_kept)
        self._kept, self._index_days = self._kept[is_kept], self._index_days[is_kept]
        new_rows = np.cumsum(is_kept, dtype=np.int32) - 1
        for table, records in self._tables.items():
            kept = select(records, is_kept[records["row"]])
            self._tables[table] = kept | {"row": new_rows[kept["row"]]}

    def _in_window(self, records: Records) -> Records:
        """Every feature is made from what this lets through."""
        if self._index_days is None:
            return records
        days, index_days = records["day"], self._index_days[records["row"]]
        lookback = self._rules.lookback_days
        return select(
            records, (days <= index_days) & (days > NO_DATE if lookback is None else days >= index_days - lookback)
        )

    def _write_life(self, scratch: Scratch) -> Days:
        """Write who the persons are and when they were seen, and return their dates of death."""
        deaths, periods = self._tables[DEATH], self._tables[PERIODS]
        death = latest(deaths["row"], deaths["day"], self._size)
        self._quality.count(DEATH, "several_deaths", np.bincount(deaths["row"]) > 1)
        as_of = self._as_of(death) if self._index_days is None else self._index_days
        scratch["rows"], scratch["as_of"], scratch["death"] = self._kept, as_of, death
        scratch["ages"] = ages = _ages(as_of, self._persons["birth_years"][self._kept])
        self._quality.count(PERSON, "unknown_age", ages == UNKNOWN_AGE)
        self._quality.count(PERSON, "unknown_gender", self._persons["genders"][self._kept] == 0)
        self._quality.count(PERSON, "unknown_race", self._persons["races"][self._kept] == 0)

        is_sound = (periods["day"] != NO_DATE) & (periods["day"] <= periods["end"])
        joined = reducing.joined_periods(select(periods, is_sound))
        died = death[joined["row"]]
        self._quality.count(PERIODS, "bad_period", ~is_sound)
        self._quality.note(PERIODS, "overlapping_periods", int(is_sound.sum()) - len(joined["row"]))
        self._quality.count(PERIODS, "period_after_death", (joined["end"] > died) & (died != NO_DATE))
        scratch.keep_ragged("periods", reducing.by_row(joined, "day", self._size))
        scratch["period_ends"] = joined["end"]
        return death

    def _as_of(self, death: Days) -> Days:
        as_of = latest(self._tables[PERIODS]["row"], self._tables[PERIODS]["end"], self._size)
        if (has_no_period := as_of == NO_DATE).any():
            self._quality.count(PERIODS, "no_period", has_no_period)
            last_events = [latest(self._tables[t]["row"], self._tables[t]["day"], self._size) for t in EVENT_TABLES]
            as_of = np.where(has_no_period, np.max(last_events, axis=0), as_of)
        return np.where(death == NO_DATE, as_of, np.minimum(as_of, death))


def _ages(as_of: Days, birth_years: Ints) -> Ints:
    ages = as_of.astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64) + 1970 - birth_years
    is_known = (as_of != NO_DATE) & (birth_years != 0) & (ages >= 0) & (ages <= OLDEST_AGE)
    return np.where(is_known, ages, UNKNOWN_AGE).astype(np.int8)


def _keep_by_code(scratch: Scratch, name: str, records: Records, codes: int) -> None:
    records, scratch[f"{name}.offsets"] = reducing.by_code(records, codes)
    for column, values in records.items():
        scratch[f"{name}.{column}"] = values
