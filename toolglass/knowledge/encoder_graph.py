"""Turning an XLM-RoBERTa encoder's published weights into a small ONNX model, with 8-bit weights."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from toolglass.weights import as_floats, read_safetensors

# Full 8-bit weights overflow the integer products of processors without VNNI.
LARGEST_WEIGHT = 63
ROWS_AT_ONCE = 4096


def write_encoder(weights: Path, config: dict[str, Any], target: Path) -> None:
    """Write a model that takes one text's token `ids` and their `positions`, and gives each token's `states`."""
    graph = _Graph(dict(read_safetensors(weights)), config)
    states = graph.embedded()
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(f"encoder.layer.{number}", states)
    graph.nodes.append(helper.make_node("Identity", [states], ["states"]))
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "positions")]
    output = helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    target.write_bytes(model.SerializeToString())


class _Graph:
    def __init__(self, weights: dict[str, NDArray[np.uint16]], config: dict[str, Any]) -> None:
        self._weights, self._config = weights, config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def embedded(self) -> str:
        table, scales = _rounded(self._weights["embeddings.word_embeddings.weight"], 127)
        words = self._node("Cast", self._node("Gather", table, "ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", scales[:, None], "ids"))
        places = self._floats("embeddings.position_embeddings.weight")
        places += self._floats("embeddings.token_type_embeddings.weight")[0]
        return self._sum_normalised("embeddings", words, self._node("Gather", places, "positions"))

    def layer(self, name: str, states: str) -> str:
        parts = (self._linear(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value"))
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *parts, domain="com.microsoft", num_heads=heads)
        attended = self._linear(f"{name}.attention.output.dense", attended)
        states = self._sum_normalised(f"{name}.attention.output", attended, states)
        widened = self._node("Gelu", self._linear(f"{name}.intermediate.dense", states), domain="com.microsoft")
        return self._sum_normalised(f"{name}.output", self._linear(f"{name}.output.dense", widened), states)

    def _linear(self, name: str, given: str) -> str:
        rows, scales = _rounded(self._weights[f"{name}.weight"], LARGEST_WEIGHT)
        bias = self._floats(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", given, rows.T, scales, "", bias, domain="com.microsoft")

    def _sum_normalised(self, name: str, first: str, second: str) -> str:
        scale, bias = (self._floats(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self._node("Add", first, second)
        return self._node("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _floats(self, name: str) -> NDArray[np.float32]:
        return as_floats(self._weights[name])

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node, whose inputs are other nodes' outputs or constants, and return its output's name."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [output := f"value{len(self.nodes)}"], **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(values, name := f"constant{len(self.constants)}"))
        return name


def _rounded(weights: NDArray[np.uint16], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Round each row to whole numbers up to `largest`, and return them with each row's scale."""
    rows, scales = np.empty(weights.shape, np.int8), np.empty(len(weights), np.float32)
    for first in range(0, len(weights), ROWS_AT_ONCE):
        part = slice(first, first + ROWS_AT_ONCE)
        values = as_floats(weights[part])
        scales[part] = np.maximum(np.abs(values).max(axis=1), 1e-8) / largest
        rows[part] = np.rint(values / scales[part, None])
    return rows, scales
