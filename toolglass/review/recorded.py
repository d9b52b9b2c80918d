"""The recorded runs that come with Toolglass."""

from functools import cache
from pathlib import Path

from toolglass.conversation.log import Log
from toolglass.review.importers.files import read_conversation
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Store

RECORDINGS = Path(__file__).with_name("recordings")


def recordings(store: Store) -> dict[str, Log]:
    """Return the recorded runs by file name."""
    return {name: read_conversation(store, data, ConversationKind.RECORDING)[0] for name, data in _recorded().items()}


@cache
def _recorded() -> dict[str, bytes]:
    return {file.stem: file.read_bytes() for file in sorted(RECORDINGS.glob("*.json"))}
