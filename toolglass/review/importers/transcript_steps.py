"""Writing a transcript as the steps of a log."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from toolglass.conversation.definition import AgentDefinition, ToolDefinition
from toolglass.conversation.steps import (
    AppCall,
    Attachment,
    Call,
    CallStarted,
    Halt,
    ModelCall,
    Origin,
    Question,
    ToolResult,
)
from toolglass.review.importers.imported import Imported
from toolglass.review.importers.json_values import as_list, as_object, as_text, pick, pick_text
from toolglass.review.importers.messages import ImportedCall, Message, joined
from toolglass.review.importers.transcript import Transcript
from toolglass.text import shorten, well_formed

UNKNOWN_MODEL = "an unknown model"
UNKNOWN_QUESTION = "(The file doesn't have the question.)"
NO_ANSWER = "The file has no answer to this question."
MAX_NOTES = 20
CUT_OFF = ("max_tokens", "max_output_tokens", "MAX_TOKENS")


def has_run(transcript: Transcript) -> bool:
    """Say whether there is anything to review: a question, or a call."""
    return any(each.role == "user" or each.calls for each in transcript.messages)


def write_steps(transcript: Transcript, log: Imported, format_name: str, notes: list[str]) -> None:
    """Append a transcript's turns to a log. `notes` are about the whole file."""
    turns = _turns(transcript.messages)
    log.name(turns[0][0].text or "Imported messages")
    instructions = [joined([each.text for each in turn if each.role == "system"]) for turn in turns]
    agent = AgentDefinition(
        name="imported",
        title=shorten(well_formed(transcript.agent), 60) or "Imported agent",
        instructions="",
        tools=_tools(transcript),
    )
    writer, definitions, latest = _StepWriter(log, transcript.model), {}, ""
    # A request's instructions are known for its last turn, and are taken to hold for the history before it.
    for at in reversed(range(len(turns))):
        latest = instructions[at] = instructions[at] or latest
    for (question, *rest), text in zip(turns, instructions, strict=True):
        if text not in definitions:
            definitions[text] = log.attach(agent.model_copy(update={"instructions": well_formed(text)}).dump())
        said = list(dict.fromkeys([*notes, *(well_formed(each) for each in _notes(rest))]))
        if len(said) > MAX_NOTES:
            said[MAX_NOTES:] = [f"There are {len(said) - MAX_NOTES:,} more notes like these."]
        origin = Origin(format=format_name, has_time=question.start is not None, notes=tuple(said))
        writer.write_turn(question, rest, definitions[text], origin)


