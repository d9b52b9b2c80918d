"""The documents that a turn can search."""

from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.knowledge.found import FoundPassage
from toolglass.knowledge.in_document import InDocument
from toolglass.knowledge.library import Library
from toolglass.knowledge.search import SearchedDocument

ATTACHED = "attached"


def sources(log: Log, agent: Agent) -> list[SearchedDocument]:
    """Return the agent's documents as they are saved now, and the attachments that were too long to send."""
    own = [
        SearchedDocument.saved(log.store, each)
        for each in Library(log.store).find([each.id for each in agent.documents])
    ]
    return [*own, *_attached(log)]


def in_its_document(log: Log, passage: FoundPassage) -> InDocument:
    """Return the text around a passage, if its document is still as the search saw it."""
    saved = [SearchedDocument.saved(log.store, each) for each in Library(log.store).find([passage.document_id])]
    for source in saved or _attached(log):
        if source.about.version == passage.version and (document := source.load()):
            return InDocument.of(passage, document.text)
    return InDocument()


def _attached(log: Log) -> list[SearchedDocument]:
    attachments = {each.name: each for turn in log.turns for each in turn.question.attachments if each.is_searched}
    return [SearchedDocument.unsaved(ATTACHED, name, each.document) for name, each in attachments.items()]
