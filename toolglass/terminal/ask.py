"""`toolglass ask`."""

from dataclasses import dataclass
from typing import Any

import typer
from tzlocal import get_localzone_name

from toolglass.agent.agents import AGENTS, SHOP, last_agent
from toolglass.agent.run import Run
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Call, Halt
from toolglass.conversation.turns import Turn
from toolglass.engine import COMMAND_LINE_VISITOR, Engine
from toolglass.refusal import Refusal
from toolglass.terminal.output import SetupProgress, say
from toolglass.text import exact_json, parse_arguments

NOT_SAVED = "The run was interrupted, because a step couldn't be saved. Check the disk's free space and try again."


@dataclass(frozen=True)
class Asking:
    engine: Engine
    as_json: bool

    def ask(self, question: str, agent_name: str | None, conversation: str | None) -> bool:
        store = self.engine.store(COMMAND_LINE_VISITOR)
        log = Log.open(store, conversation) if conversation else None
        if conversation and (log is None or log.listing.kind == "extract"):
            raise Refusal(f"There is no conversation “{conversation}”. Use an id that `toolglass ask` printed.")
        if agent_name is not None and agent_name not in AGENTS:
            raise Refusal(f"There is no agent “{agent_name}”. The agents are: {', '.join(AGENTS)}.")
        agent = AGENTS[agent_name] if agent_name else last_agent(log, SHOP) if log and log.turns else SHOP

        run = self.engine.ask(store, agent, question, log, get_localzone_name() or "UTC")
        turn = self._wait(run)
        status, error = ("done", None) if turn.status == "done" else _failure(turn)
        if self.as_json:
            calls = [_call_report(turn, call) for call in turn.calls]
            report = {"conversation": run.log.id, "status": status, "answer": turn.answer, "error": error}
            typer.echo(exact_json(report | {"calls": calls}))
            return status == "done"
        for call in turn.calls:
            if result := turn.result_of(call):
                tool = agent.tool(call.name)
                say(f"- {result.sentence}{' (sample data)' if tool and tool.is_sample else ''}", err=True)
        if turn.answer:
            say(turn.answer)
        if error:
            say(error, err=True)
        say(f"To continue: toolglass ask --conversation {run.log.id} ...", err=True)
        return status == "done"

    def _wait(self, run: Run) -> Turn:
        setup = SetupProgress(self.engine)
        try:
            while not run.ended.wait(0.2):
                setup.show()
        except KeyboardInterrupt:
            self.engine.runner.stop(run.log)
        return run.log.turn


def _failure(turn: Turn) -> tuple[str, str]:
    last = turn.last
    return (last.status, last.message) if isinstance(last, Halt) else ("failed", NOT_SAVED)


def _call_report(turn: Turn, call: Call) -> dict[str, Any]:
    arguments: Any
    try:
        arguments = parse_arguments(call.arguments)
    except ValueError:
        arguments = call.arguments
    result = turn.result_of(call)
    outcome = {"result": result.content, "status": result.status} if result else {"result": None, "status": "unknown"}
    return {"name": call.name, "arguments": arguments, **outcome}
