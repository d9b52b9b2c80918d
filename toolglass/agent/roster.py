"""The agents that one visitor can use: the presets and their own."""

import secrets
from dataclasses import dataclass, replace

from toolglass.agent.agents import Agent
from toolglass.agent.blueprint import Blueprint
from toolglass.agent.presets import AGENTS, OFFERED
from toolglass.conversation.log import Log
from toolglass.refusal import Refusal
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.toolbox import Toolbox

MAX_SAVED_AGENTS = 50


@dataclass(frozen=True)
class Roster:
    toolbox: Toolbox

    def blueprints(self) -> dict[str, Blueprint]:
        return {key: Blueprint.model_validate(payload) for key, payload in self._items.all().items()}

    def titles(self) -> dict[str, str]:
        return {each.name: each.title for each in OFFERED} | {key: each.name for key, each in self.blueprints().items()}

    def find(self, name: str) -> Agent | None:
        if preset := AGENTS.get(name):
            return replace(preset, tools=tuple(self.toolbox.find([tool.id for tool in preset.tools])))
        if blueprint := self.blueprints().get(name):
            return blueprint.agent(name, self.toolbox.find(blueprint.tools))
        return None

    def up_to_date(self, agent: Agent) -> Agent:
        """Return the agent with its current tools, keeping its settings for this conversation."""
        found = self.find(agent.name) or replace(
            agent, tools=tuple(self.toolbox.find([each.id for each in agent.tools]))
        )
        settings = replace(found, instructions=agent.instructions, memory=agent.memory, creativity=agent.creativity)
        return settings.with_tools(self.toolbox.find(agent.added))

    def last_in(self, log: Log) -> Agent:
        """Return the agent of a conversation's last turn. If it was deleted, rebuild it from the turn's definition."""
        definition = log.agent_of(log.turns[-1])
        if (agent := self.find(definition.name)) is None:
            tools = self.toolbox.find([each.id or each.name for each in definition.tools])
            agent = Agent(definition.name, "", tuple(tools), title=definition.title).as_in(definition)
        return agent.with_settings_of(definition).with_tools(self.toolbox.find(definition.added))

    def save(self, blueprint: Blueprint, agent_id: str | None = None) -> str:
        others = {key: title for key, title in self.titles().items() if key != agent_id}
        if blueprint.name.casefold() in map(str.casefold, others.values()):
            raise Refusal(f"There already is an agent named “{blueprint.name}”. Give this one another name.")
        if len(others) - len(OFFERED) >= MAX_SAVED_AGENTS:
            raise Refusal(f"You have {MAX_SAVED_AGENTS} agents, which is the limit. Delete one first.")
        tools = self.toolbox.find(blueprint.tools)
        if len({tool.name for tool in tools}) < len(tools):
            raise Refusal("Two of these tools have the same name, so a model couldn't tell them apart. Rename yours.")
        agent_id = agent_id or f"agent-{secrets.token_hex(8)}"
        self._items.put(agent_id, blueprint.model_dump(mode="json"))
        return agent_id

    def free_name(self, wanted: str) -> str:
        """Return the wanted name, with a number added if it is taken."""
        taken = set(map(str.casefold, self.titles().values()))
        names = (wanted if number == 1 else f"{wanted[:58]} {number}" for number in range(1, len(taken) + 2))
        return next(name for name in names if name.casefold() not in taken)

    def delete(self, agent_id: str) -> None:
        self._items.delete(agent_id)

    @property
    def _items(self) -> VisitorItems:
        return VisitorItems(self.toolbox.custom_tools.store, "agent")
