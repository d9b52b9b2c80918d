"""The agent that a turn ran under, as it is stored with the turn. The turn reads the same after the agent changes."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from toolglass.conversation.memory import Policy
from toolglass.refusal import Refusal

VERSION = 1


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
    hidden_columns: tuple[str, ...] = ()
    """The columns of a sheet that the agent must not see."""


class ToolDefinition(BaseModel):
    """One of the turn's tools: what the model was shown, and what people are told about it."""

    model_config = ConfigDict(frozen=True)

    name: str
    description: str = ""
    parameters: dict[str, Any]
    id: str = ""
    title: str
    version: str = ""
    sends_to: str | None = None
    changes: bool = False
    reads_files: bool = False
    file: str | None = None
    sample: bool = False
    pretend: bool = False
    use: Use | None = None
    """How the agent uses the tool. None for the tool's default."""

    @property
    def inputs(self) -> dict[str, Any]:
        """The JSON Schema of each input, by its name."""
        return dict(self.parameters.get("properties", {}))

    @property
    def choices(self) -> list[str]:
        """The inputs that are chosen from a list."""
        return [name for name, rule in self.inputs.items() if isinstance(rule, dict) and "enum" in rule]

    def default_of(self, name: str) -> str | None:
        rule = self.inputs.get(name)
        return str(rule["default"]) if isinstance(rule, dict) and "default" in rule else None


class AgentDefinition(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: int = VERSION
    """The version of this format."""
    name: str
    title: str = ""
    saved_version: int | None = None
    """Which saved version of a visitor's own agent it is."""
    instructions: str
    model: str = ""
    tools: tuple[ToolDefinition, ...]
    added: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    """The ids of the documents that it could search."""
    added_documents: tuple[str, ...] = ()
    searches_first: bool | None = None
    limits: Limits = Limits()
    memory: Policy = Policy()
    creativity: float | None = None

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "AgentDefinition":
        if stored.get("version", 1) > VERSION:
            raise Refusal("This conversation was saved by a newer Toolglass. Upgrade Toolglass to open it.")
        return cls.model_validate(stored)

    def dump(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def tool(self, name: str) -> ToolDefinition | None:
        return next((tool for tool in self.tools if tool.name == name), None)
