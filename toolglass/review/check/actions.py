"""Telling which calls may have changed something, and what became of them."""

import re

from toolglass.conversation.definition import ToolDefinition
from toolglass.review.check.action_words import ACTIONS, ALSO_NOUNS, CHANGING, LOOKING
from toolglass.review.check.answer import Answer
from toolglass.review.check.sources import CallSource
from toolglass.review.check.words import key_words, stem, stems

REPORTS_AN_ACTION = re.compile(
    r"(?:Created|Updated|Placed|Sent|Saved|Deleted|Added|Booked|Cancell?ed|Refunded|Done)\b(?!:| [ao][tn]:)"
)
REQUEST = re.compile(
    r"(?:please |(?:can|could|would) you (?:please )?|I(?:['’]d like| want| need) to )*+"
    r"(?!(?:wh\w+|how|is|are|was|were|do|does|did|can|could|has|have|will|should|any"
    r"|tell|show|list|find|give|check|look"
    r"|compare|describe|explain|summari\w+|the|my|I)\b)\w",
    re.IGNORECASE,
)


def changes_things(tool: ToolDefinition | None, name: str) -> bool:
    """Say whether a tool acts. Other programs' logs don't say, so its name counts too."""
    parts = key_words(name)
    words = {word for place, word in enumerate(parts) if word not in ALSO_NOUNS or (place == 0 and parts[1:])}
    known = CHANGING.union(*(each.tool_words for each in ACTIONS))
    return bool(tool and tool.changes) or (words.isdisjoint(LOOKING) and not words.isdisjoint(known))


def acting_calls(answer: Answer, calls: list[CallSource], verb: str = "") -> list[CallSource]:
    """Return the calls that may have changed something."""
    return [
        each
        for each in calls
        if changes_things(each.entry.tool, each.entry.call.name)
        or key_words(each.entry.call.name)[:1] == (stem(verb),)
        or REPORTS_AN_ACTION.match(each.source.text)
        or _was_told_to(answer, each, calls)
    ]


def _was_told_to(answer: Answer, call: CallSource, calls: list[CallSource]) -> bool:
    """Say whether a call with an unfamiliar name was the last thing done about a request to act."""
    is_request = answer.is_english and any(
        REQUEST.match(each.text) and (not each.is_question or "you" in each.text) for each in answer.question
    )
    name = key_words(call.entry.call.name)
    is_described = call.entry.tool and call.entry.tool.file
    turn = next(each.place.turn for each in answer.data.sources if each.place.origin == "question")
    return (
        is_request
        and call is calls[0]
        and call.source.place.turn == turn
        and bool(call.inputs)
        and LOOKING.isdisjoint(name)
        and not is_described
        and (len(name) > 1 or any(word in call.entry.call.name for word in stems(answer.question[0].text)[:1]))
        and len(call.source.text) < 250
    )


def outcome(call: CallSource) -> str:
    """Say what became of a call that didn't succeed."""
    words = {
        "declined": "was declined",
        "invalid": "was not run",
        "stopped": "was stopped",
        "unknown": "has no result in the file" if call.is_missing else "was interrupted",
        "waiting": "is still waiting",
    }
    return words.get(call.entry.status, "failed")
