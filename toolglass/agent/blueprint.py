"""An agent as the builder saves it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from toolglass.agent.agents import MAX_INSTRUCTIONS, Agent
from toolglass.conversation.definition import Limits, Use
from toolglass.conversation.memory import Policy
from toolglass.knowledge.library import MAX_DOCUMENTS, SavedDocument
from toolglass.refusal import Refusal, first_problem
from toolglass.text import shorten
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS
from toolglass.tools.tool import Tool

MAX_TOOLS, MAX_EXAMPLES, MAX_STEPS = 40, 12, 50


class Blueprint(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: str = Field(min_length=1, max_length=64)
    instructions: str = Field(min_length=1, max_length=MAX_INSTRUCTIONS)
    model: str = Field(default="", pattern=r"^(|builtin|server|own(:.{1,200})?)$")
    tools: dict[str, Use] = Field(default={}, max_length=MAX_TOOLS)
    """How it uses each tool, by id. Any other tool is off."""
    documents: tuple[str, ...] = Field(default=(), max_length=MAX_DOCUMENTS)
    """The ids of the documents that it can search. With any, it has the tool for that."""
    searches_first: bool | None = None
    memory: Policy = Policy()
    step_limit: int = Field(default=10, ge=1, le=MAX_STEPS)
    examples: tuple[str, ...] = ()

    @field_validator("name")
    @classmethod
    def _is_one_line(cls, name: str) -> str:
        if not (line := shorten(name, 64)):
            raise ValueError("it has no name")
        return line

    @field_validator("memory")
    @classmethod
    def _has_valid_exchanges(cls, memory: Policy) -> Policy:
        if not 1 <= memory.exchanges <= 100:
            raise ValueError("its memory must keep 1 to 100 exchanges")
        return memory

    @field_validator("examples")
    @classmethod
    def _examples_fit(cls, examples: tuple[str, ...]) -> tuple[str, ...]:
        if len(examples) > MAX_EXAMPLES:
            raise ValueError(f"you can have {MAX_EXAMPLES} example questions, and this has {len(examples):,}")
        if any(len(each) > 300 for each in examples):
            raise ValueError("an example question is over 300 characters")
        return tuple(dict.fromkeys(filter(None, examples)))

    @classmethod
    def checked(cls, parts: Any) -> Self:
        """Build a blueprint, or raise a `Refusal` that names the first problem."""
        try:
            return cls.model_validate(parts)
        except ValidationError as error:
            raise Refusal(f"This agent can't be saved: {first_problem(error)}.") from None

    @classmethod
    def of(cls, agent: Agent) -> Self:
        return cls(
            name=agent.title,
            instructions=agent.instructions,
            model=agent.model,
            tools={tool.id: agent.use_of(tool) for tool in agent.tools if tool is not SEARCH_DOCUMENTS},
            documents=tuple(each.id for each in agent.documents),
            searches_first=agent.searches_first,
            memory=agent.memory,
            step_limit=agent.limits.model_calls,
            examples=agent.examples,
        )

    def agent(self, agent_id: str, tools: list[Tool], documents: Sequence[SavedDocument] = ()) -> Agent:
        limits = Limits(model_calls=self.step_limit)
        agent = Agent(
            agent_id,
            self.instructions,
            tuple(tools),
            self.examples,
            limits,
            self.name,
            self.memory,
            model=self.model,
            uses=self.tools,
            searches_first=self.searches_first,
        )
        return replace(agent.with_documents(documents), added_documents=())
