"""A web server on loopback that stands in for any outside service."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SLOW = object()


@dataclass
class Page:
    body: object = b""
    status: int = 200
    headers: tuple = ()


@dataclass
class Seen:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


class Site(ThreadingHTTPServer):
    """`pages` is by path, and "*" answers any other. A body that isn't bytes or text is sent as JSON."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.seen, self.closing = {}, [], threading.Event()
        self.host = f"127.0.0.1:{self.server_port}"
        self.address = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        seen = Seen(self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.server.seen.append(seen)
        page = self.server.pages.get(urlsplit(self.path).path, self.server.pages.get("*", Page(status=404)))
        if page is SLOW:
            self.server.closing.wait()
            return
        page = page if isinstance(page, Page) else Page(page)
        body = page.body if isinstance(page.body, str | bytes) else json.dumps(page.body)
        self.send_response(page.status)
        for header in page.headers:
            self.send_header(*header)
        self.end_headers()
        try:
            self.wfile.write(body.encode() if isinstance(body, str) else body)
        except ConnectionError:
            return

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass
