"""What an agent is, and the ones that come with Toolglass."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from langchain_core.messages import BaseMessage, SystemMessage

from toolglass.conversation.log import Log
from toolglass.conversation.memory import Policy
from toolglass.models.model import Prompt
from toolglass.tools.calculator import CALCULATOR
from toolglass.tools.characters import CHARACTERS
from toolglass.tools.clock import CLOCK
from toolglass.tools.facts import FORGET, RECALL, REMEMBER
from toolglass.tools.products import PRODUCTS
from toolglass.tools.tool import Tool
from toolglass.tools.weather import WEATHER

FACT_TOOLS = (REMEMBER, RECALL, FORGET)


@dataclass(frozen=True)
class Limits:
    model_calls: int = 10
    calls_per_reply: int = 8
    result_characters: int = 8_000
    artifact_bytes: int = 5_000_000


@dataclass(frozen=True)
class Agent:
    name: str
    instructions: str
    tools: tuple[Tool, ...] = ()
    examples: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)
    title: str = ""
    memory: Policy = field(default_factory=Policy)
    creativity: float | None = None
    """The temperature. None leaves it to the model."""

    @property
    def kind(self) -> str:
        """The page on which its conversations are listed."""
        return "playground" if self.tools else "chat"

    @property
    def tool_definitions(self) -> list[dict[str, Any]]:
        return [tool.definition for tool in self.tools]

    def prompt(self, messages: list[BaseMessage]) -> Prompt:
        examples = {tool.name: tool.examples for tool in self.tools if tool.examples}
        return Prompt(
            [SystemMessage(self.instructions), *messages],
            self.tool_definitions,
            examples,
            temperature=self.creativity,
            has_own_instructions=all(self.instructions != each.instructions for each in AGENTS.values()),
        )

    def as_in(self, definition: dict[str, Any]) -> Self:
        """With the settings that a turn ran under."""
        memory = Policy(**definition.get("memory", {}))
        return replace(
            self, instructions=definition["instructions"], memory=memory, creativity=definition.get("creativity")
        )

    def without_memory(self) -> Self:
        return replace(self, tools=tuple(tool for tool in self.tools if tool not in FACT_TOOLS), memory=Policy("none"))

    @property
    def keeps_facts(self) -> bool:
        return any(tool in FACT_TOOLS for tool in self.tools)

    def tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name), None)

    def definition(self) -> dict[str, Any]:
        """What a turn keeps, so that it reads the same after the agent has changed."""
        tools = [{**tool.definition["function"], "title": tool.title, "sample": tool.is_sample} for tool in self.tools]
        return {
            "name": self.name,
            "instructions": self.instructions,
            "tools": tools,
            "limits": asdict(self.limits),
            "memory": asdict(self.memory),
            "creativity": self.creativity,
        }


SHOP = Agent(
    name="shop",
    title="Shop assistant",
    instructions="You are the assistant of an electronics shop. You don't know its products, the weather or the date, "
    "and you can't calculate or count, so always use the tools for those. Answer anything else yourself. Be brief.",
    tools=(CALCULATOR, WEATHER, PRODUCTS, CLOCK, CHARACTERS),
    examples=(
        "What is 1847 multiplied by 23?",
        "What's the weather in Bangalore?",
        "Show me laptops under ₹50,000",
        "What's today's date?",
        "How many letters are in “LangChain”?",
        "Weather in Delhi, and laptops under ₹40,000?",
    ),
)
PERSONAL = Agent(
    name="personal",
    title="Personal assistant",
    instructions="You are a personal assistant with a notebook that lasts between conversations. When the user tells "
    "you something about themselves, remember it. Before you answer a question about the user, recall what you have. "
    "Never guess it. Be brief.",
    tools=FACT_TOOLS,
    examples=("My dog is called Bruno", "What do you know about me?", "Forget my dog"),
)
CHAT = Agent(
    name="chat",
    instructions="You are a helpful assistant. Answer clearly and briefly.",
    examples=(
        "Hello, my name is Sam",
        "Explain in two sentences what an AI agent is",
        "Suggest three names for a bakery",
    ),
)
AGENTS = {agent.name: agent for agent in (SHOP, PERSONAL, CHAT)}


def last_agent(log: Log, otherwise: Agent) -> Agent:
    """The one that the conversation's last turn ran under, with its settings, if it still exists."""
    definition = log.blob(log.turns[-1].question.definition)
    return AGENTS[definition["name"]].as_in(definition) if definition["name"] in AGENTS else otherwise
