"""A small English model that says whether one text follows from another, or contradicts it."""

from pathlib import Path
from typing import Any, NamedTuple

from toolglass.encoders.download import DownloadedModel
from toolglass.encoders.session import Session

DOWNLOAD_MEGABYTES = 576
MAX_PREMISE_TOKENS, MAX_CLAIM_TOKENS = 160, 96
# Distances between tokens are exact up to the first of these, and share a logarithmic scale up to the second.
EXACT_DISTANCE, MAX_DISTANCE = 128, 511


class Chances(NamedTuple):
    """The model's probabilities, which add up to 1."""

    contradicts: float
    follows: float
    neither: float


class Entailment(Session):
    def chances(self, premise: str, claim: str) -> Chances:
        """Judge `claim` by `premise`. Each should be a sentence or two, and the end of a long one is left out."""
        import numpy as np

        ids = self.token_ids(premise, MAX_PREMISE_TOKENS) + self.token_ids(claim, MAX_CLAIM_TOKENS)[1:]
        apart = np.subtract.outer(np.arange(len(ids)), np.arange(len(ids)))
        beyond = np.log(np.maximum(np.abs(apart) / EXACT_DISTANCE, 1)) / np.log(MAX_DISTANCE / EXACT_DISTANCE)
        size = np.minimum(np.abs(apart), EXACT_DISTANCE) + np.ceil(beyond * (EXACT_DISTANCE - 1))
        return Chances(*map(float, self.run(ids=ids, distances=np.sign(apart) * size + 2 * EXACT_DISTANCE)))


class EntailmentModel(DownloadedModel[Entailment]):
    repository = "cross-encoder/nli-deberta-v3-small"
    name = f"{repository.partition('/')[2]} (built in)"

    def convert(self, weights: Path, config: dict[str, Any], target: Path) -> None:
        from toolglass.encoders.deberta import write_classifier

        write_classifier(weights, config, target)

    def load(self, model: Path, tokenizer: Path) -> Entailment:
        return Entailment(model, tokenizer)
