"""Random CDMs, cut into many runs and ranges, give what plain Python gives."""

import random
import statistics
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likemine.cdm import folders
from likemine.significance import tier_of
from likemine.tabular import files
from likemine_extraction.omop import assemble, catalogue, row_ids, runs
from likemine_extraction.omop.numbering import Coder, Directory
from tests.extraction import cdms

TABLES = {"conditions": "condition_occurrence", "drugs": "drug_exposure", "procedures": "procedure_occurrence"}
INGREDIENTS = range(1, 40, 7)
IDS = st.integers(-(2**63), 2**63 - 1) | st.integers(-20, 20)


def random_cdm(seed):
    rng = random.Random(seed)
    ids = [rng.randrange(-(2**63), 2**63) for _ in range(300)] if seed % 2 else rng.sample(range(400), 300)

    def when():
        return None if rng.random() < 0.05 else date(1968, 1, 1) + timedelta(rng.randrange(60) * 30)

    def rows(count, *cells):
        return [(rng.choice(ids), *(cell() for cell in cells)) for _ in range(count)]

    def one_of(*choices):
        return lambda: rng.choice(choices)

    concept, moment = one_of(*range(40), None), one_of(None, datetime(2020, 1, 1, 1), datetime(2020, 1, 1, 2))
    labels = one_of("Pathogenic", "VUS", "Benign", "likely oncogenic", "other")
    return {
        "person": [(person, rng.randrange(1840, 1975), rng.randrange(3), rng.randrange(3)) for person in ids[:280]],
        "observation_period": rows(250, when, when),
        "death": rows(60, when),
        **{table: rows(1200, concept, when) for table in TABLES.values()},
        "measurement": rows(
            2500, one_of(0, 41, 42, 43), when, one_of(None, 1.0, 2.5, -3.0, 7.0), one_of(None, 5), moment
        ),
        "genomic_variants": rows(300, one_of("A", "B", "C"), labels, one_of(None, "p.X1Y"), when),
        "cohort": [(rng.randrange(3), person, start, date(1980, 1, 1)) for person, start in rows(400, when) if start],
        "concept": [(key, f"Concept {key}", "Ingredient" if key in INGREDIENTS else "Other") for key in range(1, 40)],
        "concept_ancestor": [(rng.randrange(1, 50), rng.randrange(1, 44), rng.randrange(1, 6)) for _ in range(90)],
    }


def naive_features(cdm, anchor, lookback):
    of = {table: defaultdict(list) for table in cdm}
    for table, rows in cdm.items():
        for row in rows:
            of[table][row[table == "cohort" or table == "concept_ancestor"]].append(row)

    def above(concept, levels=99):
        return {concept} | {ancestor for ancestor, _, level in of["concept_ancestor"][concept] if level <= levels}

    found = {}
    for person, born, gender, race in sorted(cdm["person"]):
        events = [row for table in (*TABLES.values(), "measurement") for row in of[table][person] if row[2]]
        if anchor is None:
            ends = [end for _, _, end in of["observation_period"][person] if end] or [row[2] for row in events]
            deaths = [died for _, died in of["death"][person] if died]
            as_of = min(max(ends), max(deaths, default=date.max)) if ends else None
        else:
            days = [row[2] for row in events if above(row[1]) & {*anchor.get("concept_ids", [])}]
            days += [row[2] for row in of["cohort"][person] if row[0] == anchor.get("cohort_definition_id")]
            days += [row[4] for row in of["genomic_variants"][person] if row[4] and "first_variant" in anchor]
            if (as_of := min(days, default=None)) is None:
                continue

        def counts(day, as_of=as_of):
            return anchor is None or (day is not None and 0 <= (as_of - day).days <= (lookback or 10**6))

        sets = {key: {c for _, c, day in of[table][person] if c and counts(day)} for key, table in TABLES.items()}
        results = [row for row in of["measurement"][person] if row[1] and row[3] is not None and counts(row[2])]
        results.sort(key=lambda row: (row[2] or date.min, row[5] or datetime.min, row[3]))
        variants = [row for row in of["genomic_variants"][person] if tier_of(row[2]) and counts(row[4])]
        found[person] = {
            "age": as_of.year - born if as_of and 0 <= as_of.year - born <= 120 else None,
            "gender": gender,
            "race": race,
            "conditions": {term for concept in sets["conditions"] for term in above(concept, 3)},
            "drugs": {term for drug in sets["drugs"] for term in above(drug) & {*INGREDIENTS} or {drug}},
            "procedures": sets["procedures"],
            "labs": {(row[1], row[4] or 0): row[3] for row in results},
            "genes": {row[1]: tier_of(row[2]) for row in sorted(variants, key=lambda row: tier_of(row[2]))},
            "changes": {f"{row[1]} {row[3]}" for row in variants if row[3]},
        }
    holders = Counter(test for person in found.values() for test in person["labs"])
    for person in found.values():
        person["labs"] = {test: value for test, value in person["labs"].items() if holders[test] >= 10}
    return found


