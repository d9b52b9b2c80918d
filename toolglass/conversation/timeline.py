"""A turn as people read it: one entry for each model call, tool call and check, with a plain sentence."""

from dataclasses import dataclass
from typing import Literal

from toolglass.conversation.definition import ToolDefinition
from toolglass.conversation.log import Log
from toolglass.conversation.steps import (
    AppCall,
    ApprovalAsked,
    Call,
    CallStarted,
    Decision,
    FormCheck,
    Halt,
    ModelCall,
    ResultStatus,
    Step,
    ToolResult,
    WhatIf,
)
from toolglass.conversation.turns import Turn
from toolglass.text import counted, listed, shorten

Status = ResultStatus | Literal["running", "waiting"]
STATUS_WORDS: dict[Status, str] = {
    "ok": "Done",
    "running": "Running",
    "waiting": "Waiting for you",
    "failed": "Failed",
    "invalid": "Invalid",
    "declined": "Declined",
    "stopped": "Stopped",
    "unknown": "May have run",
}
EDITS = {"inputs": "Edited inputs", "result": "Edited result", "failure": "Edited to fail"}


@dataclass(frozen=True)
class Entry:
    key: str
    sentence: str
    status: Status
    seconds: float | None
    started: float | None


@dataclass(frozen=True)
class ModelEntry(Entry):
    step: ModelCall
    problem: str
    """Why it failed, if it did."""


@dataclass(frozen=True)
class CallEntry(Entry):
    call: Call
    asked_in: ModelCall | AppCall
    tool: ToolDefinition | None
    """The tool as the turn stored it. None for a tool that the model made up."""
    result: ToolResult | None
    arguments: str
    """The arguments that the call ran with."""
    what_if: WhatIf | None
    decision: Decision | None
    model_calls: list[ModelCall]
    """The model calls that the tool made itself."""

    @property
    def caveats(self) -> list[str]:
        """Labels for a call that used sample data, was pretend or was edited."""
        tool, decision = self.tool, self.decision
        caveats = {
            "Sample data": tool and tool.sample and self.status in ("ok", "waiting"),
            "Pretend": tool and tool.pretend,
            "Edited and approved": decision and decision.arguments is not None,
        }
        edits = [EDITS[self.what_if.change]] if self.what_if else []
        return [caveat for caveat, applies in caveats.items() if applies] + edits

    @property
    def labels(self) -> list[str]:
        """The labels to show wherever the call's result is shown."""
        if self.decision and self.decision.allows_tool:
            return [*self.caveats, "Allowed for this conversation"]
        is_approved_as_asked = self.decision and self.decision.is_approved and self.decision.arguments is None
        return [*self.caveats, "Approved"] if is_approved_as_asked else self.caveats

    @property
    def line(self) -> str:
        labels = ["waiting for approval", *self.labels] if self.status == "waiting" else self.labels
        notes = ", ".join(labels).lower()
        return f"{self.sentence} ({notes})" if notes else self.sentence


@dataclass(frozen=True)
class CheckEntry(Entry):
    step: FormCheck
    replied_in: ModelCall


def timeline(log: Log, turn: Turn, *, is_live: bool) -> list[Entry]:
    """Return a turn's entries in order. `is_live` says whether the turn is still running."""
    is_form = log.is_about_a_form
    tools = {} if is_form else {tool.name: tool for tool in log.agent_of(turn).tools}
    entries: list[Entry] = []
    for seq, step in turn.steps.items():
        if isinstance(step, ModelCall) and step.within is None:
            sentence, problem = _model_sentence(step, tools, is_form), _problem(step, turn.steps.get(seq + 1))
            if turn.question.origin:
                sentence = _imported_sentence(sentence, step, turn)
            entries.append(ModelEntry(str(seq), sentence, step.status, step.seconds or None, step.at, step, problem))
            # A form may be sent back as a tool call, but nothing runs it.
            calls = () if is_form else step.calls
            entries += [_call_entry(turn, call, step, tools.get(call.name), is_live) for call in calls]
        elif isinstance(step, AppCall):
            entries += [_call_entry(turn, call, step, tools.get(call.name), is_live) for call in step.calls]
        elif isinstance(step, FormCheck):
            replied_in = [each for at, each in turn.steps.items() if at < seq and isinstance(each, ModelCall)][-1]
            status: Status = "invalid" if step.problem else "ok"
            entries.append(CheckEntry(str(seq), _check_sentence(step, turn), status, None, step.at, step, replied_in))
    return entries


