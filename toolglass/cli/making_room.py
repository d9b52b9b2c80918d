"""Deleting old tools and documents, as the command line has no command for that and would reach the limits."""

import hashlib

from toolglass.agent.agents import Agent
from toolglass.agent.roster import Roster
from toolglass.engine import Engine
from toolglass.knowledge.library import MAX_DOCUMENTS, Library
from toolglass.storage.store import Store
from toolglass.tools.custom.custom_tools import MAX_CUSTOM_TOOLS
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.tool import Tool

KEPT_CUSTOM_TOOLS = MAX_CUSTOM_TOOLS // 2
KEPT_DOCUMENTS = MAX_DOCUMENTS // 2


def make_room_for_tools(roster: Roster, sheets: list[tuple[str, bytes]], in_use: list[Tool]) -> None:
    """Delete the tools made from earlier versions of these sheets, and the oldest of those that aren't in use."""
    custom_tools = roster.toolbox.custom_tools
    names, digests = {name for name, _ in sheets}, {hashlib.sha256(data).hexdigest() for _, data in sheets}
    spare = []
    for tool_id, design in custom_tools.designs().items():
        if isinstance(design, SheetDesign) and design.workbook in digests:
            continue
        if isinstance(design, SheetDesign) and design.file in names:
            custom_tools.delete(tool_id)
        elif all(tool.id != tool_id for tool in in_use):
            spare.append(tool_id)
    for tool_id in spare[:-KEPT_CUSTOM_TOOLS]:
        custom_tools.delete(tool_id)


def make_room_for_documents(engine: Engine, store: Store, agent: Agent | None) -> None:
    """Delete the oldest documents that the agent doesn't use."""
    spare = [each for each in Library(store).all().values() if agent is None or each not in agent.documents]
    for document in spare[:-KEPT_DOCUMENTS]:
        engine.files.delete_document(store, document)
