"""The agents that one visitor can use: the presets and their own."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from toolglass.agent.agents import Agent, usual_use
from toolglass.agent.blueprint import MAX_TOOLS, Blueprint
from toolglass.agent.draft import FIRST_INSTRUCTIONS
from toolglass.agent.presets import AGENTS, OFFERED, SUPPORT
from toolglass.agent.versions import Version, Versions
from toolglass.conversation.definition import AgentDefinition
from toolglass.conversation.log import Log
from toolglass.knowledge.library import SAMPLE_POLICY, Library, SavedDocument
from toolglass.refusal import Refusal
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS
from toolglass.tools.support import SUPPORT_TOOL_IDS
from toolglass.tools.tool import Tool
from toolglass.tools.toolbox import Toolbox

MAX_SAVED_AGENTS = 50
# Stored beside a blueprint: the version of each tool that changed things when the agent was saved, by its id.
KNOWN_TO_CHANGE = "known_to_change"
VERSION = "version"


@dataclass(frozen=True)
class Roster:
    toolbox: Toolbox

    def blueprints(self) -> dict[str, Blueprint]:
        return {key: _blueprint(payload) for key, payload in self._items.all().items()}

    def titles(self) -> dict[str, str]:
        own = {key: each.name for key, each in self.blueprints().items()}
        titles = {each.name: each.title for each in OFFERED} | own
        if SUPPORT.title.casefold() in map(str.casefold, own.values()):
            titles[SUPPORT.name] = f"{SUPPORT.title} (sample)"
        return titles

    def find(self, name: str) -> Agent | None:
        if name == SUPPORT.name:
            tools = SEARCH_DOCUMENTS, *self.toolbox.find(SUPPORT_TOOL_IDS)
            return replace(SUPPORT, tools=tools, documents=tuple(self.documents([SAMPLE_POLICY])))
        if preset := AGENTS.get(name):
            return replace(preset, tools=tuple(self.toolbox.find([tool.id for tool in preset.tools])))
        if (payload := self._items.all().get(name)) is None:
            return None
        blueprint = _blueprint(payload)
        agent = blueprint.agent(name, self.toolbox.find(blueprint.tools), self.documents(blueprint.documents))
        agent = replace(agent, saved_as=(payload.get(VERSION, 1), blueprint.instructions))
        # “Runs freely” was chosen for the tool as it was then.
        free = (tool for tool in agent.tools if tool.changes and not agent.use_of(tool).asks_first)
        return agent.asking_first(tool for tool in free if self._was_edited_since(tool, name, payload))

    def _was_edited_since(self, tool: Tool, agent_id: str, payload: dict[str, Any]) -> bool:
        if KNOWN_TO_CHANGE in payload:
            return bool(payload[KNOWN_TO_CHANGE].get(tool.id) != tool.version)
        # Release 0.1.0 stored no versions with an agent.
        return VisitorItems(self._items.store, "tool").changed_at(tool.id) > self._items.changed_at(agent_id)

    def up_to_date(self, agent: Agent) -> Agent:
        """Return the agent with its current tools, keeping its settings for this conversation."""
        if (found := self.find(agent.name)) is None:
            tools = self.toolbox.find([each.id for each in agent.tools])
            known = {(tool.id, tool.version) for tool in agent.tools if tool.changes}
            edited = (tool for tool in tools if tool.changes and (tool.id, tool.version) not in known)
            documents = tuple(self.documents([each.id for each in agent.documents]))
            found = replace(agent, tools=tuple(tools), documents=documents).asking_first(edited)
        settings = found.with_settings_of(agent)
        return settings.with_documents(self.documents(agent.added_documents)).with_tools(self.toolbox.find(agent.added))

    def last_in(self, log: Log) -> Agent:
        """Return the agent of a conversation's last turn. If it was deleted, rebuild it from the turn's definition."""
        definition = log.agent_of(log.turns[-1])
        if (agent := self.find(definition.name)) is None:
            agent = self.rebuilt(definition)
        agent = agent.with_settings_of(definition).with_documents(self.documents(definition.added_documents))
        return agent.with_tools(self.toolbox.find(definition.added))

    def rebuilt(self, definition: AgentDefinition) -> Agent:
        """Return the agent that a definition describes, without any tool that has since been changed or deleted."""
        tools = self.toolbox.find([each.id or each.name for each in definition.tools])
        preset, version = AGENTS.get(definition.name), definition.saved_version
        return Agent(
            definition.name,
            "",
            tuple(tools),
            title=definition.title,
            kind=preset.kind if preset else ConversationKind.PLAYGROUND,
            uses={each.id or each.name: each.use for each in definition.tools if each.use},
            documents=tuple(self.documents(definition.documents)),
            public_instructions=preset.public_instructions if preset else None,
            saved_as=(version, definition.instructions) if version else None,
        ).as_in(definition)

    def documents(self, ids: Sequence[str]) -> list[SavedDocument]:
        return Library(self._items.store).find(ids)

    def save(self, blueprint: Blueprint, agent_id: str | None = None) -> str:
        others = {key: title for key, title in self.titles().items() if key != agent_id}
        # “Support” is what many call their own agent, so the sample makes way.
        if blueprint.name.casefold() in (title.casefold() for key, title in others.items() if key != SUPPORT.name):
            raise Refusal(f"There already is an agent named “{blueprint.name}”. Give this one another name.")
        if len(others) - len(OFFERED) >= MAX_SAVED_AGENTS:
            raise Refusal(f"You have {MAX_SAVED_AGENTS} agents, which is the limit. Delete one first.")
        tools = self.toolbox.find(blueprint.tools)
        if len({tool.name for tool in tools}) < len(tools):
            raise Refusal("Two of these tools have the same name, so a model couldn't tell them apart. Rename yours.")
        agent_id = agent_id or f"agent-{secrets.token_hex(8)}"
        changing = {tool.id: tool.version for tool in tools if tool.changes}
        if (before := self._items.get(agent_id)) and VERSION not in before:
            # Release 0.1.0 kept no versions.
            self.versions.add(agent_id, _blueprint(before))
        beside = {KNOWN_TO_CHANGE: changing, VERSION: self.versions.add(agent_id, blueprint)}
        self._items.put(agent_id, blueprint.model_dump(mode="json") | beside)
        return agent_id

    def made_for(self, name: str, tool_ids: Sequence[str]) -> Agent:
        """Return a saved agent with just these tools, making one with this name if there is none."""
        agent_id = next((key for key, each in self.blueprints().items() if each.tools.keys() == set(tool_ids)), None)
        if agent_id is None:
            if len(tool_ids) > MAX_TOOLS:
                raise Refusal(
                    f"An agent can have {MAX_TOOLS} tools. Choose among these with New agent, in the Playground."
                )
            uses = {tool.id: usual_use(tool) for tool in self.toolbox.find(tool_ids)}
            agent_id = self.save(Blueprint(name=self.free_name(name), instructions=FIRST_INSTRUCTIONS, tools=uses))
        agent = self.find(agent_id)
        assert agent
        return agent

    def restore(self, agent_id: str, version: Version) -> None:
        """Save an earlier version as the newest. A tool that changes things asks first, unless it is free now."""
        now, tools = self.find(agent_id), dict(version.blueprint.tools)
        free = {tool.id for tool in now.tools if not now.use_of(tool).asks_first} if now else set()
        for tool in self.toolbox.find(tools):
            if tool.changes and tool.id not in free:
                tools[tool.id] = replace(tools[tool.id], asks_first=True)
        self.save(version.blueprint.model_copy(update={"tools": tools}), agent_id)

    @property
    def versions(self) -> Versions:
        return Versions(self._items.store)

    def free_name(self, wanted: str) -> str:
        """Return the wanted name, with a number added if it is taken."""
        taken = set(map(str.casefold, self.titles().values()))
        names = (wanted if number == 1 else f"{wanted[:58]} {number}" for number in range(1, len(taken) + 2))
        return next(name for name in names if name.casefold() not in taken)

    def delete(self, agent_id: str) -> None:
        self._items.delete(agent_id)
        self.versions.delete(agent_id)

    @property
    def _items(self) -> VisitorItems:
        return VisitorItems(self.toolbox.custom_tools.store, "agent")


def _blueprint(payload: dict[str, Any]) -> Blueprint:
    return Blueprint.model_validate(
        {key: value for key, value in payload.items() if key not in (KNOWN_TO_CHANGE, VERSION)}
    )
