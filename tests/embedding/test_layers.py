"""Vectors belong to one snapshot and one model."""

import shutil

import pytest

from likemine.access import OPERATOR
from likemine.api.embedding import EmbedRequest
from likemine.errors import ConflictError
from likemine.jobs.inline import InlineRunner
from likemine.work.embedding import plan_embed
from likemine_cli.bootstrap import find_handler
from tests.embedding.clinic import SEED, TWIN, clinic_patients, write_clinic

OTHER_MODEL = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def home(home, shared_encodings, small_cdm):
    shared_encodings(home.folder)
    home.add("clinic", small_cdm)
    return home


def vectors(home, name="clinic"):
    return home.cli("status", name, "--json").json()["vectors"]


def embed(home, name="clinic"):
    return home.cli("embed", name, "--json").json()


def layer_folder(home):
    return home.snapshot("clinic").columns.folder / vectors(home)["layer"]


def search(home, name="clinic", **fields):
    return home.search(name, person_id=SEED, mode="embedding", **fields)


def test_a_search_falls_back_until_there_are_vectors(home):
    assert vectors(home)["state"] == "missing"
    before = search(home)
    assert (before.mode, before.metadata.requested_mode) == ("interpretable", "embedding")
    assert "likemine embed" in before.metadata.warnings[0]

    made = embed(home)
    assert made["nameless_concepts"] == 1
    assert vectors(home).items() >= {"state": "ready", "model": made["model"], "concepts": made["concepts"]}.items()
    after = search(home)
    assert after.mode == "embedding"
    assert [hit.person_id for hit in after.similar_patients] == [hit.person_id for hit in before.similar_patients]


def test_only_the_concepts_in_use_are_encoded(home, other_cdm):
    home.add("other", other_cdm)
    # Four of its own, and the third patient's conditions, drugs, ingredient and procedure.
    assert embed(home, "other")["concepts"] == 4 + 3 + 2 + 1 + 1


def test_a_new_snapshot_never_uses_the_old_ones_vectors(home):
    embed(home)
    home.compute("clinic")
    assert vectors(home)["state"] == "missing"
    assert search(home).mode == "interpretable"

    assert home.cli("compute", "clinic", "--embed").status == 0
    assert search(home).mode == "embedding"


def test_vectors_copied_from_another_snapshot_are_refused(home):
    embed(home)
    old = layer_folder(home)
    home.compute("clinic", embed=True)
    shutil.rmtree(new := layer_folder(home))
    shutil.copytree(old, new)
    assert "another snapshot" in search(home).metadata.warnings[0]


def test_a_job_for_a_replaced_snapshot_stops(home):
    with home.workspace.database.connect() as connection:
        order = plan_embed(connection, OPERATOR, EmbedRequest(source_id="clinic"))
    home.compute("clinic")
    with pytest.raises(ConflictError, match="computed again"):
        InlineRunner(home.workspace, find_handler).run(order)


def _flip_a_byte(folder):
    data = bytearray((folder / "patients.codes.bin").read_bytes())
    data[600] ^= 1
    (folder / "patients.codes.bin").write_bytes(data)


@pytest.mark.parametrize("spoil", [_flip_a_byte, shutil.rmtree, lambda folder: (folder / "manifest.json").unlink()])
def test_damaged_vectors_are_not_searched_and_embedding_mends_them(home, spoil):
    embed(home)
    assert search(home, limit=1).mode == "embedding"
    spoil(layer_folder(home))

    damaged = search(home)
    assert damaged.mode == "interpretable"
    assert "damaged" in damaged.metadata.warnings[0]
    embed(home)
    assert search(home).mode == "embedding"


def test_two_models_vectors_never_mix(home, other_cdm, monkeypatch):
    home.add("other", other_cdm)
    monkeypatch.setenv("LIKEMINE_EMBEDDING_MODEL", OTHER_MODEL)
    first = embed(home)
    monkeypatch.setenv("LIKEMINE_EMBEDDING_POOLING", "mean")

    assert search(home).mode == "embedding"
    assert "model has changed" in home.cli("nearest-concepts", "clinic", "fever").stderr
    foreign = home.search("clinic", seed_source_id="other", person_id=2, mode="embedding")
    assert foreign.mode == "interpretable"
    assert "model has changed" in foreign.metadata.warnings[-1]

    assert embed(home)["layer"] == vectors(home)["layer"] != first["layer"]
    assert home.search("clinic", seed_source_id="other", person_id=2, mode="embedding").mode == "embedding"


def test_a_model_on_trial_leaves_the_sources_vectors_as_they_are(home):
    embed(home)
    before = vectors(home)
    trial = home.run(lambda *given: plan_embed(*given, model=OTHER_MODEL), EmbedRequest(source_id="clinic"))
    assert trial.model == OTHER_MODEL
    assert trial.layer != before["layer"]
    assert vectors(home) == before


def test_a_model_that_cannot_be_loaded_fails_the_job_and_leaves_the_source_searchable(home, monkeypatch, tmp_path):
    monkeypatch.setenv("LIKEMINE_EMBEDDING_MODEL", str(tmp_path / "missing"))
    failed = home.cli("compute", "clinic", "--embed")

    assert failed.status == 1
    assert "no such folder. Set LIKEMINE_EMBEDDING_MODEL" in failed.stderr
    assert vectors(home)["state"] == "failed"
    assert "LIKEMINE_EMBEDDING_MODEL" in vectors(home)["error"]
    assert search(home).similar_patients[0].person_id == str(TWIN)


def test_a_wrong_setting_is_named(home, monkeypatch):
    monkeypatch.setenv("LIKEMINE_EMBEDDING_POOLING", "max")
    assert "LIKEMINE_EMBEDDING_POOLING" in home.cli("embed", "clinic").stderr


def test_the_demo_runs_without_a_model_and_says_in_which_mode(home, monkeypatch, tmp_path):
    monkeypatch.setenv("LIKEMINE_EMBEDDING_MODEL", str(tmp_path / "missing"))
    demo = home.cli("demo", "--persons", 200)
    assert demo.status == 0
    assert "interpretable mode" in demo.stdout


def test_a_source_without_names_is_searched_on_its_other_dimensions_and_says_so(home, tmp_path):
    home.add("nameless", write_clinic(tmp_path / "cdm", clinic_patients(60), names=[]))
    assert embed(home, "nameless")["concepts"] == 0

    response = search(home, "nameless")
    assert response.similar_patients[0].person_id == str(TWIN)
    assert sum("Nameless concepts" in warning for warning in response.metadata.warnings) == 3
    assert home.cli("nearest-concepts", "nameless", "fever", "--json").json()["concepts"] == []
