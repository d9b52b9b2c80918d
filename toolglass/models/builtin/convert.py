"""Turn a publisher's safetensors checkpoint into the 4-bit GGUF file that llama.cpp runs."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from toolglass.weights import as_floats, read_safetensors

ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
ROWS_AT_ONCE = 2048

# The publisher's template for SmolLM3 writes the server's date and a persona into every prompt,
# which the inspector could not show. This one adds only the markers that the model was trained on.
CHAT_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.role == 'assistant' %}OPENING{% endif %}{{ message.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\nOPENING{% endif %}"
)


def is_convertible(config: dict[str, Any], tokenizer: dict[str, Any]) -> bool:
    """Say whether this is a SmolLM instruct model, the one family that `convert` knows."""
    has_markers = any(token["content"] == "<|im_start|>" for token in tokenizer.get("added_tokens", []))
    is_smollm2 = config.get("model_type") == "llama" and config.get("vocab_size") == 49152
    return has_markers and (is_smollm2 or config.get("model_type") == "smollm3")


def convert(
    files: list[Path], config: dict[str, Any], tokenizer: dict[str, Any], target: Path, report: Callable[[float], None]
) -> None:
    """Write the weights in `files` to `target`, reporting the share that is done."""
    architecture = ARCHITECTURES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _describe_model(writer, config)
    _describe_tokenizer(writer, config, tokenizer)

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = [
        (names.get_name(name, try_suffixes=(".weight",)) or name, weights)
        for file in files
        for name, weights in read_safetensors(file)
    ]
    for name, weights in tensors:
        kind = _storage_type(name, weights)
        shape = gguf.quant_shape_to_byte_shape(weights.shape, kind)
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    done, total = 0, sum(weights.size for _, weights in tensors)
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    for name, weights in tensors:
        if count := heads.get(name.split(".")[-2]):
            weights = _interleave_rotary_rows(weights, count)
        writer.write_tensor_data(_quantize(weights, _storage_type(name, weights)))
        done += weights.size
        report(done / total)
    writer.close()


def _storage_type(name: str, weights: NDArray[np.uint16]) -> gguf.GGMLQuantizationType:
    if weights.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    # The embedding doubles as the output layer, where rounding changes which word is picked.
    return gguf.GGMLQuantizationType.Q8_0 if name == "token_embd.weight" else gguf.GGMLQuantizationType.Q4_0


def _interleave_rotary_rows(weights: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """Reorder a weight's rotary rows.

    Transformers keeps each head's rotary halves apart; llama.cpp wants them in pairs.
    """
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _quantize(weights: NDArray[np.uint16], kind: gguf.GGMLQuantizationType) -> NDArray[np.uint8]:
    parts = [
        gguf.quantize(as_floats(weights[row : row + ROWS_AT_ONCE]), kind)
        for row in range(0, len(weights), ROWS_AT_ONCE)
    ]
    return np.concatenate(parts).view(np.uint8)


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        is_control = added["special"] or re.fullmatch(r"<\|.*\|>", added["content"])
        tokens[added["id"]] = (added["content"], gguf.TokenType.CONTROL if is_control else gguf.TokenType.USER_DEFINED)
    ordered = [tokens[number] for number in range(config["vocab_size"])]
    is_smollm3 = config["model_type"] == "smollm3"

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe" if is_smollm3 else "smollm")
    writer.add_token_list([text for text, _ in ordered])
    writer.add_token_types([kind for _, kind in ordered])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    # An empty thought tells SmolLM3 to answer at once: thinking aloud takes minutes on a CPU.
    writer.add_chat_template(CHAT_TEMPLATE.replace("OPENING", "<think>\n\n</think>\n" if is_smollm3 else ""))
