"""An agent: its instructions, tools and settings."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from langchain_core.messages import BaseMessage, SystemMessage

from toolglass.conversation.definition import AgentDefinition, Limits, ToolDefinition, Use
from toolglass.conversation.memory import Policy
from toolglass.knowledge.library import SavedDocument
from toolglass.models.model import Prompt
from toolglass.refusal import Refusal
from toolglass.sheets.asked_about import SheetSource
from toolglass.storage.kinds import ConversationKind
from toolglass.tools.custom.sheet_tool import SheetTool, with_sheets_together
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS
from toolglass.tools.kits.facts import FACT_TOOLS
from toolglass.tools.tool import Tool

MAX_INSTRUCTIONS = 8_000


class OutOfSteps(Refusal):
    """An agent reached its limit of model calls without an answer."""


def usual_use(tool: Tool) -> Use:
    """Return how an agent uses a tool by default."""
    return Use(asks_first=tool.changes, is_answer=tool.function.return_direct)


@dataclass(frozen=True)
class Agent:
    name: str
    """The name of a preset, or the id of an agent that a visitor built."""
    instructions: str
    tools: tuple[Tool, ...] = ()
    examples: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)
    title: str = ""
    memory: Policy = field(default_factory=Policy)
    creativity: float | None = None
    """The temperature. None leaves it to the model."""
    kind: ConversationKind = ConversationKind.PLAYGROUND
    """The page on which its conversations are listed."""
    model: str = ""
    """The model to use. Empty for the one chosen in Settings: see `Models.choice`."""
    uses: dict[str, Use] = field(default_factory=dict)
    """How it uses each tool, by id. Other tools get `usual_use`."""
    added: tuple[str, ...] = ()
    """The ids of the tools that it has in this conversation only."""
    documents: tuple[SavedDocument, ...] = ()
    """The documents that it can search."""
    added_documents: tuple[str, ...] = ()
    """The ids of those that it has in this conversation only."""
    searches_first: bool | None = None
    """Whether the app searches its documents before the model is asked. None does so for the built-in model only."""
    public_instructions: str | None = None
    """A preset's original instructions, which aren't private."""
    saved_as: tuple[int, str] | None = None
    """The number and the instructions of the saved version that it was made from."""

    def __post_init__(self) -> None:
        # This is done here so that no way of making an agent can show it a hidden column.
        hidden = {key: use.hidden_columns for key, use in self.uses.items()}
        asking = {key for key, use in self.uses.items() if use.asks_first}
        object.__setattr__(self, "tools", with_sheets_together(self.tools, hidden, asking))

    @property
    def is_chat(self) -> bool:
        return self.kind == ConversationKind.CHAT

    @property
    def saved_version(self) -> int | None:
        """Its version's number. With other instructions than were saved, it is no version."""
        return self.saved_as[0] if self.saved_as and self.saved_as[1] == self.instructions else None

    @property
    def offered_examples(self) -> tuple[str, ...]:
        """Its example questions, or else a few from the tools that the visitor made. Each sheet of several is named."""
        if self.examples:
            return self.examples
        sheets = self.sheets if len(self.sheets) > 1 else {}
        return tuple(
            f"In {sheets[tool.name].name}, {question[0].lower()}{question[1:]}" if tool.name in sheets else question
            for place in range(2)
            for tool in self.tools
            if tool.custom_id
            for question in tool.examples[place : place + 1]
        )[:4]

    @property
    def keeps_facts(self) -> bool:
        return any(tool in FACT_TOOLS for tool in self.tools)

    @property
    def tool_definitions(self) -> list[dict[str, Any]]:
        return [tool.definition for tool in self.tools]

    @property
    def sheets(self) -> dict[str, SheetSource]:
        return {tool.name: tool.source for tool in self.tools if isinstance(tool, SheetTool) and tool.source}

    def tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name), None)

    def use_of(self, tool: Tool) -> Use:
        if tool is SEARCH_DOCUMENTS:
            # It only reads the visitor's own documents, so there is nothing to approve.
            return Use()
        return self.uses.get(tool.id) or usual_use(tool)

    def prompt(self, messages: list[BaseMessage]) -> Prompt:
        return Prompt(
            [SystemMessage(self.instructions), *messages],
            self.tool_definitions,
            {tool.name: tool.examples for tool in self.tools if tool.examples},
            changing=frozenset(tool.name for tool in self.tools if tool.changes),
            looked_up_with={
                tool.name: other.name for tool in self.tools for other in self.tools if tool.is_looked_up_with(other)
            },
            sheets=self.sheets,
            temperature=self.creativity,
            reads_files=any(tool.reads_files for tool in self.tools),
            is_private=self.instructions != self.public_instructions or any(tool.custom_id for tool in self.tools),
        )

    def with_tools(self, tools: Iterable[Tool]) -> Self:
        """Return the agent with extra tools for this conversation."""
        new = [tool for tool in tools if self.tool(tool.name) is None]
        return replace(self, tools=(*self.tools, *new), added=(*self.added, *(tool.id for tool in new)))

    def with_documents(self, documents: Iterable[SavedDocument]) -> Self:
        """Return the agent with extra documents for this conversation, and with the tool that searches them."""
        new = {each.id: each for each in documents if all(each.id != own.id for own in self.documents)}
        if not new:
            return self
        tools = self.tools if SEARCH_DOCUMENTS in self.tools else (SEARCH_DOCUMENTS, *self.tools)
        more = (*self.documents, *new.values())
        return replace(self, tools=tools, documents=more, added_documents=(*self.added_documents, *new))

    def without_documents(self, ids: Collection[str]) -> Self:
        documents = tuple(each for each in self.documents if each.id not in ids)
        return replace(
            self, documents=documents, added_documents=tuple(each for each in self.added_documents if each not in ids)
        )

    def asking_first(self, tools: Iterable[Tool]) -> Self:
        """Return the agent with these tools set to ask first."""
        return replace(self, uses=self.uses | {tool.id: replace(self.use_of(tool), asks_first=True) for tool in tools})

    def with_settings_of(self, other: "Agent | AgentDefinition") -> Self:
        """Return the agent with the other's instructions, memory and creativity."""
        return replace(self, instructions=other.instructions, memory=other.memory, creativity=other.creativity)

    def as_in(self, definition: AgentDefinition) -> Self:
        """Return the agent as a turn began with it. A tool that has since been changed is left out."""
        unchanged = {
            tool: listed
            for tool in self.tools
            if (listed := definition.tool(tool.name))
            and (listed.version, listed.changes) == (tool.version, tool.changes)
        }
        uses = {tool.id: listed.use for tool, listed in unchanged.items() if listed.use}
        settled = replace(self, tools=tuple(unchanged), uses=uses, limits=definition.limits, model=definition.model)
        documents = tuple(each for each in self.documents if each.id in definition.documents)
        settled = replace(settled, documents=documents, searches_first=definition.searches_first)
        return settled.with_settings_of(definition)

    def without_memory(self) -> Self:
        """Return the agent with no memory, and without the tools that keep facts, change things or ask first.

        Asking again must change nothing, and can't wait for an approval.
        """
        left_out = [each for each in self.tools if each in FACT_TOOLS or each.changes or self.use_of(each).asks_first]
        return replace(self, tools=tuple(each for each in self.tools if each not in left_out), memory=Policy("none"))

    def definition(self) -> AgentDefinition:
        """Return what a turn keeps of the agent."""
        return AgentDefinition(
            name=self.name,
            title=self.title,
            saved_version=self.saved_version,
            instructions=self.instructions,
            model=self.model,
            tools=tuple(map(self._tool_definition, self.tools)),
            added=self.added,
            documents=tuple(each.id for each in self.documents),
            added_documents=self.added_documents,
            searches_first=self.searches_first,
            limits=self.limits,
            memory=self.memory,
            creativity=self.creativity,
        )

    @property
    def _has_only_samples(self) -> bool:
        return bool(self.documents) and all(each.is_sample for each in self.documents)

    def _tool_definition(self, tool: Tool) -> ToolDefinition:
        return ToolDefinition(
            **tool.definition["function"],
            id=tool.id,
            title=tool.title,
            version=tool.version,
            sends_to=tool.sends_to,
            changes=tool.changes,
            reads_files=tool.reads_files,
            file=tool.file,
            sample=tool.label == "Sample data" or (tool is SEARCH_DOCUMENTS and self._has_only_samples),
            pretend=tool.label == "Pretend",
            use=self.use_of(tool),
        )
