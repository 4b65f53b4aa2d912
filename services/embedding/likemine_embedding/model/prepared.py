"""Each model is converted once, into a folder that needs neither the network nor transformers."""

import os
from pathlib import Path

import onnx
import xxhash
from filelock import FileLock
from safetensors.numpy import load_file

from likemine.vectors.model import ModelCard
from likemine_embedding.model.bert import bert_graph, is_plain_bert
from likemine_embedding.model.checkpoint import WEIGHTS, Checkpoint
from likemine_embedding.settings import ModelSettings

GRAPH, TOKENIZER, CARD = "model.onnx", "tokenizer.json", "card.json"
MAX_TOKENS = 64


def model_folder(settings: ModelSettings, home: Path) -> Path:
    """Where this model's graph, tokenizer and card are, once it has been prepared."""
    return home / "embedding" / "models" / xxhash.xxh3_64_hexdigest(Checkpoint(settings).stamp().encode())


def prepare(settings: ModelSettings, home: Path) -> Path:
    folder = model_folder(settings, home)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            draft.mkdir(exist_ok=True)  # A conversion that was killed has left one, whose files are written over.
            _convert(Checkpoint(settings), draft)
            draft.rename(folder)
    return folder


def _convert(checkpoint: Checkpoint, folder: Path) -> None:
    pooling = checkpoint.pooling()
    tokenizer = _tokenizer(checkpoint)
    graph = _graph(checkpoint, first_token_only=pooling == "cls").SerializeToString()
    fingerprint = xxhash.xxh3_128(graph)
    fingerprint.update(f"{pooling} {tokenizer}".encode())
    card = ModelCard(name=checkpoint.settings.model, pooling=pooling, fingerprint=fingerprint.hexdigest())
    (folder / GRAPH).write_bytes(graph)
    (folder / TOKENIZER).write_text(tokenizer, encoding="utf-8")
    (folder / CARD).write_text(card.model_dump_json(), encoding="utf-8")


def _graph(checkpoint: Checkpoint, *, first_token_only: bool) -> onnx.ModelProto:
    if WEIGHTS in checkpoint.files and not checkpoint.settings.onnx_file:
        config = checkpoint.read_json("config.json")
        if is_plain_bert(config):
            return bert_graph(config, load_file(checkpoint.fetch(WEIGHTS)), first_token_only=first_token_only)
    return onnx.load(checkpoint.onnx_file())


def _tokenizer(checkpoint: Checkpoint) -> str:
    # Otherwise the import advises installing PyTorch. It is slow, too, and only a conversion needs it.
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    from transformers import AutoTokenizer

    loaded = AutoTokenizer.from_pretrained(checkpoint.tokenizer_folder(), trust_remote_code=False)
    tokenizer = loaded.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return str(tokenizer.to_str())
