"""The logs of second opinions. Each belongs to one turn, and stands apart so that the turn's own steps never change."""

from toolglass.conversation.definition import AgentDefinition
from toolglass.conversation.log import LeasedWriter, Log
from toolglass.conversation.steps import OpinionGiven, Question
from toolglass.conversation.turns import Turn
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing

JUDGE = AgentDefinition(name="second opinion", instructions="", tools=())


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


def new_opinion_log(log: Log, seq: int) -> LeasedWriter:
    return LeasedWriter(Log(log.store, log.store.create(ConversationKind.OPINION, "", parent=(log.id, seq))))


def save_opinion(log: Log, seq: int, given: OpinionGiven) -> None:
    """Store an opinion that was given elsewhere."""
    own = new_opinion_log(log, seq)
    try:
        own.append(Question(text="", definition=own.attach(JUDGE.dump())))
        own.append(given)
    finally:
        own.lease.release()


def _read(log: Log, listing: Listing) -> Log:
    own = Log(log.store, listing)
    own.refresh()
    return own
