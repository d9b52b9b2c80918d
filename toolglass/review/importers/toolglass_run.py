"""Reading an exported conversation. Nothing in it is trusted, and nothing in it is ever run."""

import json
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
from toolglass.storage.store import Listing, Store
from toolglass.text import decode, shorten, well_formed

MAX_MEGABYTES, MAX_STEPS, MAX_STEPS_IN_A_TURN = 20, 5_000, 500
NOT_A_RUN = "This isn't a run as Toolglass exports it"


class Exported(BaseModel):
    version: Literal[1]
    title: str
    steps: list[dict[str, Any]] = Field(min_length=1, max_length=MAX_STEPS)
    blobs: dict[str, Any]


def import_conversation(store: Store, data: bytes) -> Log:
    read = read_export(store, data, ConversationKind.IMPORTED)
    store.reserve(read.unsaved.size)
    listing = store.create(ConversationKind.IMPORTED, read.listing.title)
    writer = LeasedWriter(Log(store, listing))
    try:
        writer.lease.append(replace(read.unsaved, conversation=listing.id))
    finally:
        writer.lease.release()
    writer.refresh()
    return writer


def read_export(store: Store, data: bytes, kind: ConversationKind) -> Writer:
    if len(data) > MAX_MEGABYTES * 10**6:
        raise Refusal(f"This file is over the limit of {MAX_MEGABYTES} MB.")
    try:
        whole = json.loads(exact_json(parse_object(decode(data) or "")))
        if isinstance(whole.get("version"), int) and whole["version"] > VERSION:
            raise Refusal("This run was exported by a newer Toolglass. Upgrade Toolglass to open it.")
        log = _as_log(store, Exported.model_validate(whole), kind)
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
    return log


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
