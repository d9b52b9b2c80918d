"""The recorded runs that come with Toolglass."""

from functools import cache
from pathlib import Path

from toolglass.conversation.log import Log
from toolglass.review.importers.files import read_conversation
from toolglass.review.index import KINDS
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Store

RECORDINGS = Path(__file__).with_name("recordings")


def recordings(store: Store) -> dict[str, Log]:
    """Return the recorded runs by file name."""
    return {name: _read(store, name) for name in _recorded()}


def conversation_or_recording(store: Store, name: str) -> Log | None:
    """Return the recording with this name, or the visitor's conversation with this id if it has runs to review."""
    if name in _recorded():
        return _read(store, name)
    log = Log.open(store, name)
    return log if log and log.listing.kind in KINDS else None


def _read(store: Store, name: str) -> Log:
    return read_conversation(store, _recorded()[name], ConversationKind.RECORDING)[0]


@cache
def _recorded() -> dict[str, bytes]:
    return {file.stem: file.read_bytes() for file in sorted(RECORDINGS.glob("*.json"))}
