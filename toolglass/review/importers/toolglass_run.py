"""Reading an exported conversation. Nothing in it is trusted, and nothing in it is ever run."""

import json
import time
from collections import Counter
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from toolglass.conversation import steps
from toolglass.conversation.export import VERSION
from toolglass.conversation.log import LeasedWriter, Log, Writer
from toolglass.exact_json import exact_json, parse_object
from toolglass.refusal import Refusal, first_problem
from toolglass.review.check import Checker
from toolglass.review.rendering import report
from toolglass.review.story import story_of
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remark, Remarks
from toolglass.storage.store import Listing, Store
from toolglass.text import decode, shorten, well_formed

MAX_MEGABYTES, MAX_STEPS, MAX_STEPS_IN_A_TURN = 20, 5_000, 500
MAX_COMMENTS_IN_A_TURN = 1_000
NOT_A_RUN = "This isn't a run as Toolglass exports it"


class ExportedComment(BaseModel):
    run: int
    step: str | None
    name: str | None
    verdict: Literal["right", "wrong", "unsure"] | None
    text: str
    at: float = Field(ge=0, allow_inf_nan=False)

    def as_remark(self) -> Remark:
        name = "whoever exported it" if self.name is None else shorten(well_formed(self.name), 60)
        # A date in the future would keep the import from ever being deleted as old.
        at = min(self.at, time.time())
        return Remark(well_formed(self.text), self.verdict, self.step, name, is_imported=True, at=at)


class Exported(BaseModel):
    version: Literal[1]
    title: str
    steps: list[dict[str, Any]] = Field(min_length=1, max_length=MAX_STEPS)
    blobs: dict[str, Any]
    comments: list[ExportedComment] = []


def import_conversation(store: Store, data: bytes) -> Log:
    read, said = read_export(store, data, ConversationKind.IMPORTED)
    store.reserve(read.unsaved.size + sum(remark.size for _, remark in said))
    listing = store.create(ConversationKind.IMPORTED, read.listing.title)
    writer = LeasedWriter(Log(store, listing))
    try:
        writer.lease.append(replace(read.unsaved, conversation=listing.id))
    finally:
        writer.lease.release()
    Remarks(store).add_reserved(listing.id, said)
    writer.refresh()
    return writer


def read_export(store: Store, data: bytes, kind: ConversationKind) -> tuple[Writer, list[tuple[int, Remark]]]:
    """Return a file's unsaved log, and its remarks, each with its run's seq."""
    if len(data) > MAX_MEGABYTES * 10**6:
        raise Refusal(f"This file is over the limit of {MAX_MEGABYTES} MB.")
    try:
        whole = json.loads(exact_json(parse_object(decode(data) or "")))
        if isinstance(whole.get("version"), int) and whole["version"] > VERSION:
            raise Refusal("This run was exported by a newer Toolglass. Upgrade Toolglass to open it.")
        exported = Exported.model_validate(whole)
        log = _as_log(store, exported, kind)
        checker = Checker(log)
        # Whatever would break a page breaks here first.
        for turn in log.turns:
            report(story_of(log, turn, checker), [])
    except ValidationError as error:
        raise Refusal(f"{NOT_A_RUN}: {first_problem(error)}.") from None
    except json.JSONDecodeError as error:
        raise Refusal(f"{NOT_A_RUN}: it isn't readable JSON ({error}).") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError, OSError):
        raise Refusal(f"{NOT_A_RUN}: it isn't readable JSON, or its steps don't fit together.") from None
    return log, _remarks(exported.comments, log)


def _remarks(comments: list[ExportedComment], log: Log) -> list[tuple[int, Remark]]:
    counts = Counter(each.run for each in comments)
    if not counts.keys() <= {turn.seq for turn in log.turns}:
        raise Refusal(f"{NOT_A_RUN}: a comment is about a question that it doesn't have.")
    if max(counts.values(), default=0) > MAX_COMMENTS_IN_A_TURN:
        raise Refusal(f"One of its questions has over {MAX_COMMENTS_IN_A_TURN:,} comments, which is the limit.")
    return [(each.run, each.as_remark()) for each in comments]


def _as_log(store: Store, exported: Exported, kind: ConversationKind) -> Writer:
    log = Writer(Log(store, Listing("unsaved", kind, shorten(well_formed(exported.title), 80))))
    for payload in exported.steps:
        step = steps.load(json.dumps(payload))
        if not all(log.attach(exported.blobs[digest]) == digest for digest in steps.blobs_of(step)):
            raise Refusal(f"{NOT_A_RUN}: a part of it was changed or damaged.")
        log.append(step)
        log.agent_of(log.turn)
        if len(log.turn.steps) + len(log.turn.calls) > MAX_STEPS_IN_A_TURN:
            raise Refusal(f"One of its questions has over {MAX_STEPS_IN_A_TURN} steps, which is the limit.")
    return log
