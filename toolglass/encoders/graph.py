"""Turning an encoder's published weights into a small ONNX model."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from toolglass.weights import as_floats

# Full 8-bit weights overflow the integer products of processors without VNNI.
LARGEST_WEIGHT = 63
ROWS_AT_ONCE = 4096


class Graph:
    """An ONNX model that is being put together. It has the parts that all encoders of BERT's family share."""

    def __init__(self, weights: dict[str, NDArray[Any]], config: dict[str, Any]) -> None:
        self._weights, self.config = weights, config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def save(self, target: Path, inputs: dict[str, list[int | str]], result: str) -> None:
        """Write the model. `inputs` has the shape of each input, and all are whole numbers."""
        given = [helper.make_tensor_value_info(name, TensorProto.INT64, shape) for name, shape in inputs.items()]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        model = helper.make_model(
            helper.make_graph(self._nodes, "encoder", given, [output], self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )
        target.write_bytes(model.SerializeToString())

    def word_vectors(self) -> str:
        """Look up the vectors of the input `ids`."""
        table, scales = _rounded(self._weights["embeddings.word_embeddings.weight"], 127)
        words = self.node("Cast", self.node("Gather", table, "ids"), to=TensorProto.FLOAT)
        return self.node("Mul", words, self.node("Gather", scales[:, None], "ids"))

    def attention(self, *inputs: str, **attributes: Any) -> str:
        heads = self.config["num_attention_heads"]
        return self.node("MultiHeadAttention", *inputs, domain="com.microsoft", num_heads=heads, **attributes)

    def after_attention(self, layer: str, attended: str, states: str) -> str:
        """Add the rest of a layer."""
        attended = self.linear(f"{layer}.attention.output.dense", attended)
        states = self.normalised(f"{layer}.attention.output", self.node("Add", attended, states))
        widened = self.gelu(self.linear(f"{layer}.intermediate.dense", states))
        narrowed = self.linear(f"{layer}.output.dense", widened)
        return self.normalised(f"{layer}.output", self.node("Add", narrowed, states))

    def linear(self, name: str, given: str) -> str:
        rows, scales = _rounded(self._weights[f"{name}.weight"], LARGEST_WEIGHT)
        bias = self.floats(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", given, rows.T, scales, "", bias, domain="com.microsoft")

    def gelu(self, given: str) -> str:
        return self.node("Gelu", given, domain="com.microsoft")

    def normalised(self, name: str, given: str | NDArray[Any]) -> str:
        scale, bias = (self.floats(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", given, scale, bias, epsilon=self.config["layer_norm_eps"])

    def floats(self, name: str) -> NDArray[np.float32]:
        return as_floats(self._weights[name])

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node, whose inputs are other nodes' outputs or constants, and return its output's name."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operator, names, [output := f"value{len(self._nodes)}"], **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(values, name := f"constant{len(self._constants)}"))
        return name


def _rounded(weights: NDArray[Any], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Round each row to whole numbers up to `largest`, and return them with each row's scale."""
    rows, scales = np.empty(weights.shape, np.int8), np.empty(len(weights), np.float32)
    for first in range(0, len(weights), ROWS_AT_ONCE):
        part = slice(first, first + ROWS_AT_ONCE)
        values = as_floats(weights[part])
        scales[part] = np.maximum(np.abs(values).max(axis=1), 1e-8) / largest
        rows[part] = np.rint(values / scales[part, None])
    return rows, scales
