"""The documents that a turn can search."""

from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.knowledge.library import Library
from toolglass.knowledge.search import Source

ATTACHED = "attached"


def sources(log: Log, agent: Agent) -> list[Source]:
    """Return the agent's documents as they are saved now, and the attachments that were too long to send."""
    saved = Library(log.store).all()
    own = [Source.saved(log.store, saved[each.id]) for each in agent.documents if each.id in saved]
    return [*own, *attached_sources(log)]


def attached_sources(log: Log) -> list[Source]:
    attachments = {each.name: each for turn in log.turns for each in turn.question.attachments if each.is_searched}
    return [Source.unsaved(ATTACHED, name, each.document) for name, each in attachments.items()]
