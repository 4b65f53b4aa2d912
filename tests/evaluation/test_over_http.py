import io

import pyarrow.parquet as pq
import pytest

from likemine.access import Permission

ROOT = "/patient-similarity"
STUDY = {
    "source_id": "demo",
    "objective": {"kind": "labels", "cohort_ids": [1, 2]},
    "measures": ["jaccard"],
    "seeds": 10,
}


def result(platform, path, body):
    job = platform.finish(platform.full.post(ROOT + path, json=body))
    assert (job["status"], job["progress"]) == ("succeeded", 1), job["error"]
    return job["result"]


def test_an_evaluation_is_the_command_lines_and_its_file_is_the_chart(platform):
    found = result(platform, "/evaluate", STUDY | {"chart": "png"})
    options = ["--cohort", 1, "--cohort", 2, "--measure", "jaccard", "--seeds", 10, "--json"]
    assert found["methods"] == platform.cli("evaluate", "demo", *options).json()["methods"]
    assert platform.full.get(f"/jobs/{found['job_id']}/file").content.startswith(b"\x89PNG")


def test_a_batch_is_spread_over_child_jobs_and_downloaded_by_its_caller_alone(platform, tmp_path):
    found = result(platform, "/batch", {"source_id": "demo", "person_ids": [*range(1, 121)], "limit": 3})
    file = f"/jobs/{found['job_id']}/file"

    options = [part for person in range(1, 121) for part in ("--person", person)]
    assert platform.cli("batch", "demo", *options, "--limit", 3, "-o", tmp_path / "own.parquet").status == 0
    assert pq.read_table(io.BytesIO(platform.full.get(file).content)) == pq.read_table(tmp_path / "own.parquet")
    assert len([*platform.workspace.job_folder(found["job_id"]).glob("part-*")]) == 3
    assert platform.client(platform.key(*Permission)).get(file).status_code == 404


@pytest.mark.parametrize(
    ("path", "body"), [("/evaluate", STUDY), ("/tune", STUDY), ("/batch", {"source_id": "demo", "person_ids": [1]})]
)
def test_the_restricted_tier_cannot_study_patients(platform, path, body):
    refused = platform.restricted.post(ROOT + path, json=body)
    assert refused.status_code == 403
    assert "profiles.view" in refused.json()["detail"]


def test_only_an_admin_changes_what_every_search_gets(platform):
    def without(permission):
        return platform.client(platform.key(*(own for own in Permission if own != permission)))

    preset, default, body = f"{ROOT}/presets/demo/learnt", f"{ROOT}/default-preset/demo", {"weights": {"drugs": 2}}
    viewer, maker = without(Permission.COMPUTE), without(Permission.ADMIN)
    assert viewer.post(f"{ROOT}/tune", json=STUDY | {"save_as": "learnt"}).status_code == 403
    assert viewer.put(preset, json=body).status_code == 403

    tuned = result(platform, "/tune", STUDY | {"save_as": "learnt"})
    seen = {own["name"]: own for own in platform.restricted.get(f"{ROOT}/presets/demo").json()["presets"]}["learnt"]
    assert (seen["weights"], seen["report"]) == (tuned["weights"], None)
    assert maker.put(preset, json=body).status_code == 200
    assert maker.put(default, json={"name": "learnt"}).status_code == 403

    assert platform.full.put(default, json={"name": "learnt"}).status_code == 200
    try:
        searched = viewer.post(f"{ROOT}/search", json={"source_id": "demo", "person_id": 1}).json()
        assert searched["metadata"]["weights"]["drugs"] == 2
        assert maker.put(preset, json=body).status_code == 403
        assert maker.post(f"{ROOT}/tune", json=STUDY | {"save_as": "learnt", "replace": True}).status_code == 403
        assert maker.delete(preset).status_code == 409
    finally:
        assert platform.full.put(default, json={"name": None}).status_code == 200
    assert [maker.delete(preset).status_code for _ in range(2)] == [204, 404]