def _model_sentence(step: ModelCall, tools: dict[str, ToolDefinition], is_form: bool) -> str:
    if step.summarises is not None:
        first = counted(step.summarises, "exchange").removeprefix("1 ")
        return f"The model {'summarised' if step.status == 'ok' else 'was asked to summarise'} the first {first}"
    if step.refusal:
        return "The model refused"
    if step.status != "ok":
        return "The model was stopped" if step.status == "stopped" else "The model call failed"
    if is_form or not step.calls:
        return "The model read the text and replied" if is_form else "The model wrote the answer"
    titles = [tools[call.name].title if call.name in tools else shorten(call.name, 40) for call in step.calls]
    names = [
        f"“{title}”" if titles.count(title) == 1 else f"“{title}” {titles.count(title)} times"
        for title in dict.fromkeys(titles)
    ]
    return shorten(f"The model asked to use {listed(names)}", 200)


def _imported_sentence(sentence: str, step: ModelCall, turn: Turn) -> str:
    """Allow for what only other programs do: replies that aren't the answer, and sub-agents."""
    if step.status == "ok" and not step.calls and not step.refusal and step is not turn.model_calls[-1]:
        sentence = "The model wrote a message"
    return f"{sentence}, for “{step.sub_agent}”" if step.sub_agent else sentence


def _problem(step: ModelCall, following: Step | None) -> str:
    # Release 0.1.0 kept the cause only in the step that ended the turn.
    return step.problem or (following.message if step.status == "failed" and isinstance(following, Halt) else "")


def _check_sentence(step: FormCheck, turn: Turn) -> str:
    if step.problem:
        return f"The reply didn't fit the form: {step.problem}"
    if step.part is None or step.part == (0, len(turn.question.text)):
        return "The app parsed and checked the reply"
    return f"The app parsed and checked the reply for characters {step.part[0] + 1:,} to {step.part[1]:,}"


def _call_entry(
    turn: Turn, call: Call, asked_in: ModelCall | AppCall, tool: ToolDefinition | None, is_live: bool
) -> CallEntry:
    title = tool.title if tool else shorten(call.name, 40)
    status: Status
    if result := turn.result_of(call):
        sentence, status = result.sentence, result.status
        if isinstance(asked_in, AppCall) and not turn.question.origin:
            did = "searched first" if call.id == asked_in.calls[0].id else "also looked this up"
            sentence = f"The app {did}. {sentence}"
    elif turn.question.origin:
        sentence, status = f"The file has no result from {title}", "unknown"
    elif call in turn.waiting_calls and (asked := turn.step_for(call, ApprovalAsked)):
        sentence, status = asked.sentence, "waiting"
    elif is_live:
        sentence, status = f"The app is running {title}…", "running"
    elif turn.has_started(call):
        sentence, status = f"{title} was interrupted, and may have run", "unknown"
    else:
        sentence, status = f"Not run: Toolglass was interrupted before {title} started", "stopped"
    own = [step for step in turn.steps.values() if isinstance(step, ModelCall) and step.within == call.id]
    start = turn.step_for(call, CallStarted)
    times = result.seconds if result else None, start.at if start else None
    what_if, decision = turn.step_for(call, WhatIf), turn.step_for(call, Decision)
    return CallEntry(
        call.id, sentence, status, *times, call, asked_in, tool, result, turn.arguments_of(call), what_if, decision, own
    )
