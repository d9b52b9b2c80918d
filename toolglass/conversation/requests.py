"""Storing every request exactly, in space that grows linearly.

Each request repeats the history, so a wire message is stored only by the first request that sent it. Messages are
numbered through the log, and a request names ranges of those numbers. The rest of the body, tool definitions
included, is a blob, and so is each picture.
"""

import hashlib
import json
from bisect import bisect_left
from collections import defaultdict
from typing import Any

from toolglass.conversation.log import Log, Writer
from toolglass.conversation.pictures import put_pictures_back, take_pictures_out
from toolglass.conversation.steps import Request

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def record_requests(log: Writer, bodies: list[bytes]) -> tuple[Request, ...]:
    """Build the stored form of the bodies that one model call sent."""
    stored = _wire_messages(log)
    requests = []
    for body in bodies:
        fields = json.loads(body)
        history = history_field(fields)
        pictures = [digest for message in fields[history] for digest in take_pictures_out(log, message)]
        ranges, new_messages = _place([_serialize(message) for message in fields[history]], stored)
        stored += new_messages
        request = Request(
            envelope=log.attach({**fields, history: None}),
            new_messages=tuple(new_messages),
            pictures=tuple(pictures),
            ranges=tuple(ranges),
            sha256=hashlib.sha256(body).hexdigest(),
        )
        requests.append(request)
    return tuple(requests)


def rebuild(log: Log, request: Request) -> bytes:
    """Put a stored request's body together again."""
    body = readable_body(log, request)
    for message in body[history_field(body)] if request.pictures else ():
        put_pictures_back(log, message)
    return _serialize(body).encode()


def readable_body(log: Log, request: Request) -> dict[str, Any]:
    """Return a stored request's body, with each picture's name in the place of its content."""
    stored = _wire_messages(log)
    messages = [json.loads(message) for start, end in request.ranges for message in stored[start:end]]
    envelope = log.blob(request.envelope)
    return {**envelope, history_field(envelope): messages}


def history_field(body: dict[str, Any]) -> str:
    """Name the field that holds the history: `input` for the Responses API, and `messages` for Chat Completions."""
    return "input" if "input" in body else "messages"


def is_exact(request: Request, body: bytes) -> bool:
    return hashlib.sha256(body).hexdigest() == request.sha256


def _serialize(value: Any) -> str:
    """Write JSON exactly as the openai client does."""
    return _ENCODER.encode(value)


def _wire_messages(log: Log) -> list[str]:
    requests = (request for step in log.steps if step.kind == "model_call" for request in step.requests)
    return [message for request in requests for message in request.new_messages]


def _place(messages: list[str], stored: list[str]) -> tuple[list[tuple[int, int]], list[str]]:
    numbers: dict[str, list[int]] = defaultdict(list)
    for number, message in enumerate(stored):
        numbers[message].append(number)

    ranges: list[tuple[int, int]] = []
    new_messages: list[str] = []
    # Matches only move forward. Pointing every "yes" back at the first would cost a range for each, in every request.
    earliest = 0
    for message in messages:
        candidates = numbers[message]
        if (found := bisect_left(candidates, earliest)) < len(candidates):
            number = candidates[found]
            earliest = number + 1
        else:
            number = len(stored) + len(new_messages)
            new_messages.append(message)
        start = ranges.pop()[0] if ranges and ranges[-1][1] == number else number
        ranges.append((start, number + 1))
    return ranges, new_messages
