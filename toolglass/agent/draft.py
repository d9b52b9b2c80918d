"""An agent while it is being built."""

import secrets
from dataclasses import dataclass, field
from typing import Any, Self

from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.definition import Use

FIRST_INSTRUCTIONS = (
    "Use the tools for anything that they can look up or do, and answer only from their results. Be brief."
)
SEARCHES_FIRST = {"usual": None, "app": True, "model": False}


@dataclass
class AgentDraft:
    agent_id: str | None
    """None until it is first saved."""
    parts: dict[str, Any]
    uses: dict[str, Use]
    first_tools: tuple[str, ...] = ()
    """The ids of the tools that it had when it was opened."""
    copy_of: str | None = None
    """The agent that it was copied from, whose test questions it starts with."""
    key: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def of(cls, blueprint: Blueprint, agent_id: str | None) -> Self:
        parts = blueprint.model_dump(exclude={"tools", "memory"}) | vars(blueprint.memory)
        source, _, name = blueprint.model.partition(":")
        parts |= {"examples": "\n".join(blueprint.examples), "model": source, "model_name": name}
        parts["searcher"] = next(name for name, first in SEARCHES_FIRST.items() if first is blueprint.searches_first)
        return cls(agent_id, parts, dict(blueprint.tools), tuple(blueprint.tools))

    @classmethod
    def blank(cls) -> Self:
        draft = cls.of(Blueprint(name="_", instructions=FIRST_INSTRUCTIONS), None)
        draft.parts["name"] = ""
        return draft

    def add_document(self, document_id: str) -> None:
        self.parts["documents"] = tuple(dict.fromkeys([*self.parts["documents"], document_id]))

    def remove_document(self, document_id: str) -> None:
        self.parts["documents"] = tuple(each for each in self.parts["documents"] if each != document_id)

    def finished(self) -> Blueprint:
        """Validate the draft and return it as a blueprint."""
        parts, name = self.parts, self.parts["model_name"].strip()
        return Blueprint.checked(
            {key: parts[key] for key in ("name", "instructions", "step_limit", "documents")}
            | {
                "model": f"own:{name}" if parts["model"] == "own" and name else parts["model"],
                "searches_first": SEARCHES_FIRST[parts["searcher"]],
                "tools": self.uses,
                "memory": {"keeps": parts["keeps"], "exchanges": parts["exchanges"]},
                "examples": [line for line in parts["examples"].splitlines() if line.strip()],
            }
        )
