"""Running the embedding model."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DIMENSIONS = 384
MAX_TOKENS = 256
# RoBERTa numbers its positions from just after the padding token's id.
FIRST_POSITION = 2


class Encoder:
    """The loaded model. Any thread may use it."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # Half of the cores stay free for pages and for the built-in model.
        options.intra_op_num_threads = min(max((os.cpu_count() or 1) // 2, 1), 4)
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()

    def vector(self, text: str) -> NDArray[np.float32]:
        """Return a vector of length 1. Texts go one at a time, as padding a batch costs more than batching saves."""
        *words, ending = self._tokenizer.encode(text).ids
        ids = [*words[: MAX_TOKENS - 1], ending]
        given = {"ids": [ids], "positions": [range(FIRST_POSITION, FIRST_POSITION + len(ids))]}
        [states] = self._session.run(None, {name: np.array(values, np.int64) for name, values in given.items()})
        return np.asarray(states[0, 0] / np.linalg.norm(states[0, 0]), np.float32)
