"""The one graph that every agent runs on. The log is its memory, so it needs no checkpointer.

It starts at the gate, which admits the log's unresolved calls to the tools. Then the model is asked, and a reply with
calls leads back to the gate. So a new question, a retry and a resume after a restart are one mechanism.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypedDict, cast

import sqlalchemy as sa
from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime

from toolglass.agent import calls
from toolglass.agent.agents import Agent
from toolglass.agent.asking import Asking
from toolglass.agent.run import Run
from toolglass.conversation.messages import tool_message
from toolglass.refusal import Refusal
from toolglass.storage.facts import FactStore
from toolglass.text import counted
from toolglass.tools.tool import Caller, Tool


class State(TypedDict):
    messages: list[BaseMessage]
    model_calls: int
    answered: bool


@dataclass(frozen=True)
class Context:
    run: Run
    agent: Agent
    caller: Caller


async def answer(run: Run, agent: Agent) -> None:
    """Take the log's last turn to its answer, from wherever it stands."""
    context = Context(run, agent, Caller(run.log.store.visitor, run.log.turn.question.timezone))
    start = State(messages=[], model_calls=0, answered=False)
    graph = _compile(agent.tools, run.log.store.database)
    await graph.ainvoke(start, {"recursion_limit": 3 * agent.limits.model_calls + 5}, context=context)


async def gate(state: State, runtime: Runtime[Context]) -> dict[str, Any]:
    log, agent = runtime.context.run.log, runtime.context.agent
    admitted = [
        ToolCall(name=call.name, args=arguments, id=call.id)
        for call in log.turn.unresolved_calls
        if (arguments := calls.admit(log, agent, call)) is not None
    ]
    return {"messages": [AIMessage("", tool_calls=admitted)] if admitted else []}


async def model(state: State, runtime: Runtime[Context]) -> dict[str, Any]:
    run, agent = runtime.context.run, runtime.context.agent
    if state["model_calls"] >= agent.limits.model_calls:
        raise Refusal(
            f"Sorry, there is still no answer after {counted(agent.limits.model_calls, 'model call')}, "
            "which is the limit for one turn. Try again to let it go on, or ask in smaller parts."
        )
    step = await Asking(run, agent).ask()
    return {"model_calls": state["model_calls"] + 1, "answered": not step.calls}


async def _commit_call(request: ToolCallRequest, execute: Callable[[ToolCallRequest], Awaitable[Any]]) -> ToolMessage:
    # A stopped ToolNode drops the results of parallel calls that had finished, so each is committed here.
    context = cast(Context, request.runtime.context)
    log, agent = context.run.log, context.agent
    call = next(call for call in log.turn.calls if call.id == request.tool_call["id"])
    tool = agent.tool(call.name)
    assert tool is not None
    result = await calls.execute(log, call, tool, request.tool_call["args"], agent.limits, lambda: execute(request))
    return tool_message(call, result)


async def _after_gate(state: State) -> str:
    return "tools" if state["messages"] else "model"


async def _after_model(state: State) -> str:
    return END if state["answered"] else "gate"


@lru_cache(maxsize=32)
def _compile(tools: tuple[Tool, ...], database: sa.Engine) -> CompiledStateGraph[State, Context, State, State]:
    graph = StateGraph(State, context_schema=Context)
    graph.add_node(gate)
    graph.add_node(model)
    functions = [tool.function for tool in tools]
    graph.add_node("tools", ToolNode(functions, awrap_tool_call=_commit_call, handle_tool_errors=False))
    graph.add_edge(START, "gate")
    graph.add_conditional_edges("gate", _after_gate, ["tools", "model"])
    graph.add_edge("tools", "model")
    graph.add_conditional_edges("model", _after_model, ["gate", END])
    return graph.compile(store=FactStore(database))
