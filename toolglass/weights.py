"""Reading a model's published weights."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolglass.refusal import Refusal

NUMPY_TYPES = {"BF16": np.uint16, "F32": np.float32, "I64": np.int64}


def read_safetensors(file: Path, kinds: Collection[str] = ("BF16",)) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield each tensor's name and its values, which stay on the disk until they are used. bfloat16 is raw bits."""
    # numpy has no bfloat16, so the safetensors package can't read these files without torch.
    with file.open("rb") as stream:
        header_size = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(header_size))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] not in kinds:
            raise Refusal("Only BF16 weights can be converted. Name a GGUF file in TOOLGLASS_BUILTIN_MODEL.")
        offset = 8 + header_size + entry["data_offsets"][0]
        yield name, np.memmap(file, NUMPY_TYPES[entry["dtype"]], "r", offset, tuple(entry["shape"]))


def as_floats(values: NDArray[Any]) -> NDArray[np.float32]:
    if values.dtype != np.uint16:
        return np.array(values, np.float32)
    return (np.asarray(values, np.uint32) << 16).view(np.float32)
