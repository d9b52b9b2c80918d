"""The one graph that every agent runs on. The log is its memory, so it needs no checkpointer.

It starts at the gate, which admits the log's unresolved calls to the tools. Then the model is asked, and a reply with
calls leads back to the gate. A call that waits for a person ends the run. So a new question, an approval, a retry and
a resume after a restart are one mechanism.
"""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Literal, TypedDict, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime
from langgraph.types import Command

from toolglass.agent import calls
from toolglass.agent.agents import Agent, OutOfSteps
from toolglass.agent.context_window import ContextWindow
from toolglass.agent.look_up_first import first_calls
from toolglass.agent.rehearsal import Rehearsal
from toolglass.agent.sources import sources
from toolglass.conversation.log import Writer
from toolglass.conversation.messages import tool_message
from toolglass.conversation.results import edit_notice
from toolglass.conversation.steps import AppCall, DirectAnswer
from toolglass.models.errors import TooLong
from toolglass.models.model import Prompt
from toolglass.models.remote import RemoteModel
from toolglass.runs.run import Run
from toolglass.storage.database import Database
from toolglass.storage.facts import FactStore
from toolglass.text import counted, estimate_tokens, well_formed
from toolglass.tools.caller import Caller, Connection, ToolServices
from toolglass.tools.tool import Tool

_call_id: ContextVar[str] = ContextVar("call_id")


class State(TypedDict):
    messages: list[BaseMessage]
    model_calls: int


@dataclass(frozen=True)
class Context:
    run: Run
    agent: Agent
    caller: Caller
    may_ask_the_model: bool
    rehearsal: Rehearsal | None = None


class Graphs:
    """Runs turns, on one compiled graph for each set of tools."""

    def __init__(self, database: Database, services: ToolServices) -> None:
        self._services = services
        self._graph_for = lru_cache(maxsize=32)(partial(_compile, database))

    async def answer(self, run: Run, agent: Agent, rehearsal: Rehearsal | None = None) -> None:
        """Run the log's last turn until it has an answer or a call waits for approval."""
        if first := await first_calls(run.log.turns, agent, run.model):
            run.log.append(AppCall(calls=first))
            run.under_way.set()
        caller = replace(_caller(run, agent, self._services), scratch=rehearsal.scratch if rehearsal else None)
        await self._invoke(Context(run, agent, caller, may_ask_the_model=True, rehearsal=rehearsal))

    async def run_calls(self, run: Run, agent: Agent) -> None:
        """Run the last turn's open calls, and stop there."""
        await self._invoke(Context(run, agent, _caller(run, agent, self._services), may_ask_the_model=False))

    def clear(self) -> None:
        """Drop the compiled graphs, which hold visitors' own tools."""
        self._graph_for.cache_clear()

    async def _invoke(self, context: Context) -> None:
        limits: RunnableConfig = {"recursion_limit": 3 * context.agent.limits.model_calls + 5}
        await self._graph_for(context.agent.tools).ainvoke(State(messages=[], model_calls=0), limits, context=context)


def _caller(run: Run, agent: Agent, services: ToolServices) -> Caller:
    async def ask_model(instructions: str, text: str) -> str:
        if (room := run.model.room(instructions, [])) is not None and estimate_tokens(text) > room:
            raise TooLong
        prompt = Prompt([SystemMessage(instructions), HumanMessage(well_formed(text))])
        return (await run.call_model(prompt, within=_call_id.get())).text

    log, model = run.log, run.model
    attachments = {each.name: each.text for turn in log.turns for each in turn.question.attachments}
    provider = None
    if isinstance(model, RemoteModel):
        reserve = model.budget.reserve if model.budget else None
        provider = Connection(model.address, model.endpoint.key, model.endpoint.guard is not None, reserve)
    asker, timezone = replace(log.store, visitor=log.listing.asker or log.store.visitor), log.turn.question.timezone
    return Caller(log.store, asker, timezone, services, attachments, partial(sources, log, agent), provider, ask_model)


async def gate(state: State, runtime: Runtime[Context]) -> Command[Literal["tools", "model"]]:
    """Send the unresolved calls that may run to the tools. With none, go on to the model."""
    log, agent = runtime.context.run.log, runtime.context.agent
    admitted = [
        ToolCall(name=call.name, args=arguments, id=call.id)
        for call in log.turn.unresolved_calls
        if (arguments := calls.admit(log, agent, call)) is not None
    ]
    if not admitted:
        return Command(goto="model")
    return Command(goto="tools", update={"messages": [AIMessage("", tool_calls=admitted)]})


async def model(state: State, runtime: Runtime[Context]) -> Command[Literal["gate", "__end__"]]:
    """Ask the model for its next reply, unless the turn is waiting, answered or at its step limit."""
    run, agent = runtime.context.run, runtime.context.agent
    if run.log.turn.waiting_calls or not runtime.context.may_ask_the_model:
        return Command(goto="__end__")
    if text := _direct_answer(run.log, agent):
        run.log.append(DirectAnswer(text=text))
        return Command(goto="__end__")
    if state["model_calls"] >= agent.limits.model_calls:
        raise OutOfSteps(
            f"Sorry, there is still no answer after {counted(agent.limits.model_calls, 'model call')}, "
            "which is the limit for one turn. Try again to let it go on, or ask in smaller parts."
        )
    step = await ContextWindow(run, agent).ask()
    return Command(goto="gate" if step.calls else "__end__", update={"model_calls": state["model_calls"] + 1})


def _direct_answer(log: Writer, agent: Agent) -> str:
    """Return the tool results that serve as the final answer, or "" if the model must write one.

    Every call of the last reply must have worked, and each tool must be set to show its result as the final answer.
    """
    turn, texts = log.turn, []
    for call in turn.model_calls[-1].calls if turn.model_calls else ():
        tool, result = agent.tool(call.name), turn.result_of(call)
        if not (tool and agent.use_of(tool).is_answer and result and result.status == "ok"):
            return ""
        texts.append(result.content[len(edit_notice(log, call)) :])
    return "\n\n".join(texts).strip()


async def _commit_call(request: ToolCallRequest, execute: Callable[[ToolCallRequest], Awaitable[Any]]) -> ToolMessage:
    # A stopped ToolNode drops the results of parallel calls that had finished, so each is committed here.
    context = cast(Context, request.runtime.context)
    log, agent = context.run.log, context.agent
    call = next(call for call in log.turn.calls if call.id == request.tool_call["id"])
    tool = agent.tool(call.name)
    assert tool is not None
    _call_id.set(call.id)
    arguments, run = request.tool_call["args"], partial(execute, request)
    if context.rehearsal:
        result = await context.rehearsal.execute(log, call, agent, tool, arguments, run)
    else:
        result = await calls.execute(log, call, tool, arguments, agent.limits, run)
    return tool_message(call, result)


def _compile(database: Database, tools: tuple[Tool, ...]) -> CompiledStateGraph[State, Context, State, State]:
    graph = StateGraph(State, context_schema=Context)
    graph.add_node(gate)
    graph.add_node(model)
    functions = [tool.runnable for tool in tools]
    graph.add_node("tools", ToolNode(functions, awrap_tool_call=_commit_call, handle_tool_errors=False))
    graph.add_edge(START, "gate")
    graph.add_edge("tools", "model")
    return graph.compile(store=FactStore(database))
