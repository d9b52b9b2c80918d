"""A fork: a new conversation that starts from a copy of another's first turns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from toolglass.conversation.log import LeasedWriter, Log, Writer
from toolglass.conversation.steps import Call, ModelCall, Step, blobs_of
from toolglass.conversation.turns import Turn


def fork(log: Log, before: Turn, title: str | None = None, then: Sequence[Step] = ()) -> LeasedWriter:
    """Copy the turns that come before `before`, and then the steps in `then`. With no title, the fork is numbered.

    Only the blobs of those steps are copied, so that deleting the original takes all of the rest with it.
    """
    kind, number = log.listing.kind, None
    if not title:
        title = log.listing.plain_title
        taken = log.store.fork_numbers(kind, title)
        number = next(each for each in count(1) if each not in taken)
    copy = Writer(Log(log.store, log.listing))
    for step in [*log.steps[: before.seq], *then]:
        for digest in blobs_of(step):
            copy.attach(log.blob(digest))
        copy.append(step)
    log.store.reserve(copy.unsaved.size)
    listing = log.store.create(kind, title, (log.id, before.seq), number)
    writer = LeasedWriter(Log(log.store, listing))
    writer.lease.append(replace(copy.unsaved, conversation=listing.id))
    writer.refresh()
    return writer


def up_to(turn: Turn, call: Call) -> list[Step]:
    """Return the turn's steps as if `call` had only just been asked for.

    Other calls that have a result keep their steps. Those without one lose any approval.
    """
    asked_in = turn.asked_in(call)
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
