"""Running one tool by hand, through the same gate and tool node as an agent's call. Nothing is saved."""

from toolglass.agent.agents import Agent, Use
from toolglass.conversation.log import Log, Writer
from toolglass.conversation.steps import Call, ModelCall, Question
from toolglass.models.model import Model
from toolglass.runs.run import Run
from toolglass.storage.store import Listing, Store
from toolglass.tools.caller import ToolServices
from toolglass.tools.tool import Tool


async def try_tool(store: Store, model: Model, services: ToolServices, tool: Tool, arguments: str, zone: str) -> Log:
    from toolglass.agent.graph import run_calls

    agent = Agent("trial", "", (tool,), uses={tool.id: Use()})
    log = Writer(Log(store, Listing("trial", "trial", "")))
    # Whoever typed an address has chosen it.
    log.append(Question(text=arguments, definition=log.attach(agent.definition()), timezone=zone))
    call = Call(id="byhand", wire_id="by-hand", name=tool.name, arguments=arguments)
    log.append(ModelCall(model="", status="ok", calls=(call,), seconds=0))
    await run_calls(Run(log, model), agent, services)
    return log
