"""A model hub on loopback that serves the small model's files as their publisher made them."""

import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.prepare import SMALL_MODEL, SMALL_MODEL_FILES, SMALL_MODEL_FOLDER, has_small_model


@contextmanager
def serving_small_model(cache):
    """Yield the environment variables that make it the built-in model, which is then downloaded into `cache`."""
    assert has_small_model(), "Run `python -m tests.prepare` first"
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        try:
            yield {"HF_ENDPOINT": address, "XDG_CACHE_HOME": str(cache), "TOOLGLASS_BUILTIN_MODEL": SMALL_MODEL}
        finally:
            hub.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        files = {name: SMALL_MODEL_FOLDER / name for name in SMALL_MODEL_FILES}
        self.send_response(200)
        self.end_headers()
        if self.path.startswith(f"/api/models/{SMALL_MODEL}/tree/main"):
            listing = [
                {"type": "file", "oid": name, "size": file.stat().st_size, "path": name} for name, file in files.items()
            ]
            self.wfile.write(json.dumps(listing).encode())
        else:
            with files[self.path.removeprefix(f"/{SMALL_MODEL}/resolve/main/")].open("rb") as file:
                shutil.copyfileobj(file, self.wfile)

    def log_message(self, *_):
        pass
