import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from likemine.errors import ModelError
from likemine_embedding.model.encoder import Encoder
from likemine_embedding.names import NAMES_PER_SAVE, encode_names
from likemine_embedding.settings import ModelSettings
from tests.support.models import SMALL_MODEL

EXPORTED_BY_PYTORCH = "Xenova/all-MiniLM-L6-v2"
NAMES = [
    "Gout",
    "Type 2 diabetes mellitus",
    "Sjögren's syndrome",
    "Amoxicillin 250 MG / Clavulanate 125 MG Oral Tablet",
    "Closed fracture of the neck of the left femur, with delayed healing",
]


@pytest.fixture(scope="module")
def load(tmp_path_factory, shared_encodings):
    home = tmp_path_factory.mktemp("models")
    shared_encodings(home)
    return lambda model, **settings: Encoder.load(ModelSettings(model=str(model), **settings), home)


def copy_of_small_model(folder, *files):
    folder.mkdir()
    for name in files:
        shutil.copy(hf_hub_download(SMALL_MODEL, name), folder / name)
    return folder


def padded(encoder, names):
    tokens = [encoder.tokenizer.encode(name).ids for name in names]
    mask = np.arange(32) < np.array([len(ids) for ids in tokens])[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(tokens)
    return ids, mask.astype(np.int64)


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_our_graph_equals_an_export_by_pytorch_with_and_without_padding(load, pooling):
    theirs = load(EXPORTED_BY_PYTORCH, pooling=pooling)
    ours = load(SMALL_MODEL, pooling=pooling) if pooling == "cls" else load(SMALL_MODEL)
    expected = theirs.encode_batch(*padded(theirs, NAMES))

    assert ours.card.pooling == pooling
    assert ours.encode_batch(*padded(ours, NAMES)) == pytest.approx(expected, abs=1e-5)
    assert ours.encode(NAMES) == pytest.approx(expected, abs=1e-5)


def test_a_folder_laid_out_like_sapberts_is_read_by_its_cls_token_and_converted_once(load, tmp_path):
    folder = copy_of_small_model(tmp_path / "model", "config.json", "model.safetensors", "vocab.txt")
    expected = load(SMALL_MODEL, pooling="cls").encode(NAMES)

    def converted():
        encoder = Encoder.load(ModelSettings(model=str(folder)), tmp_path)
        return encoder, {path: path.stat().st_mtime_ns for path in tmp_path.glob("embedding/models/*/model.onnx")}

    encoder, graphs = converted()
    assert encoder.encode(NAMES) == pytest.approx(expected, abs=1e-6)
    assert len(graphs) == 1
    assert converted()[1] == graphs

    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    assert converted()[0].card.fingerprint != encoder.card.fingerprint


def test_pooling_is_part_of_a_models_identity(load):
    assert load(SMALL_MODEL).card.fingerprint != load(SMALL_MODEL, pooling="cls").card.fingerprint


def test_a_name_longer_than_the_model_can_read_is_cut(load):
    vectors = load(SMALL_MODEL).encode(["heart " * 3000, "heart " * 62])
    assert vectors[0] == pytest.approx(vectors[1], abs=1e-6)


def _as_roberta(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "roberta"}))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda folder: (folder / "vocab.txt").unlink(), "neither tokenizer.json nor vocab.txt"),
        (lambda folder: (folder / "model.safetensors").unlink(), "neither a BERT model"),
        (lambda folder: None, "SafetensorError"),
        (_as_roberta, "neither a BERT model"),
    ],
)
def test_a_model_that_cannot_be_loaded_gives_the_cause_and_the_setting(load, tmp_path, spoil, cause):
    folder = copy_of_small_model(tmp_path / "model", "config.json", "vocab.txt")
    (folder / "model.safetensors").write_bytes(b"a download that was cut short")
    spoil(folder)
    with pytest.raises(ModelError, match=f"{cause}.*LIKEMINE_EMBEDDING_MODEL"):
        load(folder)


class Counting:
    """The real encoder, which notes what it is asked, and can crash."""

    def __init__(self, encoder, crash_after=None):
        self.encoder, self.crash_after, self.encoded = encoder, crash_after, []

    def __getattr__(self, name):
        return getattr(self.encoder, name)

    def encode(self, texts):
        if len(self.encoded) == self.crash_after:
            raise MemoryError
        self.encoded += texts
        return self.encoder.encode(texts)


def test_each_name_is_encoded_once_and_a_blank_one_never(load, tmp_path):
    encoder = Counting(load(SMALL_MODEL))
    first = encode_names(["Gout", "Asthma", "Gout", " "], encoder, tmp_path)
    second = encode_names(["Anemia", "Asthma"], encoder, tmp_path)

    assert sorted(encoder.encoded) == ["Anemia", "Asthma", "Gout"]
    assert (first[0] == first[2]).all()
    assert (first[1] == second[1]).all()
    assert not first[3].any()


def test_another_model_does_not_read_the_cache(load, tmp_path):
    encode_names(NAMES, load(SMALL_MODEL), tmp_path)
    other = Counting(load(SMALL_MODEL, pooling="cls"))
    encode_names(NAMES, other, tmp_path)
    assert sorted(other.encoded) == sorted(NAMES)


def test_encoding_resumes_after_a_crash(load, tmp_path):
    names = [str(number) for number in range(NAMES_PER_SAVE + 10)]
    with pytest.raises(MemoryError):
        encode_names(names, Counting(load(SMALL_MODEL), crash_after=NAMES_PER_SAVE), tmp_path)
    resumed = Counting(load(SMALL_MODEL))
    vectors = encode_names(names, resumed, tmp_path)

    assert len(resumed.encoded) == 10
    assert vectors[::50] == pytest.approx(resumed.encoder.encode(names[::50]), abs=1e-5)


@pytest.mark.parametrize("spoil", [lambda data: data[:100], lambda data: data[:4000] + b"flip" + data[4004:]])
def test_a_damaged_cache_file_is_encoded_again(load, tmp_path, spoil):
    expected = encode_names(NAMES, load(SMALL_MODEL), tmp_path)
    (path,) = Path(tmp_path).glob("embedding/names/*/*.npz")
    path.write_bytes(spoil(path.read_bytes()))
    assert encode_names(NAMES, load(SMALL_MODEL), tmp_path) == pytest.approx(expected, abs=1e-6)
