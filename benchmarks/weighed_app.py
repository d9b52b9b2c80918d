"""The app, which each second also writes down how many blocks of memory its Python objects hold."""

import sys
import threading
import time
from pathlib import Path

from toolglass.cli.main import app


def keep_recording_memory() -> None:
    while True:
        Path("blocks.new").write_text(str(sys.getallocatedblocks()))
        Path("blocks.new").replace("blocks")
        time.sleep(1)


threading.Thread(target=keep_recording_memory, daemon=True).start()
app()
