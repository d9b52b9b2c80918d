"""What an agent is."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from langchain_core.messages import BaseMessage, SystemMessage

from toolglass.conversation.memory import Policy
from toolglass.models.model import Prompt
from toolglass.tools.kits.facts import FACT_TOOLS
from toolglass.tools.tool import Tool

MAX_INSTRUCTIONS = 8_000


@dataclass(frozen=True)
class Limits:
    model_calls: int = 10
    calls_per_reply: int = 8
    result_characters: int = 8_000
    artifact_bytes: int = 5_100_000


@dataclass(frozen=True)
class Use:
    """How an agent uses one tool."""

    asks_first: bool = False
    is_answer: bool = False

    @classmethod
    def usual(cls, tool: Tool) -> Self:
        return cls(asks_first=tool.changes, is_answer=tool.function.return_direct)


@dataclass(frozen=True)
class Agent:
    name: str
    """For one that a visitor built, its id."""
    instructions: str
    tools: tuple[Tool, ...] = ()
    examples: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)
    title: str = ""
    memory: Policy = field(default_factory=Policy)
    creativity: float | None = None
    """The temperature. None leaves it to the model."""
    kind: str = "playground"
    """The page on which its conversations are listed."""
    model: str = ""
    """Empty for the one chosen in Settings: see `Models.choice`."""
    uses: dict[str, Use] = field(default_factory=dict)
    """By a tool's id, where it isn't the usual one."""
    added: tuple[str, ...] = ()
    """The ids of the tools that it has in this conversation only."""
    public_instructions: str | None = None
    """Those that it came with, if it came with Toolglass."""

    @property
    def is_chat(self) -> bool:
        return self.kind == "chat"

    @property
    def keeps_facts(self) -> bool:
        return any(tool in FACT_TOOLS for tool in self.tools)

    @property
    def tool_definitions(self) -> list[dict[str, Any]]:
        return [tool.definition for tool in self.tools]

    def tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name), None)

    def use_of(self, tool: Tool) -> Use:
        return self.uses.get(tool.id) or Use.usual(tool)

    def prompt(self, messages: list[BaseMessage]) -> Prompt:
        return Prompt(
            [SystemMessage(self.instructions), *messages],
            self.tool_definitions,
            {tool.name: tool.examples for tool in self.tools if tool.examples},
            {tool.name: tool.advanced_inputs for tool in self.tools},
            temperature=self.creativity,
            reads_files=any(tool.reads_files for tool in self.tools),
            is_private=self.instructions != self.public_instructions or any(tool.custom_id for tool in self.tools),
        )

    def with_tools(self, tools: Iterable[Tool]) -> Self:
        new = [tool for tool in tools if self.tool(tool.name) is None]
        return replace(self, tools=(*self.tools, *new), added=(*self.added, *(tool.id for tool in new)))

    def with_settings_of(self, definition: dict[str, Any]) -> Self:
        """Those that can be changed within a conversation."""
        memory = Policy(**definition.get("memory", {}))
        return replace(
            self, instructions=definition["instructions"], memory=memory, creativity=definition.get("creativity")
        )

    def as_in(self, definition: dict[str, Any]) -> Self:
        """As a turn began with it. A tool that has since been changed is left out."""
        listed = {each["name"]: each for each in definition["tools"]}
        tools = tuple(
            each for each in self.tools if listed.get(each.name, {"version": None}).get("version", "") == each.version
        )
        uses = {each.id: Use(**listed[each.name]["use"]) for each in tools if "use" in listed[each.name]}
        settled = replace(
            self, tools=tools, uses=uses, limits=Limits(**definition["limits"]), model=definition.get("model", "")
        )
        return settled.with_settings_of(definition)

    def without_memory(self) -> Self:
        """Asking again must change nothing, and has no place for an approval."""
        left_out = [each for each in self.tools if each in FACT_TOOLS or each.changes or self.use_of(each).asks_first]
        return replace(self, tools=tuple(each for each in self.tools if each not in left_out), memory=Policy("none"))

    def definition(self) -> dict[str, Any]:
        """What a turn keeps, so that it reads the same after the agent has changed."""
        tools = [
            {
                **tool.definition["function"],
                **{
                    name: getattr(tool, name)
                    for name in ("id", "title", "version", "sends_to", "changes", "reads_files", "file")
                },
                "sample": tool.label == "Sample data",
                "pretend": tool.label == "Pretend",
                "finds_addresses": tool.finds_addresses,
                "use": asdict(self.use_of(tool)),
            }
            for tool in self.tools
        ]
        return {
            "name": self.name,
            "title": self.title,
            "instructions": self.instructions,
            "model": self.model,
            "tools": tools,
            "added": list(self.added),
            "limits": asdict(self.limits),
            "memory": asdict(self.memory),
            "creativity": self.creativity,
        }
