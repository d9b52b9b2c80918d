"""Downloading, converting and loading a small model when it is first wanted."""

import json
import logging
import shutil
import threading
import time
from abc import ABC, abstractmethod
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar

logger = logging.getLogger(__name__)

MODEL, TOKENIZER = "model.onnx", "tokenizer.json"

Loaded = TypeVar("Loaded")


class DownloadedModel(ABC, Generic[Loaded]):
    """A model from the hub. A subclass says how its weights become an ONNX file, and how that is run."""

    repository: str
    retry_seconds: float = 0
    """How long to do without it after a failure."""

    def __init__(self, cache: Path, *, is_wanted: bool = True) -> None:
        self.folder = cache / "models" / self.repository.replace("/", "--")
        self.is_possible = is_wanted and all(map(find_spec, ("onnx", "onnxruntime")))
        self._loading: Future[Loaded | None] | None = None
        self._retry_at = float("inf")
        self._starting = threading.Lock()

    @abstractmethod
    def convert(self, weights: Path, config: dict[str, Any], target: Path) -> None: ...

    @abstractmethod
    def load(self, model: Path, tokenizer: Path) -> Loaded: ...

    @property
    def needs_download(self) -> bool:
        return self.is_possible and not (self.folder / MODEL).is_file()

    def encoder(self) -> Future[Loaded | None]:
        """Start loading the model, unless that has begun. The result is None if it is unavailable for now."""
        with self._starting:
            if self._loading is None or time.monotonic() >= self._retry_at:
                self._loading, self._retry_at = Future(), float("inf")
                # Several callers share this future, so none of them may cancel it.
                self._loading.set_running_or_notify_cancel()
                # A download must not keep Toolglass from exiting.
                threading.Thread(target=self._set_up, args=(self._loading,), daemon=True).start()
            return self._loading

    def _set_up(self, loading: Future[Loaded | None]) -> None:
        try:
            if self.needs_download:
                self._download()
            loading.set_result(self.load(self.folder / MODEL, self.folder / TOKENIZER) if self.is_possible else None)
        except Exception as error:
            # The hub, the disk and onnxruntime each have errors of their own.
            logger.warning("Toolglass goes without %s for now, as it couldn't be set up: %s", self.repository, error)
            self._retry_at = time.monotonic() + self.retry_seconds
            loading.set_result(None)

    def _download(self) -> None:
        from filelock import FileLock
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        parts = self.folder / "parts"
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "download.lock"):
            if not self.needs_download:
                return
            disable_progress_bars()
            config, tokenizer, weights = (
                Path(hf_hub_download(self.repository, name, local_dir=parts))
                for name in ("config.json", TOKENIZER, "model.safetensors")
            )
            self.convert(weights, json.loads(config.read_bytes()), parts / MODEL)
            tokenizer.replace(self.folder / TOKENIZER)
            (parts / MODEL).replace(self.folder / MODEL)
            shutil.rmtree(parts, ignore_errors=True)
