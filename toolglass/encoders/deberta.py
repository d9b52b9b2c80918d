"""A DeBERTa-v3 classifier as an ONNX model."""

from pathlib import Path
from typing import Any

import numpy as np

from toolglass.encoders.graph import Graph
from toolglass.weights import read_safetensors


def write_classifier(weights: Path, config: dict[str, Any], target: Path) -> None:
    """Write a model that takes token `ids` and the `distances` between them, and gives each label's probability."""
    tensors = read_safetensors(weights, ("F32", "I64"))
    graph = _Deberta({name.removeprefix("deberta."): each for name, each in tensors}, config)
    states = graph.normalised("embeddings", graph.word_vectors())
    distance_vectors = graph.normalised("encoder", graph.floats("encoder.rel_embeddings.weight")[None])
    each_head = np.array([1, config["num_attention_heads"], 1, 1], np.int64)
    distances = graph.node("Expand", "distances", each_head)
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(f"encoder.layer.{number}", states, distances, distance_vectors)
    first = graph.node("Gather", states, np.array(0, np.int64), axis=1)
    scores = graph.linear("classifier", graph.gelu(graph.linear("pooler.dense", first)))
    graph.save(target, {"ids": [1, "tokens"], "distances": [1, "tokens", "tokens"]}, graph.node("Softmax", scores))


class _Deberta(Graph):
    def layer(self, name: str, states: str, distances: str, distance_vectors: str) -> str:
        """Add a layer. A token attends to another by their contents, and by each one's content and their distance."""
        query, key, value = (f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        queries, keys, values = (self.linear(part, states) for part in (query, key, value))
        # onnxruntime works these two out once, when it loads the model.
        distance_queries, distance_keys = (self.linear(part, distance_vectors) for part in (query, key))
        by_query = self.node("GatherElements", self._products(queries, distance_keys), distances, axis=3)
        by_key = self.node("GatherElements", self._products(distance_queries, keys), distances, axis=2)
        scale = (3 * self.config["hidden_size"] / self.config["num_attention_heads"]) ** -0.5
        bias = self.node("Mul", self.node("Add", by_query, by_key), np.array(scale, np.float32))
        return self.after_attention(name, self.attention(queries, keys, values, "", "", bias, scale=scale), states)

    def linear(self, name: str, given: str) -> str:
        # DeBERTa's states have outliers, and 8-bit products moved its probabilities by as much as a quarter.
        product = self.node("MatMul", given, self.floats(f"{name}.weight").T)
        return self.node("Add", product, self.floats(f"{name}.bias"))

    def _products(self, rows: str, columns: str) -> str:
        """For each head, multiply every vector of `rows` by every vector of `columns`."""
        shape = np.array([0, 0, self.config["num_attention_heads"], -1], np.int64)
        rows = self.node("Transpose", self.node("Reshape", rows, shape), perm=[0, 2, 1, 3])
        columns = self.node("Transpose", self.node("Reshape", columns, shape), perm=[0, 2, 3, 1])
        return self.node("MatMul", rows, columns)
