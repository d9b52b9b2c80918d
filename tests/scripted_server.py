"""A server on loopback that replies from a script, and is as strict as OpenAI about requests.

It serves the same scripts on Chat Completions and on the Responses API.
"""

import json
import re
import select
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests import scripted_responses

HANG_UP = object()
_call_ids = count(1)


def delta(finish=None, **fields):
    return {"model": "scripted", "choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def ending(finish):
    usage = {"prompt_tokens": 41, "completion_tokens": 7, "total_tokens": 48}
    return [delta(finish), {"choices": [], "usage": usage}]


def says(text, finish="stop", reasoning=None):
    thoughts = [delta(reasoning_content=reasoning)] if reasoning else []
    return [*thoughts, *(delta(content=word) for word in re.findall(r"\S+\s*|\s+", text)), *ending(finish)]


def fills(**values):
    return says(json.dumps(values))


def call(name, arguments, id=None):
    raw = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": f"call_{next(_call_ids)}" if id is None else id, "name": name, "arguments": raw}


def asks(*calls, finish="tool_calls", reasoning=None):
    chunks = [delta(reasoning_content=reasoning)] if reasoning else []
    for index, each in enumerate(calls):
        half = len(each["arguments"]) // 2
        first = {"name": each["name"], "arguments": each["arguments"][:half]}
        chunks.append(delta(tool_calls=[{"index": index, "id": each["id"], "type": "function", "function": first}]))
        chunks.append(delta(tool_calls=[{"index": index, "function": {"arguments": each["arguments"][half:]}}]))
    return [*chunks, *ending(finish)]


@dataclass
class Fails:
    status: int
    body: object
    headers: tuple = ()


@dataclass
class Received:
    body: bytes
    authorization: str | None
    path: str

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def messages(self):
        return self.json["input" if self.is_for_responses else "messages"]

    @property
    def is_for_responses(self):
        return self.path.endswith("/responses")

    @property
    def text(self):
        """What a form was to be filled from, without a scan's pictures."""
        content = self.messages[1]["content"]
        return content if isinstance(content, str) else content[-1]["text"]


class Pause(threading.Event):
    """In a script, holds the stream until it is set or the client leaves."""

    def __init__(self):
        super().__init__()
        self.reached = threading.Event()
        self.client_left = threading.Event()


class ScriptedServer(ThreadingHTTPServer):
    """A reply is a list of chunks, raw bytes, a Fails, or a function from the request to one of these.

    Once the script has run out, `otherwise` is the reply to every request. `pages` has functions by their paths,
    from a request's JSON to the reply's, for what lies outside OpenAI's API.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = deque()
        self.otherwise = None
        self.received = []
        self.complaints = []
        self.refuses_chat_tools = False
        self.checks_encryption = True
        self.issued_reasoning = {}
        self.pages = {}
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def will(self, *replies):
        self.script.extend(replies)

    def next_reply(self):
        return self.script.popleft() if self.script else self.otherwise

    def close(self):
        self.shutdown()
        self.server_close()


def complaint_about(body):
    if body.get("tools") == []:
        return "tools is empty"
    waiting, seen = [], set()
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return "a tool message answers no call"
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return "a call has no tool message"
        if not isinstance(message.get("content"), str | list) and not message.get("tool_calls"):
            return "a message has no content"
        for each in message.get("tool_calls", []):
            if body["model"].startswith("mistral") and not re.fullmatch(r"[A-Za-z0-9]{9}", each["id"]):
                return "a call's id isn't nine letters and digits"
            if not each["id"] or each["id"] in seen:
                return "a call's id is empty or repeated"
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", each["function"]["name"]):
                return "a call's name is malformed"
            try:
                json.loads(each["function"]["arguments"])
            except ValueError:
                return "a call's arguments are not JSON"
            seen.add(each["id"])
            waiting.append(each["id"])
    if waiting or body["messages"][-1]["role"] not in ("user", "tool"):
        return "the request ends with an assistant message"
    return None


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Received(body, self.headers["Authorization"], self.path)
        if page := self.server.pages.get(self.path):
            self._send(Fails(200, page(request.json)))
            return
        self.server.received.append(request)
        try:
            self._send(self._reply_to(request))
        except ConnectionError:
            return

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(Fails(200, page(None) if page else {"data": [{"id": "models/mine"}, {"id": "text-embedding"}]}))

    def _reply_to(self, request):
        server, body = self.server, request.json
        refuses_tools = server.refuses_chat_tools or re.match(r"gpt-(5\.6|6)", body["model"])
        if refuses_tools and "tools" in body and not request.is_for_responses:
            message = "This model takes no function tools in /v1/chat/completions. Use /v1/responses."
            return Fails(400, {"error": {"message": message, "param": "reasoning_effort"}})
        if not (server.script or server.otherwise):
            complaint = "the script has run out"
        elif request.is_for_responses:
            complaint = scripted_responses.complaint_about(body, server.issued_reasoning, server.checks_encryption)
        else:
            complaint = complaint_about(body)
        if complaint:
            server.complaints.append(complaint)
            return Fails(400, {"error": {"message": complaint}})
        reply = server.next_reply()
        reply = reply(request) if callable(reply) else reply
        if request.is_for_responses and not isinstance(reply, Fails | bytes):
            return scripted_responses.Events(body, server.issued_reasoning).of(reply)
        return reply

    def _send(self, reply):
        failed = isinstance(reply, Fails)
        self.send_response(reply.status if failed else 200)
        self.send_header("Content-Type", "application/json" if failed else "text/event-stream")
        for header in reply.headers if failed else ():
            self.send_header(*header)
        self.end_headers()
        if failed or isinstance(reply, bytes):
            self.wfile.write(json.dumps(reply.body).encode() if failed else reply)
            return
        for chunk in reply:
            if chunk is HANG_UP or (isinstance(chunk, Pause) and not self._hold(chunk)):
                return
            if isinstance(chunk, dict):
                name = f"event: {chunk['type']}\n" if "type" in chunk else ""
                self.wfile.write(f"{name}data: {json.dumps(chunk)}\n\n".encode())
        if not self.path.endswith("/responses"):
            self.wfile.write(b"data: [DONE]\n\n")

    def _hold(self, pause):
        pause.reached.set()
        while not pause.is_set():
            if select.select([self.connection], [], [], 0.01)[0]:
                pause.client_left.set()
                return False
        return True

    def log_message(self, *_):
        pass
