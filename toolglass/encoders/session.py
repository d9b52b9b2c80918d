"""Running a converted model."""

import os
from pathlib import Path
from typing import Any


class Session:
    """A loaded model with its tokenizer. Any thread may use it."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # Half of the cores stay free for pages and for the built-in model.
        options.intra_op_num_threads = min(max((os.cpu_count() or 1) // 2, 1), 4)
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()

    def token_ids(self, text: str, limit: int) -> list[int]:
        """Return the ids of a text's first tokens, between the marks of its start and its end."""
        *words, ending = self._tokenizer.encode(text).ids
        return [*words[: limit - 1], ending]

    def run(self, **inputs: Any) -> Any:
        import numpy as np

        return self._session.run(None, {name: np.array([values], np.int64) for name, values in inputs.items()})[0][0]
