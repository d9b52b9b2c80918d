"""The conversion of DeBERTa, on a tiny model with random weights, against the same sums done plainly."""

import json
import math

import numpy as np
import pytest

from toolglass.encoders.entailment import Entailment, EntailmentModel

pytest.importorskip("onnxruntime")

SIZE, HEADS, WORDS = 8, 2, ["[UNK]", "[CLS]", "[SEP]", "a", "b", "c"]
CONFIG = {"hidden_size": SIZE, "num_attention_heads": HEADS, "num_hidden_layers": 1, "layer_norm_eps": 1e-7}
LAYER = "deberta.encoder.layer.0"


def random_weights():
    random = np.random.default_rng(0)
    # Whole numbers, so that rounding the words' vectors to 8 bits changes nothing.
    words = np.c_[np.full(len(WORDS), 127), random.integers(-127, 127, (len(WORDS), SIZE - 1))]
    weights = {
        "deberta.embeddings.word_embeddings.weight": words,
        "deberta.encoder.rel_embeddings.weight": random.normal(size=(512, SIZE)),
    }
    square = [f"{LAYER}.attention.self.{part}_proj" for part in ("query", "key", "value")]
    square += [f"{LAYER}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    for name, rows in {**dict.fromkeys([*square, "pooler.dense"], SIZE), "classifier": 3}.items():
        weights |= {
            f"{name}.weight": random.normal(size=(rows, SIZE)) / 2,
            f"{name}.bias": random.normal(size=rows) / 5,
        }
    for name in ("deberta.embeddings", "deberta.encoder", f"{LAYER}.attention.output", f"{LAYER}.output"):
        weights[f"{name}.LayerNorm.weight"] = 1 + random.normal(size=SIZE) / 5
        weights[f"{name}.LayerNorm.bias"] = random.normal(size=SIZE) / 5
    return {name: each.astype(np.float32) for name, each in weights.items()}


def write_safetensors(file, weights):
    header, data = {}, b""
    for name, each in weights.items():
        header[name] = {"dtype": "F32", "shape": each.shape, "data_offsets": [len(data), len(data) + each.nbytes]}
        data += each.tobytes()
    text = json.dumps(header).encode()
    file.write_bytes(len(text).to_bytes(8, "little") + text + data)


def write_tokenizer(file):
    marks = {name: {"id": name, "ids": [WORDS.index(name)], "tokens": [name]} for name in ("[CLS]", "[SEP]")}
    start, end = ({"SpecialToken": {"id": name, "type_id": 0}} for name in marks)
    first, second = ({"Sequence": {"id": name, "type_id": 0}} for name in "AB")
    template = {"single": [start, first, end], "pair": [start, first, end, second, end], "special_tokens": marks}
    whole = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "post_processor": {"type": "TemplateProcessing", **template},
        "model": {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "[UNK]"},
    }
    file.write_text(json.dumps(whole))


def plainly(weights, ids):
    """Only the first token's state decides, so with one layer only its attention is needed."""

    def linear(name, given):
        return given @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(name, given):
        given = (given - given.mean(-1, keepdims=True)) / given.std(-1, keepdims=True)
        return given * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def gelu(given):
        return np.array([each * (1 + math.erf(each / 2**0.5)) / 2 for each in given])

    def softmax(given):
        return np.exp(given) / np.exp(given).sum(0)

    def heads(part, given):
        return linear(f"{LAYER}.attention.self.{part}_proj", given).reshape(len(given), HEADS, -1)

    states = normalised("deberta.embeddings", weights["deberta.embeddings.word_embeddings.weight"][ids])
    far = [at if at <= 128 else 128 + math.ceil(127 * math.log(at / 128, 511 / 128)) for at in range(len(ids))]
    apart = normalised("deberta.encoder", weights["deberta.encoder.rel_embeddings.weight"][[256 - at for at in far]])
    query, keys = heads("query", states)[0], heads("key", states)
    scores = (query * keys + query * heads("key", apart) + heads("query", apart) * keys).sum(-1)
    attended = (softmax(scores / (3 * SIZE / HEADS) ** 0.5)[..., None] * heads("value", states)).sum(0).ravel()
    state = normalised(f"{LAYER}.attention.output", linear(f"{LAYER}.attention.output.dense", attended) + states[0])
    widened = gelu(linear(f"{LAYER}.intermediate.dense", state))
    state = normalised(f"{LAYER}.output", linear(f"{LAYER}.output.dense", widened) + state)
    return softmax(linear("classifier", gelu(linear("pooler.dense", state))))


@pytest.mark.parametrize("repeats", [1, 50])
def test_the_converted_model_computes_deberta(tmp_path, repeats):
    write_safetensors(tmp_path / "weights", weights := random_weights())
    write_tokenizer(tmp_path / "tokenizer")
    EntailmentModel(tmp_path).convert(tmp_path / "weights", CONFIG, tmp_path / "model")
    chances = Entailment(tmp_path / "model", tmp_path / "tokenizer").chances(
        "a b c " * repeats, "c a " * min(repeats, 40)
    )
    ids = [1, *[3, 4, 5] * repeats, 2, *[5, 3] * min(repeats, 40), 2]
    assert list(chances) == pytest.approx(list(plainly(weights, ids)), abs=1e-4)
