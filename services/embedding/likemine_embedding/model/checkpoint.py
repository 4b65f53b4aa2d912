"""A model's files, wherever they are."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, list_repo_files

from likemine.errors import ModelError
from likemine_embedding.settings import ModelSettings, Pooling

WEIGHTS = "model.safetensors"
POOLING = "1_Pooling/config.json"
USUAL_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
TOKENIZER_FILES = (
    "added_tokens.json",
    "config.json",
    "merges.txt",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
    "vocab.txt",
)
POOLING_MODES: dict[str, Pooling] = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}


class Checkpoint:
    """The folder that the settings name, or else that repository on Hugging Face."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        folder = Path(settings.model).expanduser()
        self.folder = folder.resolve() if folder.is_dir() else None

    @cached_property
    def files(self) -> set[str]:
        if self.folder:
            return {path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*") if path.is_file()}
        if self.settings.model.startswith(("/", ".", "~")):
            raise ModelError("there is no such folder")
        return set(list_repo_files(self.settings.model, revision=self.settings.revision))

    def stamp(self) -> str:
        """Text that changes when the model has to be prepared again. It needs no network."""
        stats = {name: (self.folder / name).stat() for name in self.files} if self.folder else {}
        versions = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items())
        return f"{self.settings.model_dump_json()} {versions}"

    def fetch(self, name: str) -> Path:
        if name not in self.files:
            raise ModelError(f"it has no {name}")
        if self.folder:
            return self.folder / name
        return Path(hf_hub_download(self.settings.model, name, revision=self.settings.revision))

    def read_json(self, name: str) -> dict[str, Any]:
        return dict(json.loads(self.fetch(name).read_bytes()))

    def tokenizer_folder(self) -> Path:
        # Given no vocabulary, transformers would make a tokenizer to which every word is unknown.
        if self.files.isdisjoint({"tokenizer.json", "vocab.txt", "vocab.json"}):
            raise ModelError("it has neither tokenizer.json nor vocab.txt")
        paths = [self.fetch(name) for name in self.files.intersection(TOKENIZER_FILES)]
        return paths[0].parent

    def pooling(self) -> Pooling:
        if self.settings.pooling or POOLING not in self.files:
            return self.settings.pooling or "cls"
        modes = [key for key, is_on in self.read_json(POOLING).items() if key.startswith("pooling_mode_") and is_on]
        if len(modes) != 1 or modes[0] not in POOLING_MODES:
            raise ModelError("its own pooling is not supported, so choose cls or mean with LIKEMINE_EMBEDDING_POOLING")
        return POOLING_MODES[modes[0]]

    def onnx_file(self) -> Path:
        name = self.settings.onnx_file or next((name for name in USUAL_ONNX_FILES if name in self.files), None)
        if name is None:
            raise ModelError(f"it has neither a BERT model in {WEIGHTS} nor {' or '.join(USUAL_ONNX_FILES)}")
        for other in self.files:
            if other.startswith(name) and other.endswith("data"):  # Weights that are kept beside the graph.
                self.fetch(other)
        return self.fetch(name)
