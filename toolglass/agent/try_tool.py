"""Running one tool by hand, through the same gate and tool node as an agent's call. Nothing is saved."""

from typing import TYPE_CHECKING

from toolglass.agent.agents import Agent
from toolglass.conversation.definition import Use
from toolglass.conversation.log import Log, Writer
from toolglass.conversation.steps import Call, ModelCall, Question
from toolglass.knowledge.library import Library
from toolglass.models.model import Model
from toolglass.runs.run import Run
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing, Store
from toolglass.tools.tool import Tool

if TYPE_CHECKING:
    from toolglass.agent.graph import Graphs


async def try_tool(graphs: "Graphs", store: Store, model: Model, tool: Tool, arguments: str, zone: str) -> Log:
    agent = Agent("trial", "", (tool,), uses={tool.id: Use()}, documents=tuple(Library(store).all().values()))
    log = Writer(Log(store, Listing("trial", ConversationKind.TRIAL, "")))
    # Whoever typed an address has chosen it.
    log.append(Question(text=arguments, definition=log.attach(agent.definition().dump()), timezone=zone))
    call = Call(id="byhand", wire_id="by-hand", name=tool.name, arguments=arguments)
    log.append(ModelCall(model="", status="ok", calls=(call,), seconds=0))
    await graphs.run_calls(Run(log, model), agent)
    return log
