"""Texts in, unit vectors out."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from likemine.arrays import Floats, Ints
from likemine.errors import ConflictError, ModelError
from likemine.vectors.geometry import unit
from likemine.vectors.model import ModelCard
from likemine_embedding.model.prepared import CARD, GRAPH, TOKENIZER, prepare
from likemine_embedding.settings import ModelSettings

GPU, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
# A CPU is fastest while a batch's activations fit its cache; a GPU needs large batches to be busy.
TOKENS_PER_BATCH = {GPU: 16_384, CPU: 512}


def providers() -> list[str]:
    return [provider for provider in (GPU, CPU) if provider in onnxruntime.get_available_providers()]


class Encoder:
    def __init__(self, folder: Path) -> None:
        self.card = ModelCard.model_validate_json((folder / CARD).read_bytes())
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        options = onnxruntime.SessionOptions()
        # Spinning threads would take the cores from searches on the same machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, providers=providers())
        self.width: int = self._encode_tokens(self._tokenize(["probe"])).shape[1]

    @staticmethod
    def load(settings: ModelSettings, home: Path) -> "Encoder":
        try:
            return _open(prepare(settings, home))
        except Exception as error:  # Five libraries take part, and some raise bare Exceptions.
            cause = str(error) if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"
            raise ModelError(
                f"The embedding model {settings.model} cannot be loaded: {' '.join(cause.split()).rstrip('.')}. "
                "Set LIKEMINE_EMBEDDING_MODEL to a model on Hugging Face, or to a folder that holds one."
            ) from error

    def require(self, model: ModelCard) -> None:
        """Refuse to make vectors that would be compared with another model's."""
        if model.fingerprint != self.card.fingerprint:
            raise ConflictError(
                f"The source's vectors were made by {model.name}, and the embedding model has changed since. "
                "Embed the source again, or set LIKEMINE_EMBEDDING_MODEL back."
            )

    def encode(self, texts: Sequence[str]) -> Floats:
        """One row for each text. Texts of the same length run together, so no time goes on padding."""
        tokens = self._tokenize(texts)
        vectors = np.empty((len(texts), self.width), np.float32)
        for batch in self._batches(np.array([len(ids) for ids in tokens])):
            vectors[batch] = self._encode_tokens([tokens[position] for position in batch])
        return vectors

    def encode_batch(self, ids: Ints, mask: Ints) -> Floats:
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        hidden = self._session.run(None, {port.name: given[port.name] for port in self._session.get_inputs()})[0]
        if hidden.ndim == 3:  # Some ready models have pooled already.
            hidden = hidden[:, 0] if self.card.pooling == "cls" else (hidden * mask[..., None].astype("f4")).sum(1)
        if not np.isfinite(hidden).all():
            raise ModelError(f"The model {self.card.name} gives values that are not numbers")
        return unit(hidden)

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [self.tokenizer.encode(text).ids for text in texts]

    def _encode_tokens(self, tokens: list[list[int]]) -> Floats:
        ids = np.array(tokens, np.int64)
        return self.encode_batch(ids, np.ones_like(ids))

    def _batches(self, lengths: Ints) -> Iterator[Ints]:
        budget = TOKENS_PER_BATCH[self._session.get_providers()[0]]
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            yield from np.array_split(alike, -(-len(alike) * length // budget))


_open = lru_cache(1)(Encoder)
