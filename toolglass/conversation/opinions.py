"""The logs of second opinions. Each belongs to one turn, and stands apart so that the turn's own steps never change."""

from toolglass.conversation.log import Log
from toolglass.conversation.steps import OpinionGiven
from toolglass.conversation.turns import Turn
from toolglass.storage.store import Listing


def opinion_log(log: Log, turn: Turn) -> Log | None:
    """Return the log of a turn's second opinion, which may be unfinished."""
    return next((_read(log, each) for each in log.store.opinions(log.id) if each.parent_seq == turn.seq), None)


def opinion_in(own: Log) -> OpinionGiven | None:
    return next((step for step in own.steps if isinstance(step, OpinionGiven)), None)


def opinion_of(log: Log, turn: Turn) -> OpinionGiven | None:
    own = opinion_log(log, turn)
    return opinion_in(own) if own else None


def finished_opinions(log: Log) -> dict[int, Log]:
    """Return the logs that end in an opinion, by their turn's seq."""
    logs = {each.parent_seq or 0: _read(log, each) for each in log.store.opinions(log.id)}
    return {seq: own for seq, own in logs.items() if seq < len(log.steps) and opinion_in(own)}


def _read(log: Log, listing: Listing) -> Log:
    own = Log(log.store, listing)
    own.refresh()
    return own
