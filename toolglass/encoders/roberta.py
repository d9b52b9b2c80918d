"""An XLM-RoBERTa encoder as an ONNX model."""

from pathlib import Path
from typing import Any

from toolglass.encoders.graph import Graph
from toolglass.weights import read_safetensors


def write_encoder(weights: Path, config: dict[str, Any], target: Path) -> None:
    """Write a model that takes one text's token `ids` and their `positions`, and gives each token's states."""
    graph = Graph(dict(read_safetensors(weights)), config)
    places = graph.floats("embeddings.position_embeddings.weight")
    places += graph.floats("embeddings.token_type_embeddings.weight")[0]
    embedded = graph.node("Add", graph.word_vectors(), graph.node("Gather", places, "positions"))
    states = graph.normalised("embeddings", embedded)
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = (graph.linear(f"{layer}.attention.self.{part}", states) for part in ("query", "key", "value"))
        states = graph.after_attention(layer, graph.attention(*parts), states)
    graph.save(target, {"ids": [1, "tokens"], "positions": [1, "tokens"]}, states)
