"""A conversation as a file."""

import json
import re

from toolglass.conversation import steps
from toolglass.conversation.log import Log
from toolglass.conversation.opinions import finished_opinions
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.conversation.turns import Turn
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remarks, with_latest_verdicts

VERSION = 1
# Any element can fetch something through an attribute, so only bare tags and plain links are left as they are.
OPENS_A_FETCH = re.compile(r"!(?=\[)|<(?=script|style)|<(?=[a-z])(?![\w:/.@-]+>)", re.IGNORECASE)


def as_markdown(log: Log) -> bytes:
    parts = [f"# {log.listing.title}"]
    if log.listing.kind == ConversationKind.IMPORTED:
        parts.append("*Imported, and unverified.*")
    for turn in log.turns:
        parts += ["## You", turn.question.text, *(f"Attached: {each.name}" for each in turn.question.attachments)]
        calls = [entry for entry in timeline(log, turn, is_live=False) if isinstance(entry, CallEntry)]
        parts += ["## Assistant", "\n".join(map(_call_line, calls)), turn.answer]
        parts += [] if turn.status == "done" else ["*This answer was not finished.*"]
    # A viewer would fetch an image, a video or a frame, and so tell its host that the file was opened.
    text = OPENS_A_FETCH.sub("\\g<0>\N{WORD JOINER}", "\n\n".join(filter(None, parts)))
    return f"{text}\n".encode()


def as_json(log: Log) -> bytes:
    """Export a conversation as JSON: a summary of its turns, their comments and opinions, and every step and blob."""
    whole = {
        "version": VERSION,
        "title": log.listing.title,
        "turns": [_turn(log, turn) for turn in log.turns],
        "comments": _comments(log),
        "opinions": [{"run": seq, **_steps(own)} for seq, own in finished_opinions(log).items()],
        **_steps(log),
    }
    return json.dumps(whole, indent=2, ensure_ascii=False).encode("utf-8", "backslashreplace")


def _steps(log: Log) -> dict[str, object]:
    return {
        "steps": [json.loads(steps.dump(step)) for step in log.steps],
        "blobs": {digest: log.blob(digest) for step in log.steps for digest in steps.blobs_of(step)},
    }


def _comments(log: Log) -> list[dict[str, object]]:
    """List the turns' comments and verdicts. The token of the link that one came through would open that link."""
    said = Remarks(log.store).in_conversation(log.id)
    return [
        {"run": seq, "step": each.step, "name": each.name, "verdict": each.verdict, "text": each.text, "at": each.at}
        for seq in dict.fromkeys(seq for seq, _ in said if seq < len(log.steps))
        for each in with_latest_verdicts([remark for about, remark in said if about == seq])
    ]


def _call_line(entry: CallEntry) -> str:
    return f"- {entry.line}"


def _turn(log: Log, turn: Turn) -> dict[str, object]:
    calls = [
        {
            "name": each.call.name,
            "arguments": each.arguments,
            "result": each.result and each.result.content,
            "labels": each.labels,
        }
        for each in timeline(log, turn, is_live=False)
        if isinstance(each, CallEntry)
    ]
    return {"question": turn.question.text, "calls": calls, "answer": turn.answer, "status": turn.status}
