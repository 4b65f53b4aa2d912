"""A BERT checkpoint's weights, wired into an ONNX graph without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from likemine.arrays import Floats

OPSET = 20  # The first with Gelu.
ACTIVATIONS: dict[str, tuple[str, dict[str, str]]] = {
    "gelu": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
    "gelu_pytorch_tanh": ("Gelu", {"approximate": "tanh"}),
    "relu": ("Relu", {}),
}


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    """Relatives such as RoBERTa name their weights alike, but would come out of this graph wrong."""
    return (
        config.get("model_type") == "bert"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config.get("hidden_act", "gelu") in ACTIVATIONS
        and not config.get("is_decoder")
    )


def bert_graph(config: Mapping[str, Any], weights: Mapping[str, Floats], *, first_token_only: bool) -> onnx.ModelProto:
    """`input_ids` and `attention_mask` in, `last_hidden_state` out.

    With `first_token_only`, the last layer is computed for the CLS token alone.
    """
    graph = _Graph(config, weights)
    hidden = graph.embeddings()
    padding = graph.padding_bias()
    layers = config["num_hidden_layers"]
    for layer in range(layers):
        wanted = graph.first_token(hidden) if first_token_only and layer == layers - 1 else hidden
        hidden = graph.layer(f"encoder.layer.{layer}", wanted, hidden, padding)
    return graph.finish(hidden)


def _plain_name(name: str) -> str:
    """Checkpoints with a task head prefix their weights, and those from TensorFlow say gamma and beta."""
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


class _Graph:
    """Each method adds nodes and returns the name of their output."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Floats]) -> None:
        self.config = config
        self.weights = {_plain_name(name): values for name, values in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: ArrayLike, dtype: type[np.generic] = np.float32) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def indices(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def dense(self, name: str, values: str) -> str:
        product = self.node("MatMul", values, self.constant(self.weights[f"{name}.weight"].T))
        return self.node("Add", product, self.constant(self.weights[f"{name}.bias"]))

    def add_and_normalise(self, name: str, values: str, residual: str) -> str:
        scale, shift = (self.constant(self.weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.node("LayerNormalization", self.node("Add", values, residual), scale, shift, epsilon=epsilon)

    def embeddings(self) -> str:
        words, positions, segments = (
            self.weights[f"embeddings.{kind}_embeddings.weight"].astype(np.float32)
            for kind in ("word", "position", "token_type")
        )
        length = self.node("Shape", "input_ids", start=1)
        # A name is always the first segment, so that vector is folded into the positions'.
        places = self.node("Slice", self.constant(positions + segments[0]), self.indices(0), length)
        return self.add_and_normalise("embeddings", self.node("Gather", self.constant(words), "input_ids"), places)

    def padding_bias(self) -> str:
        is_token = self.node("Cast", "attention_mask", to=TensorProto.BOOL)
        bias = self.node("Where", is_token, self.constant(0), self.constant(-1e9))
        return self.node("Unsqueeze", bias, self.indices(1, 2))

    def first_token(self, hidden: str) -> str:
        return self.node("Gather", hidden, self.indices(0), axis=1)

    def attention(self, name: str, wanted: str, context: str, padding: str) -> str:
        width, heads = self.config["hidden_size"], self.config["num_attention_heads"]

        def by_head(part: str, values: str, order: list[int]) -> str:
            split = self.node("Reshape", self.dense(f"{name}.{part}", values), self.indices(0, 0, heads, -1))
            return self.node("Transpose", split, perm=order)

        products = self.node("MatMul", by_head("query", wanted, [0, 2, 1, 3]), by_head("key", context, [0, 2, 3, 1]))
        scaled = self.node("Mul", products, self.constant((width // heads) ** -0.5))
        shares = self.node("Softmax", self.node("Add", scaled, padding))
        mixed = self.node("MatMul", shares, by_head("value", context, [0, 2, 1, 3]))
        return self.node("Reshape", self.node("Transpose", mixed, perm=[0, 2, 1, 3]), self.indices(0, 0, width))

    def layer(self, name: str, wanted: str, context: str, padding: str) -> str:
        mixed = self.attention(f"{name}.attention.self", wanted, context, padding)
        attended = self.add_and_normalise(
            f"{name}.attention.output", self.dense(f"{name}.attention.output.dense", mixed), wanted
        )
        operator, attributes = ACTIVATIONS[self.config.get("hidden_act", "gelu")]
        inner = self.node(operator, self.dense(f"{name}.intermediate.dense", attended), **attributes)
        return self.add_and_normalise(f"{name}.output", self.dense(f"{name}.output.dense", inner), attended)

    def finish(self, hidden: str) -> onnx.ModelProto:
        self.nodes.append(helper.make_node("Identity", [hidden], ["last_hidden_state"]))
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
            for name in ("input_ids", "attention_mask")
        ]
        shape = ["texts", None, self.config["hidden_size"]]
        output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, shape)
        graph = helper.make_graph(self.nodes, "bert", inputs, [output], self.constants)
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])
