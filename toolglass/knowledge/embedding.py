"""The small model that turns a text into a vector of its meaning, on this computer."""

import json
import logging
import shutil
import threading
import time
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolglass.knowledge.encoder import Encoder

logger = logging.getLogger(__name__)

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
DOWNLOAD_MEGABYTES = 223
MODEL, TOKENIZER = "model.onnx", "tokenizer.json"
RETRY_SECONDS = 600


class EmbeddingModel:
    """Downloads and loads the encoder when it is first wanted."""

    def __init__(self, cache: Path, *, is_wanted: bool = True) -> None:
        self.folder = cache / "models" / REPOSITORY.replace("/", "--")
        self.is_possible = is_wanted and all(map(find_spec, ("onnx", "onnxruntime")))
        self._loading: Future[Encoder | None] | None = None
        self._retry_at = float("inf")
        self._starting = threading.Lock()

    @property
    def needs_download(self) -> bool:
        return self.is_possible and not (self.folder / MODEL).is_file()

    def encoder(self) -> Future["Encoder | None"]:
        """Start getting the encoder, unless that has begun. The result is None if it can't be had for now."""
        with self._starting:
            if self._loading is None or time.monotonic() > self._retry_at:
                self._loading, self._retry_at = Future(), float("inf")
                # Many wait for it, so none of them may cancel it.
                self._loading.set_running_or_notify_cancel()
                # A download must not keep Toolglass from exiting.
                threading.Thread(target=self._load, args=(self._loading,), daemon=True).start()
            return self._loading

    def _load(self, loading: Future["Encoder | None"]) -> None:
        from toolglass.knowledge.encoder import Encoder

        try:
            if self.needs_download:
                self._download()
            loading.set_result(Encoder(self.folder / MODEL, self.folder / TOKENIZER) if self.is_possible else None)
        except Exception as error:
            # The hub, the disk and onnxruntime each have errors of their own. Searching by words needs none of them.
            logger.warning("Documents are searched by words alone, as %s couldn't be set up: %s", REPOSITORY, error)
            self._retry_at = time.monotonic() + RETRY_SECONDS
            loading.set_result(None)

    def _download(self) -> None:
        from filelock import FileLock
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        from toolglass.knowledge.encoder_graph import write_encoder

        parts = self.folder / "parts"
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "download.lock"):
            if not self.needs_download:
                return
            disable_progress_bars()
            names = ("config.json", TOKENIZER, "model.safetensors")
            config, tokenizer, weights = (Path(hf_hub_download(REPOSITORY, name, local_dir=parts)) for name in names)
            write_encoder(weights, json.loads(config.read_bytes()), parts / MODEL)
            tokenizer.replace(self.folder / TOKENIZER)
            (parts / MODEL).replace(self.folder / MODEL)
            shutil.rmtree(parts, ignore_errors=True)
