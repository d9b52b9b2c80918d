"""Running the embedding model."""

import numpy as np
from numpy.typing import NDArray

from toolglass.encoders.session import Session

DIMENSIONS = 384
MAX_TOKENS = 256
# RoBERTa numbers its positions from just after the padding token's id.
FIRST_POSITION = 2


class Encoder(Session):
    def vector(self, text: str) -> NDArray[np.float32]:
        """Return a vector of length 1. Texts go one at a time, as padding a batch costs more than batching saves."""
        ids = self.token_ids(text, MAX_TOKENS)
        first = self.run(ids=ids, positions=range(FIRST_POSITION, FIRST_POSITION + len(ids)))[0]
        return np.asarray(first / np.linalg.norm(first), np.float32)
