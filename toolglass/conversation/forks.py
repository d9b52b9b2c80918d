"""A fork: a new conversation that starts from a copy of another's first turns."""

import re
from itertools import count

from toolglass.conversation.log import LeasedWriter, Log, Writer
from toolglass.conversation.steps import blobs_of
from toolglass.conversation.turns import Turn


def fork(log: Log, before: Turn, title: str | None = None) -> LeasedWriter:
    """It copies only the blobs of those turns, so that deleting the original takes all of the rest with it."""
    listing = log.store.create(log.listing.kind, title or _numbered_title(log), parent=(log.id, before.seq))
    copy = Writer(Log(log.store, listing))
    for step in log.steps[: before.seq]:
        for digest in blobs_of(step):
            copy.attach(log.blob(digest))
        copy.append(step)
    writer = LeasedWriter(Log(log.store, listing))
    writer.lease.append(copy.unsaved)
    writer.refresh()
    return writer


def _numbered_title(log: Log) -> str:
    """The number comes first, as the list shows only the start of a title."""
    original = re.sub(r"^Fork \d+: ", "", log.listing.title)
    taken = {listing.title for listing in log.store.recent(log.listing.kind, 1000, "fork")}
    return next(title for number in count(1) if (title := f"Fork {number}: {original}") not in taken)
