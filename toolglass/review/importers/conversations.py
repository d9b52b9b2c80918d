"""Joining traces into conversations."""

import re
from dataclasses import replace

from toolglass.review.importers.messages import Message, TraceSpan
from toolglass.review.importers.traces import history_marks, traces_of
from toolglass.review.importers.transcript import Key, Transcript, call_key, text_key

MAX_OVERLAPS_TRIED = 5
SUMMARY = re.compile(r".{0,40}\bsummary of (?:the |our )?(?:\w+ )?conversation\b", re.IGNORECASE)


def transcripts_of(spans: list[TraceSpan]) -> list[Transcript]:
    """Return the conversations in a file. A trace that starts where an earlier one ended continues it."""
    transcripts: list[Transcript] = []
    by_ending: dict[str, Transcript] = {}
    by_last_reply: dict[Key, Transcript] = {}
    for trace in traces_of(spans):
        # Where the provider keeps the history, a request has only the results of the last reply's calls.
        marks = history_marks(trace.opening) or [each.call_id for each in trace.opening if each.role == "tool"]
        transcript = next((by_ending.pop(each) for each in reversed(marks) if each in by_ending), None)
        new_from = None
        if previous := by_ending.pop(trace.previous_response, None):
            transcript, new_from = previous, 0
        elif (overlap := _overlap(trace.opening, by_last_reply)) and transcript in (None, overlap[0]):
            transcript, new_from = overlap
        if transcript is None:
            transcripts.append(transcript := Transcript())
        endings = trace.endings
        trace.add_to(transcript, new_from)
        by_ending |= dict.fromkeys(endings, transcript)
        by_last_reply[_last_reply(transcript)] = transcript
    return transcripts


def _overlap(history: list[Message], by_last_reply: dict[Key, Transcript]) -> tuple[Transcript, int] | None:
    """Find the conversation that a history continues, and where its new messages start.

    A program may have dropped old turns or calls, or put a summary in their place. What is left must all be known.
    """
    first = next((each for each in history if each.role != "system"), None)
    summary = first if first and first.role == "user" and SUMMARY.match(first.text) else None
    replies = [at for at, each in enumerate(history) if each.role == "assistant" and _reply_key(each) in by_last_reply]
    for at in reversed(replies[-MAX_OVERLAPS_TRIED:]):
        reply = history[at]
        transcript = by_last_reply[_reply_key(reply)]
        goes_on = reply.calls or any(each.role == "user" for each in history[at + 1 :])
        repeated = [each for each in history[:at] if each is not summary]
        if goes_on and _last_reply(transcript) == _reply_key(reply) and transcript.has_all([*repeated, reply]):
            if summary and not transcript.has_all([summary]):
                # It is attached to the new question, as it is what the model knew of the turns before.
                history.append(replace(summary, role="aside"))
                history.remove(summary)
                at -= 1
            return transcript, at + 1
    return None


def _last_reply(transcript: Transcript) -> Key:
    last = transcript.last_said
    return _reply_key(last) if last else ()


def _reply_key(reply: Message) -> Key:
    return tuple(part for call in reply.calls for part in (call.id, *call_key(call))) or text_key(reply)