class _StepWriter:
    def __init__(self, log: Imported, model: str) -> None:
        self.log, self.model = log, model
        self.numbers = count(1)
        self.clock = time.time()

    def write_turn(self, question: Message, rest: list[Message], definition: str, origin: Origin) -> None:
        asides = tuple(
            Attachment(name=well_formed(each.name) or "Other text that the model was sent", text=well_formed(each.text))
            for each in rest
            if each.role == "aside" and each.text
        )
        text, at = well_formed(question.text), self._time(question.start)
        self.log.append(Question(text=text, definition=definition, attachments=asides, origin=origin, at=at))
        replies = [each for each in rest if each.role == "assistant"]
        has_several_agents = len({each.name for each in replies if each.name}) > 1
        for reply in replies:
            self._write_reply(reply if has_several_agents else replace(reply, name=""))
        if replies and replies[-1].error:
            self.log.append(Halt(status="failed", message=_cause(replies[-1]), at=self._time(None)))
        elif self.log.turn.status != "done":
            self.log.append(Halt(status="stopped", message=NO_ANSWER, at=self._time(None)))

    def _write_reply(self, reply: Message, within: Call | None = None) -> None:
        calls = tuple(map(self._call, reply.calls))
        if reply.is_by_app:
            self.log.append(AppCall(calls=calls, at=self._time(None)))
        else:
            usage = reply.usage
            self.log.append(
                ModelCall(
                    model=shorten(well_formed(usage.model or self.model), 100) or UNKNOWN_MODEL,
                    status="failed" if reply.error and not calls else "ok",
                    problem=_cause(reply),
                    text=well_formed(reply.text or reply.refusal),
                    refusal=well_formed(reply.refusal),
                    reasoning=well_formed(reply.reasoning),
                    calls=calls,
                    finish_reason="length" if usage.finish_reason in CUT_OFF else usage.finish_reason or None,
                    input_tokens=usage.input_tokens,
                    output_tokens=usage.output_tokens,
                    dollars=f"{usage.dollars:.9f}" if usage.dollars and usage.dollars < 10**8 else None,
                    host=shorten(well_formed(usage.host), 100) or None,
                    seconds=_seconds(reply) or 0,
                    at=self._time(reply.start),
                    # A sub-agent's calls are steps like any others. Its last words are its tool's result.
                    within=within.id if within and not calls else None,
                    sub_agent=shorten(within.name if within else well_formed(reply.name), 60),
                )
            )
        for call, use in zip(calls, reply.calls, strict=True):
            self._write_call(call, use)

    def _write_call(self, call: Call, use: ImportedCall) -> None:
        if result := use.result:
            self.log.append(CallStarted(call=call.id, at=self._time(result.start)))
        for reply in use.inner:
            if reply.role == "assistant":
                self._write_reply(reply, call)
        if result:
            name = shorten(call.name, 60)
            sentences = {
                "ok": f"Used {name}",
                "failed": f"{name} failed",
                "unrecorded": f"Used {name}. The file doesn't have all that it returned",
            }
            self.log.append(
                ToolResult(
                    call=call.id,
                    status="failed" if result.status == "failed" else "ok",
                    content=well_formed(result.text),
                    sentence=sentences[result.status],
                    is_unrecorded=result.status == "unrecorded",
                    artifact=None if result.artifact is None else self.log.attach(_with_floats(result.artifact)),
                    seconds=_seconds(result),
                    at=self._time(result.end),
                )
            )

    def _call(self, use: ImportedCall) -> Call:
        own_id = f"call-{next(self.numbers)}"
        wire_id, name, arguments = map(well_formed, (use.id or own_id, use.name, use.arguments))
        return Call(id=own_id, wire_id=wire_id, name=name, arguments=arguments)

    def _time(self, known: float | None) -> float:
        """Return a step's time. One that is unknown follows the step before it, to keep their order."""
        self.clock = known or self.clock + 1e-6
        return self.clock


def _turns(messages: list[Message]) -> list[list[Message]]:
    """Split messages into turns that each start with a question."""
    opening: list[Message] = []
    turns: list[list[Message]] = []
    for message in messages:
        if message.role == "user":
            turns.append([])
        (turns[-1] if turns else opening).append(message)
    if any(each.calls for each in opening):
        return [[Message("user", UNKNOWN_QUESTION), *opening], *turns]
    for message in opening:
        if message.role == "assistant":
            message = Message("note", f"Before the first question, the assistant said: {shorten(message.text, 300)}")
        turns[0].append(message)
    return turns


def _notes(messages: list[Message]) -> Iterator[str]:
    for message in messages:
        if message.role == "note":
            yield message.text
        for call in message.calls:
            if any(each.role in ("system", "user") for each in call.inner):
                yield f"The prompts within {shorten(call.name, 60)} aren't shown, only its calls and replies."
            yield from _notes(call.inner)


def _calls(messages: list[Message]) -> Iterator[ImportedCall]:
    for call in (call for message in messages for call in message.calls):
        yield call
        yield from _calls(call.inner)


def _tools(transcript: Transcript) -> tuple[ToolDefinition, ...]:
    """Describe the tools that the model was offered, and any others that were called."""
    functions: dict[str, Any] = {call.name: {} for call in _calls(transcript.messages)}
    for listed in map(as_object, transcript.tools.values()):
        for each in as_list(pick(listed, "function_declarations", "function", "custom") or listed):
            if (name := pick_text(each, "name")) and not _parameters(functions.get(name)):
                functions[name] = each
    return tuple(
        ToolDefinition(
            name=well_formed(name),
            title=shorten(well_formed(name), 60),
            description=well_formed(pick_text(each, "description")),
            parameters=_parameters(each),
        )
        for name, each in functions.items()
    )


def _parameters(function: Any) -> dict[str, Any]:
    schema = as_object(pick(function, "parameters", "input_schema", "inputSchema"))
    is_usable = isinstance(schema.get("properties"), dict) and isinstance(schema.get("required", []), list)
    return _with_floats(schema) if is_usable else {}


def _with_floats(value: Any) -> Any:
    return json.loads(as_text([value]))[0]


def _seconds(message: Message) -> float | None:
    return message.end - message.start if message.start and message.end and message.end > message.start else None


def _cause(reply: Message) -> str:
    return shorten(well_formed(reply.error), 500)
