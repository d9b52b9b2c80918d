"""What a link publishes: one version of an agent, fixed together with its documents and its model."""

from collections.abc import Iterable

from toolglass.agent.agents import Agent
from toolglass.agent.approval import needs_the_owner
from toolglass.agent.outgoing import reads_private_data
from toolglass.conversation.definition import AgentDefinition
from toolglass.storage.agent_links import AgentLink
from toolglass.testing.sets import Frozen
from toolglass.text import with_version
from toolglass.tools.custom.sheet_tool import SheetTool
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS
from toolglass.tools.kits.facts import FACT_TOOLS
from toolglass.tools.kits.files import LIST_FILES, READ_FILE
from toolglass.tools.tool import Tool


class Publication(Frozen):
    agent: AgentDefinition
    """Its `model` is the one that the owner had then, so a later choice in Settings doesn't change who pays."""
    title: str
    """The name that guests see."""
    examples: tuple[str, ...]
    document_versions: tuple[str, ...]
    own_address: str | None
    """The provider's address, if the owner's own key pays."""
    shows_steps: bool = True
    timezone: str = "UTC"

    @property
    def title_with_version(self) -> str:
        return with_version(self.title, self.agent.saved_version)

    def serves_the_same_as(self, other: "Publication") -> bool:
        fixed = {"agent", "document_versions", "own_address"}
        return self.model_dump(include=fixed) == other.model_dump(include=fixed)

    def is_of(self, agent: AgentDefinition, document_versions: Iterable[str]) -> bool:
        """Say whether it has exactly this agent's instructions and tools, and these versions of its documents."""
        own = self.agent
        return (
            own.instructions == agent.instructions
            and {each.name: each for each in own.tools} == {each.name: each for each in agent.tools}
            and set(own.documents) == set(agent.documents)
            and set(self.document_versions) == set(document_versions)
        )


def publication_of(link: AgentLink) -> Publication:
    return Publication.load(link.payload)


def what_guests_reach(agent: Agent) -> dict[str, list[str]]:
    """Return all that guests could read or do through an agent, under headings, for its owner to look over."""
    others = [tool for tool in agent.tools if not isinstance(tool, SheetTool) and tool is not SEARCH_DOCUMENTS]
    others = [tool for tool in others if tool not in (LIST_FILES, READ_FILE)]
    definition = agent.definition()
    waiting = [tool for tool in others if (listed := definition.tool(tool.name)) and needs_the_owner(listed)]
    free = [tool for tool in others if tool not in waiting]
    is_private = reads_private_data(definition)
    guarded = [tool for tool in free if tool.is_outside and (is_private or tool.address_input)]
    reach = {
        "Can read, in full": [
            *(each.name for each in agent.documents),
            *(_sheet_in_words(tool) for tool in agent.tools if isinstance(tool, SheetTool)),
            "Its instructions, if the model is talked into repeating them",
        ],
        "Can use freely": [_tool_in_words(tool) for tool in free if tool not in guarded],
        "Waits for you if the guest didn't type its inputs": [_tool_in_words(tool) for tool in guarded],
        "Waits for you": [_tool_in_words(tool) for tool in waiting],
    }
    return {heading: listed for heading, listed in reach.items() if listed}


def _sheet_in_words(tool: SheetTool) -> str:
    columns = ", ".join(each.name for each in tool.source.own_columns) if tool.source else "nothing"
    hidden = f". Hidden: {', '.join(tool.hidden)}" if tool.hidden else ""
    return f"{tool.title}, every row of: {columns}{hidden}"


def _tool_in_words(tool: Tool) -> str:
    if tool in FACT_TOOLS:
        return f"{tool.title} (each guest's own facts, never yours)"
    if tool.label:
        return f"{tool.title} ({tool.label.lower()}{', on a copy for each guest' if tool.changes else ''})"
    secret = ", with your secret" if tool.needs == "secret" else ""
    return f"{tool.title} (sends to {tool.sends_to}{secret})" if tool.sends_to else tool.title
