"""Fetches what the tests need and pip doesn't bring, so that the tests themselves talk only to loopback."""

import shutil
import subprocess
import sys

from toolglass.knowledge.embedding import DOWNLOAD_MEGABYTES, REPOSITORY, EmbeddingModel
from toolglass.models.builtin.source import cache_folder

# It is downloaded, converted and served just as the default model is. The benchmarks judge that one's answers.
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL_MODEL_FOLDER = cache_folder() / "test-model"
SMALL_MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def find_chromium():
    """One that is installed already. None means Playwright's own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def has_small_model():
    return all((SMALL_MODEL_FOLDER / name).is_file() for name in SMALL_MODEL_FILES)


if __name__ == "__main__":
    from huggingface_hub import hf_hub_download

    if find_chromium() is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    if not has_small_model():
        print(f"Downloading {SMALL_MODEL} (270 MB) for the tests, once.", flush=True)
        for name in SMALL_MODEL_FILES:
            hf_hub_download(SMALL_MODEL, name, local_dir=SMALL_MODEL_FOLDER)
    if (embedding_model := EmbeddingModel(cache_folder())).needs_download:
        print(f"Downloading {REPOSITORY} ({DOWNLOAD_MEGABYTES} MB) for searching documents, once.", flush=True)
        if embedding_model.encoder().result() is None:
            sys.exit(1)