@pytest.mark.parametrize("seed", [0, 1])
def test_every_feature_set_of_an_unordered_source(sources, tmp_path, monkeypatch, seed):
    for module, name, value in [
        (files, "BATCH_ROWS", 200),
        (folders, "PART_BYTES", 8000),
        (runs, "RUN_RECORDS", 300),
        (catalogue, "RANGE_RECORDS", 3000),
        (assemble, "COHORTS_AT_ONCE", 100),
    ]:
        monkeypatch.setattr(module, name, value)
    cdm = random_cdm(seed)
    for table, rows in cdm.items():
        pq.write_table(cdms.as_arrow(table, rows), tmp_path / f"{table}.parquet", row_group_size=400)
    name = cdms.extract(sources, tmp_path)

    for anchor, lookback in [
        (None, None),
        ({"first_variant": True}, None),
        ({"cohort_definition_id": 1}, 360),
        ({"concept_ids": [45, 3, 41]}, 720),
    ]:
        sources.compute(name, feature_set="tried", anchor=anchor, lookback_days=lookback)
        snapshot, expected = sources.snapshot(name, "tried"), naive_features(cdm, anchor, lookback)
        assert list(cdms.features(snapshot).items()) == list(expected.items())
        for test in snapshot.labs.panel:
            key = test.concept_id, test.unit_concept_id
            values = [person["labs"][key] for person in expected.values() if key in person["labs"]]
            assert (test.persons, test.mean, test.sd, test.q1, test.median, test.q3) == pytest.approx(
                (
                    len(values),
                    statistics.mean(values),
                    statistics.stdev(values),
                    *statistics.quantiles(values, method="inclusive"),
                )
            )
        entries = sorted((row for row in cdm["cohort"] if row[1] in expected), reverse=True)
        assert cdms.cohorts(snapshot) == {k: {row[1]: row[2:] for row in entries if row[0] == k} for k in range(3)}
        for person, timeline in cdms.timelines(snapshot).items():
            assert timeline["drugs"] == sorted(
                {row[1:] for row in cdm["drug_exposure"] if row[0] == person and all(row[1:])}
            )


@given(st.sets(IDS, min_size=1), st.lists(IDS))
def test_the_directory_finds_any_id(known, wanted):
    ids = sorted(known)
    found = Directory.of(np.array(ids)).find(np.array(wanted + ids))
    assert found.tolist() == [ids.index(key) if key in known else -1 for key in wanted + ids]


def test_codes_survive_the_growth_of_their_table():
    pairs, coder = np.random.default_rng(0).integers(-70, 70, (2, 30_000)) << 40, Coder()
    codes = np.concatenate([coder.encode(*part) for part in np.split(pairs, 3, axis=1)])
    assert (coder.keys[codes] == pairs.T).all()
    assert len(coder.keys) == np.unique(pairs, axis=1).shape[1]


@given(st.lists(st.lists(IDS, min_size=1)))
def test_repeated_row_ids_are_counted_across_batches(batches):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(row_ids, "_SAMPLE_EVERY", 2)
        patch.setattr(row_ids, "_SAMPLES_AT_ONCE", 2)
        repeats = row_ids.count_repeats(lambda: (row_ids.stretches(np.array(batch)) for batch in batches))
    ids = [key for batch in batches for key in batch]
    assert repeats == len(ids) - len(set(ids))
