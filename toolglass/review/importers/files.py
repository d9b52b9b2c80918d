"""Reading a saved conversation in any known format. Nothing in it is trusted, and nothing in it is ever run."""

import json
from dataclasses import replace
from typing import Any, Protocol

from toolglass.conversation.log import LeasedWriter, Log
from toolglass.conversation.opinions import save_opinion
from toolglass.conversation.steps import OpinionGiven
from toolglass.exact_json import exact_json, parse_object
from toolglass.refusal import Refusal
from toolglass.review.check.checker import Checker
from toolglass.review.importers import chat_completions, toolglass_run
from toolglass.review.importers.imported import Imported
from toolglass.review.rendering import report
from toolglass.review.story import Story, story_of
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remarks
from toolglass.storage.store import Store
from toolglass.text import decode

MAX_MEGABYTES = 20
NOT_KNOWN = "This isn't a run as Toolglass exports it, or a list of Chat Completions messages"


class Format(Protocol):
    """A module that reads one format."""

    def matches(self, whole: Any) -> bool:
        """Say whether a file's JSON has this format's shape."""

    def read(self, whole: Any, log: Imported) -> None:
        """Name the log and append the file's steps to it."""


# The first that matches a file reads it.
FORMATS: tuple[Format, ...] = (toolglass_run, chat_completions)


def import_conversation(store: Store, data: bytes) -> Log:
    read, _ = read_conversation(store, data, ConversationKind.IMPORTED)
    store.reserve(read.unsaved.size + sum(remark.size for _, remark in read.remarks))
    opinions = {seq: each.model_dump(mode="json", exclude_defaults=True) for seq, each in read.opinions.items()}
    store.reserve(len(json.dumps(opinions)))
    listing = store.create(ConversationKind.IMPORTED, read.listing.title)
    writer = LeasedWriter(Log(store, listing))
    try:
        writer.lease.append(replace(read.unsaved, conversation=listing.id))
    finally:
        writer.lease.release()
    Remarks(store).add_reserved(listing.id, read.remarks)
    for seq, opinion in opinions.items():
        save_opinion(writer, seq, OpinionGiven(opinion=opinion))
    writer.refresh()
    return writer


def read_conversation(store: Store, data: bytes, kind: ConversationKind) -> tuple[Imported, list[Story]]:
    """Return a file's conversation, unsaved, and each of its runs with its check."""
    if len(data) > MAX_MEGABYTES * 10**6:
        raise Refusal(f"This file is over the limit of {MAX_MEGABYTES} MB.")
    log = Imported(store, kind)
    try:
        whole = _parse(decode(data))
        if (known := next((each for each in FORMATS if each.matches(whole)), None)) is None:
            raise Refusal(f"{NOT_KNOWN}.")
        known.read(whole, log)
        checker = Checker(log)
        stories = [story_of(log, turn, checker) for turn in log.turns]
        # Whatever would break a page breaks here first.
        for story in stories:
            report(story, [])
    except json.JSONDecodeError as error:
        raise Refusal(f"{NOT_KNOWN}: it isn't readable JSON at line {error.lineno:,}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError, OSError):
        raise Refusal(f"{NOT_KNOWN}: it isn't readable JSON, or its steps don't fit together.") from None
    return log, stories


def _parse(text: str | None) -> Any:
    if text is None:
        raise Refusal(f"{NOT_KNOWN}: it isn't a text file.")
    if not text.strip():
        raise Refusal("This file is empty.")
    # The strict reader takes only objects, and a file may be a list.
    return json.loads(exact_json(parse_object(f'{{"whole": {text}}}')))["whole"]
