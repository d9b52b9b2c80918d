"""A fork: a new conversation that starts from a copy of another's first turns."""

import re
from collections.abc import Sequence
from itertools import count

from toolglass.conversation.log import LeasedWriter, Log, Writer
from toolglass.conversation.steps import Call, ModelCall, Step, blobs_of
from toolglass.conversation.turns import Turn


def fork(log: Log, before: Turn, title: str | None = None, then: Sequence[Step] = ()) -> LeasedWriter:
    """It copies only the blobs of those turns, so that deleting the original takes all of the rest with it."""
    listing = log.store.create(log.listing.kind, title or _numbered_title(log), parent=(log.id, before.seq))
    copy = Writer(Log(log.store, listing))
    for step in [*log.steps[: before.seq], *then]:
        for digest in blobs_of(step):
            copy.attach(log.blob(digest))
        copy.append(step)
    writer = LeasedWriter(Log(log.store, listing))
    writer.lease.append(copy.unsaved)
    writer.refresh()
    return writer


def up_to(turn: Turn, call: Call) -> list[Step]:
    """The turn's steps as if `call` had only just been asked for. Others keep any result, but no approval."""
    asked_in = next(step for step in turn.model_calls if call in step.calls)
    undone = {each.id for each in asked_in.calls if each == call or turn.result_of(each) is None}
    steps = list(turn.steps.values())
    kept = steps[: steps.index(asked_in) + 1]
    for step in steps[len(kept) :]:
        if isinstance(step, ModelCall) and step.within is not None:
            # Later requests count on its messages, so it stays, as part of no call.
            kept.append(step.model_copy(update={"within": ""}) if step.within in undone else step)
        elif (about := getattr(step, "call", None)) is None:
            break
        elif about not in undone:
            kept.append(step)
    return kept


def _numbered_title(log: Log) -> str:
    """The number comes first, as the list shows only the start of a title."""
    original = re.sub(r"^Fork \d+: ", "", log.listing.title)
    taken = {listing.title for listing in log.store.recent(log.listing.kind, 1000, "fork")}
    return next(title for number in count(1) if (title := f"Fork {number}: {original}") not in taken)
