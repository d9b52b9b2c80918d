"""The small model that turns a text into a vector of its meaning, on this computer."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolglass.encoders.download import DownloadedModel

if TYPE_CHECKING:
    from toolglass.knowledge.encoder import Encoder

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
DOWNLOAD_MEGABYTES = 223


class EmbeddingModel(DownloadedModel["Encoder"]):
    """The embedding model. While it is unavailable, documents are searched by words alone."""

    repository = REPOSITORY
    retry_seconds = 600

    def convert(self, weights: Path, config: dict[str, Any], target: Path) -> None:
        from toolglass.encoders.roberta import write_encoder

        write_encoder(weights, config, target)

    def load(self, model: Path, tokenizer: Path) -> "Encoder":
        from toolglass.knowledge.encoder import Encoder

        return Encoder(model, tokenizer)
