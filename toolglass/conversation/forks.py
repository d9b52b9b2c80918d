"""A fork: a new conversation that starts from a copy of another's first turns."""

from toolglass.conversation.log import LeasedWriter, Log, Writer
from toolglass.conversation.steps import blobs_of
from toolglass.conversation.turns import Turn


def fork(log: Log, before: Turn, title: str) -> LeasedWriter:
    """It copies only the blobs of those turns, so that deleting the original takes all of the rest with it."""
    listing = log.store.create(log.listing.kind, title, parent=(log.id, before.seq))
    copy = Writer(Log(log.store, listing))
    for step in log.steps[: before.seq]:
        for digest in blobs_of(step):
            copy.attach(log.blob(digest))
        copy.append(step)
    writer = LeasedWriter(Log(log.store, listing))
    writer.lease.append(copy.unsaved)
    writer.refresh()
    return writer
