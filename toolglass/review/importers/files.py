"""Reading saved conversations in any known format. Nothing in a file is trusted, and nothing in it is ever run."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol

from sqlalchemy.exc import IntegrityError

from toolglass.conversation import steps
from toolglass.conversation.log import Log
from toolglass.conversation.opinions import save_opinion
from toolglass.conversation.steps import OpinionGiven
from toolglass.refusal import Refusal
from toolglass.review.check.checker import Checker
from toolglass.review.check.result import Check
from toolglass.review.importers import (
    langchain_messages,
    langfuse,
    langgraph_state,
    langsmith,
    message_lists,
    opentelemetry,
    toolglass_run,
)
from toolglass.review.importers.conversations import transcripts_of
from toolglass.review.importers.imported import Imported
from toolglass.review.importers.json_values import as_text, parse_values
from toolglass.review.importers.messages import TraceSpan
from toolglass.review.importers.transcript_steps import has_run, write_steps
from toolglass.review.rendering import part, report
from toolglass.review.story import Story, story_alone, story_of
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remarks
from toolglass.storage.store import Listing, Store
from toolglass.text import counted, decode

MAX_MEGABYTES, MAX_CONVERSATIONS, MAX_QUESTIONS = 20, 1_000, 3_000
FORMAT_NAMES = (
    "its own exports; Chat Completions, Responses and Anthropic messages; LangChain messages and LangGraph threads; "
    "LangSmith and Langfuse exports; and OpenTelemetry GenAI and OpenInference spans"
)
FORMATS_READ = f"Toolglass reads JSON or JSON Lines with {FORMAT_NAMES}."
NO_QUESTION = (
    "This file has no question from a user, and no call to a tool. If it is a trace, it may have been recorded "
    "without the messages' content: turn that on in the program, and export it again."
)
PRINTED_MESSAGES = (
    "The messages in this file were saved as printed text, which doesn't say who wrote each. "
    "Save them with “dumps” from langchain_core.load, and not with “str” or “default=str”."
)


class UnknownFormat(Refusal):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} {FORMATS_READ}")
        self.cause = cause


class Format(Protocol):
    """A module that reads one format. `items` are a file's lines, or the entries of its one list."""

    NAME: str

    def matches(self, items: list[Any]) -> bool:
        """Say whether a file has this format's shape."""

    def read(self, items: list[Any]) -> list[TraceSpan]:
        """Return the file's spans."""


# The first that matches a file reads it. Traces come first, as they have messages inside them.
FORMATS: tuple[Format, ...] = (langsmith, langfuse, opentelemetry, langgraph_state, message_lists)


@dataclass(frozen=True)
class Import:
    log: Log
    is_new: bool
    """False if the visitor had imported the same conversation before."""


def import_file(store: Store, data: bytes) -> list[Import]:
    """Save each conversation in a file, unless the visitor has it already."""
    logs = [log for log, _ in read_file(store, data, ConversationKind.IMPORTED)]
    ids = [_id_of(store, log) for log in logs]
    new = {log_id: log for log_id, log in zip(ids, logs, strict=True) if store.find(log_id) is None}
    if new:
        store.reserve(sum(map(_size, new.values())))
    saved = {log_id for log_id, log in new.items() if _save(store, log_id, log)}
    opened = (Log.open(store, log_id) for log_id in dict.fromkeys(ids))
    return [Import(log, log.id in saved) for log in opened if log]


def read_conversation(store: Store, data: bytes, kind: ConversationKind) -> tuple[Imported, list[Story]]:
    """Read a file that has one conversation."""
    return read_file(store, data, kind)[0]


def read_file(store: Store, data: bytes, kind: ConversationKind) -> list[tuple[Imported, list[Story]]]:
    """Return a file's conversations, unsaved, each with its runs and their checks."""
    if len(data) > MAX_MEGABYTES * 10**6:
        raise Refusal(f"This file is over the limit of {MAX_MEGABYTES} MB.")
    with _refusing_damage():
        logs = read_items(store, _parse(decode(data)), kind)
        if sum(len(log.turns) for log in logs) > MAX_QUESTIONS:
            raise Refusal(f"This file has over {MAX_QUESTIONS:,} questions, which is the limit.")
        return [(log, _stories(log)) for log in logs]


