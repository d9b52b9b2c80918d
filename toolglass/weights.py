"""Reading a model's published weights."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from toolglass.refusal import Refusal


def read_safetensors(file: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Yield each tensor's name and its bfloat16 values, as raw bits that stay on the disk until they are used."""
    # numpy has no bfloat16, so the safetensors package can't read these files without torch.
    with file.open("rb") as stream:
        header_size = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(header_size))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise Refusal("Only BF16 weights can be converted. Name a GGUF file in TOOLGLASS_BUILTIN_MODEL.")
        offset = 8 + header_size + entry["data_offsets"][0]
        yield name, np.memmap(file, np.uint16, "r", offset, tuple(entry["shape"]))


def as_floats(bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    return (np.asarray(bits, np.uint32) << 16).view(np.float32)
