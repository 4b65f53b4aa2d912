"""Adding a source, and computing it again."""

from datetime import timedelta

import pytest

from likemine.access import OPERATOR
from likemine.api.sources import ComputeRequest
from likemine.db.tables import now
from likemine.errors import NotFoundError, SourceError
from likemine.jobs.inline import InlineRunner
from likemine.sources import publish_snapshot
from likemine.work.compute import plan_compute
from likemine_cli.bootstrap import find_handler
from tests.extraction import cdms
from tests.extraction.cdms import CLEAN, MALE, day, features, write_csv


def compute_watched(home, name, watch):
    with home.workspace.database.connect() as connection:
        order = plan_compute(connection, OPERATOR, ComputeRequest(source_id=name))
    return InlineRunner(home.workspace, find_handler).run(order, watch)


def test_computing_again_picks_up_new_changed_and_removed_persons(sources, tmp_path, clean):
    name = cdms.extract(sources, write_csv(tmp_path, CLEAN))
    sources.compute(name)
    assert cdms.contents(sources.snapshot(name)) == clean
    assert sources.search(name, person_id=2).similar_patients

    person = [row for row in CLEAN["person"] if row[0] != 2] + [(13, 1980, MALE)]
    write_csv(tmp_path, {"person": person, "procedure_occurrence": [(1, 302, day("2021-01-01"))]})
    sources.compute(name)
    found = features(sources.snapshot(name))
    assert (list(found), found[1]["procedures"]) == ([1, *range(3, 14)], {302})
    with pytest.raises(NotFoundError):
        sources.search(name, person_id=2)


def test_progress_only_rises_and_searches_use_the_old_snapshot_meanwhile(sources, tmp_path):
    name = cdms.extract(sources, write_csv(tmp_path, CLEAN))
    old, seen = sources.snapshot(name).id, []
    result = compute_watched(
        sources,
        name,
        lambda done, stage: seen.append((round(done, 6), sources.search(name, person_id=1).metadata.snapshot)),
    )
    assert len(seen) > 10
    assert seen == sorted(seen)
    assert {snapshot for _, snapshot in seen} == {old}
    assert sources.search(name, person_id=1).metadata.snapshot == result.snapshot != old


def test_a_file_rewritten_mid_extraction_is_an_error(sources, tmp_path):
    name = cdms.extract(sources, write_csv(tmp_path, CLEAN))
    with pytest.raises(SourceError, match=r"death\.csv was changed"):
        compute_watched(sources, name, lambda done, stage: done and write_csv(tmp_path, {"death": []}))


def test_of_two_computes_the_one_asked_for_last_wins(home, tmp_path):
    source = home.add("cdm", write_csv(tmp_path / "cdm", CLEAN))
    newer = home.snapshot("cdm")
    with home.workspace.database.begin() as connection:
        publish_snapshot(connection, source.id, "default", "slow", newer.summary, now() - timedelta(hours=1))
    assert home.snapshot("cdm").id == newer.id


def test_grave_findings_come_back_as_warnings(sources, tmp_path):
    tables = {"person": CLEAN["person"], "drug_exposure": [(99, 5, day("2020-01-01"))]}
    warnings = sources.compute(cdms.extract(sources, write_csv(tmp_path, tables))).warnings
    assert "measurement: The table is missing, and counts as empty." in warnings
    assert any(warning.startswith("drug_exposure: Most rows are of persons who are not") for warning in warnings)


def test_workers_give_the_same_snapshot_as_the_command_line(platform, demo_home):
    body = {"source_id": "demo", "feature_set": "by-workers", "pinned_labs": []}
    job = platform.finish(platform.full.post("/patient-similarity/compute", json=body))
    assert (job["status"], job["progress"]) == ("succeeded", 1)
    status = platform.full.get("/patient-similarity/status/demo", params={"feature_set": "by-workers"}).json()
    expected = demo_home.snapshot("demo").summary.model_dump(
        mode="json", include={"coverage", "lab_statistics", "quality"}
    )
    assert {key: status[key] for key in expected} == expected


def test_a_source_is_added_by_a_relative_path_listed_and_removed(home, tmp_path, monkeypatch):
    write_csv(tmp_path / "cdm", {table: rows for table, rows in CLEAN.items() if table != "death"})
    monkeypatch.chdir(tmp_path)
    added = home.cli("source", "add", "ward", "cdm")
    assert (added.status, added.stderr) == (0, "Warning: There is no table death; it counts as empty.\n")
    assert "already a source" in home.cli("source", "add", "ward", "cdm").stderr
    assert "not yet" in home.cli("source", "list").stdout

    monkeypatch.chdir(home.folder)
    assert home.cli("compute", "ward").status == 0
    (listed,) = home.cli("source", "list", "--json").json()["sources"]
    assert (listed["name"], listed["feature_sets"][0]["persons"]) == ("ward", 12)

    assert home.cli("source", "remove", "ward").status == 0
    assert home.cli("source", "list", "--json").json() == {"sources": []}
    assert not list(home.workspace.snapshots_folder.iterdir())
    assert (tmp_path / "cdm" / "person.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["7up", "cdm"], "starts with a letter"),
        (["a", "nowhere"], "nowhere cannot be read: No such file"),
        (["a", "cdm/person.csv"], "is not a folder, a zip"),
        (["a", "empty"], "has no table person"),
        (["a", "cdm", "--vocabulary", "empty"], "has no table concept"),
        (["a", "cdm", "--variants", "empty"], "--variants has no table genomic_variants"),
        (["a", "cdm", "--variants", "cdm/death.csv"], "death.csv has no column gene_symbol"),
        (["a", "cdm", "--results-schema", "results"], "--results-schema is for databases"),
        (["a", "cdm", "--kind", "hpoa"], "needs --ontology"),
        (["a", "cdm", "--kind", "hpoa", "--ontology", "hp.obo"], "hp.obo does not exist"),
        (["a", "host=localhost password=hunter2"], "Give a database as a URL"),
        (["a", "postgresql://me:x@hunter2@localhost/cdm"], "Write it as %40"),
    ],
)
def test_a_wrong_source_is_refused_when_it_is_added(sources, tmp_path, monkeypatch, arguments, told):
    write_csv(tmp_path / "cdm", CLEAN)
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)
    refused = sources.cli("source", "add", *arguments)
    assert refused.status != 0
    assert told in refused.stderr
    assert "hunter2" not in refused.stderr
    assert "no source" in sources.cli("status", arguments[0]).stderr
