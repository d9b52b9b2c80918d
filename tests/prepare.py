"""Fetches what the tests need and pip doesn't bring, so that the tests themselves talk only to loopback."""

import shutil
import subprocess
import sys

from toolglass.models.builtin.download import fetch
from toolglass.models.builtin.source import ModelSource


def find_chromium():
    """One that is installed already. None means Playwright's own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


if __name__ == "__main__":
    if find_chromium() is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    source = ModelSource.named(None)
    if source.needs_download:
        print(f"Downloading the built-in model ({source.download_bytes / 1e9:.1f} GB), once.", flush=True)
        fetch(source, lambda *_: None)
