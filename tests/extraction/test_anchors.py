"""Feature sets that compare persons as they were on an index date."""

import shutil

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from likemine.api.cohorts import NewCohortRequest, UploadRequest
from likemine.errors import InvalidRequestError, NotFoundError
from likemine.work.cohorts import plan_create, plan_upload
from tests.extraction import cdms
from tests.extraction.cdms import CLEAN, day, features, findings, people, timelines

INDEX = day("2020-06-15")


def test_the_window_holds_the_index_date_and_the_last_day_of_the_lookback(snapshot_of):
    days = ["2020-06-04", "2020-06-05", "2020-06-15", "2020-06-16"]
    snapshot = snapshot_of(
        {"anchor": {"cohort_definition_id": 7}, "lookback_days": 10},
        person=people(2),
        observation_period=[(1, day("2000-01-01"), day("2030-01-01"))],
        cohort=[(7, 1, day("2021-01-01")), (7, 1, INDEX), (8, 2, INDEX)],
        condition_occurrence=[(1, 9, None), *((1, concept, day(text)) for concept, text in enumerate(days, 1))],
        genomic_variants=[(1, "KRAS", "Pathogenic", None, INDEX), (1, "TP53", "Pathogenic")],
    )
    (person,) = features(snapshot).values()
    assert (person["age"], person["conditions"], person["genes"]) == (50, {2, 3}, {"KRAS": 3})
    assert timelines(snapshot)[1]["as_of"] == INDEX
    assert len(timelines(snapshot)[1]["conditions"]) == 4
    assert (
        findings(snapshot)["person", "no_index_date"] == findings(snapshot)["genomic_variants", "undated_variant"] == 1
    )


def test_a_concept_anchors_on_its_descendants_at_any_distance_in_any_event_table(snapshot_of):
    snapshot = snapshot_of(
        {"anchor": {"concept_ids": [100, 555]}},
        person=people(3),
        condition_occurrence=[(1, 101, INDEX), (1, 101, day("2021-01-01")), (3, 5, INDEX)],
        measurement=[(2, 102, day("2019-01-01"))],
        concept_ancestor=[(100, 101, 7), (100, 102, 1)],
    )
    assert {person: line["as_of"] for person, line in timelines(snapshot).items()} == {1: INDEX, 2: day("2019-01-01")}
    assert findings(snapshot)["concept", "unused_anchor_concept"] == 1


def test_a_benign_variant_still_dates_the_sequencing(snapshot_of):
    variants = [(1, "TP53", "Benign", None, INDEX), (1, "KRAS", "Pathogenic", None, day("2020-06-16"))]
    snapshot = snapshot_of({"anchor": {"first_variant": True}}, person=people(1), genomic_variants=variants)
    assert (timelines(snapshot)[1]["as_of"], features(snapshot)[1]["genes"]) == (INDEX, {})


@pytest.mark.parametrize(
    ("anchor", "error", "message"),
    [
        ({"cohort_definition_id": 8}, NotFoundError, "no cohort 8"),
        ({"concept_ids": [5]}, InvalidRequestError, "No condition, drug, procedure or measurement"),
        ({"first_variant": True}, InvalidRequestError, "Nobody in the source has an index date"),
    ],
)
def test_an_anchor_that_fits_nobody_is_an_error(snapshot_of, anchor, error, message):
    with pytest.raises(error, match=message):
        snapshot_of({"anchor": anchor}, **CLEAN | {"genomic_variants": [(1, "KRAS", "Pathogenic")]})


def test_a_stored_cohort_anchors_only_if_it_has_a_time_zero(sources, tmp_path):
    name = cdms.extract(sources, cdms.write_csv(tmp_path, CLEAN))
    file = b"person_id,index_date\n2,2020-01-20\n1,2020-01-14\n"
    dated = sources.run(plan_upload, UploadRequest(source_id=name, name="Dated", file=file))
    sources.compute(name, feature_set="dated", anchor={"cohort_definition_id": dated.cohort_definition_id})
    found = features(sources.snapshot(name, "dated"))
    assert {person: found[person]["drugs"] for person in found} == {1: {200}, 2: set()}

    undated = sources.run(plan_create, NewCohortRequest(source_id=name, name="Undated", person_ids=[1, 2]))
    with pytest.raises(InvalidRequestError, match="no time zero"):
        sources.compute(name, feature_set="undated", anchor={"cohort_definition_id": undated.cohort_definition_id})


def test_a_feature_set_keeps_its_rules_and_leaves_the_default_alone(sources, tmp_path, clean):
    name = cdms.extract(sources, cdms.write_csv(tmp_path, CLEAN))
    sources.compute(name, feature_set="cases", anchor={"cohort_definition_id": 7})
    assert sources.compute(name, feature_set="cases").persons == 2
    assert cdms.contents(sources.snapshot(name)) == clean
    with pytest.raises(InvalidRequestError, match="its own name"):
        sources.compute(name, anchor={"first_variant": True})


def test_events_after_the_index_date_move_no_feature_statistic_or_ranking(sources, synthetic_cdm, tmp_path):
    changed = shutil.copytree(synthetic_cdm, tmp_path / "changed")
    first = pq.read_table(changed / "genomic_variants").group_by("person_id").aggregate([("variant_date", "min")])
    dates = {"condition_occurrence": "condition_start_date", "drug_exposure": "drug_exposure_start_date"}
    dates |= {"procedure_occurrence": "procedure_date", "measurement": "measurement_date"}
    for table, column in dates.items():
        (shard,) = (changed / table).iterdir()
        rows = pq.read_table(shard)
        index = first["variant_date_min"].take(pc.index_in(rows["person_id"], first["person_id"]))
        is_later = pc.greater(rows[column], index).fill_null(True)
        later = rows.filter(is_later)
        for at, name in enumerate(later.column_names):
            if name.endswith(("concept_id", "value_as_number")):
                later = later.set_column(at, name, pc.add(later[name][::-1], 1).cast(later[name].type))
        pq.write_table(pa.concat_tables([rows.filter(pc.invert(is_later)), later, later]), shard)
    variants = pq.read_table(changed / "genomic_variants").to_pylist()
    extra = [row | {"gene_symbol": "AAA1", "variant_date": day("2035-01-01")} for row in variants]
    pq.write_table(pa.Table.from_pylist(extra), changed / "genomic_variants" / "later.parquet")
    shutil.rmtree(changed / "death")

    outcomes = []
    for location in (synthetic_cdm, changed):
        name = cdms.extract(sources, location)
        sources.compute(name, feature_set="then", anchor={"first_variant": True})
        snapshot = sources.snapshot(name, "then")
        measures = {"conditions": "resnik_bma", "drugs": "ic_jaccard"}
        hits = [
            sources.search(name, person_id=1, feature_set="then", measures=m).similar_patients for m in ({}, measures)
        ]
        outcomes.append(
            (features(snapshot), snapshot.labs.panel, hits, sources.search(name, person_id=1).similar_patients)
        )
    assert outcomes[0][:3] == outcomes[1][:3]
    assert outcomes[0][3] != outcomes[1][3]
