"""An agent while it is being built."""

import secrets
from dataclasses import dataclass, field
from typing import Any, Self

from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.definition import Use

FIRST_INSTRUCTIONS = (
    "Use the tools for anything that they can look up or do, and answer only from their results. Be brief."
)


@dataclass
class AgentDraft:
    agent_id: str | None
    """None until it is first saved."""
    parts: dict[str, Any]
    uses: dict[str, Use]
    key: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def of(cls, blueprint: Blueprint, agent_id: str | None) -> Self:
        parts = blueprint.model_dump(exclude={"tools", "memory"}) | vars(blueprint.memory)
        source, _, name = blueprint.model.partition(":")
        parts |= {"examples": "\n".join(blueprint.examples), "model": source, "model_name": name}
        return cls(agent_id, parts, dict(blueprint.tools))

    @classmethod
    def blank(cls) -> Self:
        draft = cls.of(Blueprint(name="_", instructions=FIRST_INSTRUCTIONS), None)
        draft.parts["name"] = ""
        return draft

    def finished(self) -> Blueprint:
        """Validate the draft and return it as a blueprint."""
        parts, name = self.parts, self.parts["model_name"].strip()
        return Blueprint.checked(
            {key: parts[key] for key in ("name", "instructions", "step_limit", "documents", "searches_first")}
            | {
                "model": f"own:{name}" if parts["model"] == "own" and name else parts["model"],
                "tools": self.uses,
                "memory": {"keeps": parts["keeps"], "exchanges": parts["exchanges"]},
                "examples": [line for line in parts["examples"].splitlines() if line.strip()],
            }
        )