def read_items(store: Store, items: list[Any], kind: ConversationKind) -> list[Imported]:
    if items and all(map(toolglass_run.matches, items)):
        logs = [Imported(store, kind) for _ in _within_limit(items)]
        for item, log in zip(items, logs, strict=True):
            toolglass_run.read(item, log)
        return logs
    if (known := next((each for each in FORMATS if each.matches(items)), None)) is None:
        if langchain_messages.are_printed(items):
            raise Refusal(PRINTED_MESSAGES)
        raise UnknownFormat("This file isn't in a format that Toolglass knows.")
    transcripts = transcripts_of(known.read(items))
    if not (runs := [each for each in transcripts if has_run(each)]):
        raise Refusal(NO_QUESTION)
    others = len(transcripts) - len(runs)
    notes = [f"Left out of this file: {counted(others, 'record')} with no question and no call."] if others else []
    logs = [Imported(store, kind) for _ in _within_limit(runs)]
    for transcript, log in zip(runs, logs, strict=True):
        write_steps(transcript, log, known.NAME, notes)
    return logs


def _within_limit(conversations: list[Any]) -> list[Any]:
    if len(conversations) > MAX_CONVERSATIONS:
        raise Refusal(f"This file has over {MAX_CONVERSATIONS:,} conversations, which is the limit.")
    return conversations


def _parse(text: str | None) -> list[Any]:
    if text is None:
        raise UnknownFormat("This isn't a text file.")
    if not (values := parse_values(text)):
        raise Refusal("This file is empty.")
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise UnknownFormat(f"This file isn't readable JSON at line {error.lineno:,}.") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        AssertionError,
        OSError,
        RecursionError,
    ):
        raise Refusal("This file looks like a saved run, but its parts don't fit together. Export it again.") from None


def _stories(log: Log) -> list[Story]:
    checker = Checker(log)
    stories = [story_of(log, turn, checker) for turn in log.turns]
    # Whatever would break a page breaks here first.
    for story in stories:
        part("exchange", story)
        report(story_alone(log, story.turn, Check()), [])
    return stories


def _id_of(store: Store, log: Imported) -> str:
    """Derive a conversation's id from its content, so that the same one is never imported twice."""
    content = hashlib.sha256(store.visitor.encode())
    for step in log.steps:
        origin = step.origin if isinstance(step, steps.Question) else None
        has_time = isinstance(step, steps.Question) and (origin is None or origin.has_time)
        content.update(steps.to_json(step.model_dump(exclude={"origin"} if has_time else {"at", "origin"})).encode())
    comments = [(seq, each.text, each.verdict, each.step, each.name) for seq, each in log.remarks]
    content.update(ascii([comments, log.opinions]).encode())
    return content.hexdigest()[:16]


def _opinions(log: Imported) -> dict[int, dict[str, Any]]:
    return {seq: each.model_dump(mode="json", exclude_defaults=True) for seq, each in log.opinions.items()}


def _size(log: Imported) -> int:
    remarks = sum(remark.size for _, remark in log.remarks)
    return len(log.listing.title) + log.unsaved.size + remarks + len(as_text(_opinions(log)))


def _save(store: Store, log_id: str, read: Imported) -> bool:
    """Save a conversation, and say whether it was new."""
    listing = Listing(log_id, ConversationKind.IMPORTED, read.listing.title)
    try:
        with store.database.begin() as connection:
            store.insert(connection, listing)
            replace(read.unsaved, conversation=log_id).insert(connection)
    except IntegrityError:
        return False  # Another tab has just imported it.
    Remarks(store).add_reserved(log_id, read.remarks)
    for seq, opinion in _opinions(read).items():
        save_opinion(Log(store, listing), seq, OpinionGiven(opinion=opinion))
    return True
