"""A conversation as a file."""

import json

from toolglass.conversation import steps
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.conversation.turns import Turn

VERSION = 1


def as_markdown(log: Log) -> bytes:
    parts = [f"# {log.listing.title}"]
    for turn in log.turns:
        parts += ["## You", turn.question.text, *(f"Attached: {each.name}" for each in turn.question.attachments)]
        calls = [entry for entry in timeline(log, turn, is_live=False) if isinstance(entry, CallEntry)]
        parts += ["## Assistant", "\n".join(map(_call_line, calls)), turn.answer]
        parts += [] if turn.status == "done" else ["*This answer was not finished.*"]
    # A viewer would fetch an image, and so tell its host that the file was opened.
    text = "\n\n".join(filter(None, parts)).replace("![", "!\N{WORD JOINER}[").replace("<img", "<\N{WORD JOINER}img")
    return f"{text}\n".encode()


def as_json(log: Log) -> bytes:
    """The turns are for reading. The steps and their blobs are everything that is stored."""
    whole = {
        "version": VERSION,
        "title": log.listing.title,
        "turns": list(map(_turn, log.turns)),
        "steps": [json.loads(steps.dump(step)) for step in log.steps],
        "blobs": {digest: log.blob(digest) for step in log.steps for digest in steps.blobs_of(step)},
    }
    return json.dumps(whole, indent=2, ensure_ascii=False).encode("utf-8", "backslashreplace")


def _call_line(entry: CallEntry) -> str:
    return f"- {entry.line}"


def _turn(turn: Turn) -> dict[str, object]:
    calls = [
        {"name": call.name, "arguments": turn.arguments_of(call), "result": result and result.content}
        for call, result in zip(turn.calls, map(turn.result_of, turn.calls), strict=True)
    ]
    return {"question": turn.question.text, "calls": calls, "answer": turn.answer, "status": turn.status}
