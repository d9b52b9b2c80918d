"""Giving every call its one result, whatever happens to it."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.messages import ToolMessage

from toolglass.agent.agents import Agent, Limits
from toolglass.agent.approval import question_about
from toolglass.conversation.log import Writer
from toolglass.conversation.steps import ApprovalAsked, Call, CallStarted, Decision, Halt, ResultStatus, ToolResult
from toolglass.models.model import CORRECT_THE_CALL
from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed
from toolglass.tools.arguments import Unreadable, check_arguments
from toolglass.tools.tool import Tool

logger = logging.getLogger(__name__)

EDITED = "The user changed the inputs to "
ASKED_INSTEAD = "A new question was asked instead."
MAY_HAVE_RUN = "Toolglass was interrupted during this call, so the tool may have run. It was not repeated."


def admit(log: Writer, agent: Agent, call: Call) -> dict[str, Any] | None:
    """The arguments to run an unresolved call with. A call that must not run gets its result instead, or waits."""
    decision = log.turn.step_for(call, Decision)
    if log.turn.has_started(call):
        _resolve(log, call, "unknown", MAY_HAVE_RUN)
    elif decision and not decision.is_approved:
        _decline(log, call, decision)
    elif call not in log.turn.waiting_calls:
        try:
            tool, arguments = _checked(log, agent, call)
        except Refusal as refusal:
            reason = well_formed(str(refusal)).removesuffix(".")
            content = f"Not run: {reason}. {CORRECT_THE_CALL}, or tell the user."
            plain = "the inputs that the model wrote couldn't be read" if isinstance(refusal, Unreadable) else reason
            sentence = f"{asked.title} didn't run: {plain}" if (asked := agent.tool(call.name)) else f"Not run: {plain}"
            log.append(ToolResult(call=call.id, status="invalid", content=content, sentence=sentence))
            return None
        if decision or (question := question_about(log, agent, tool, call, arguments)) is None:
            return arguments
        log.append(question)
    return None


def _checked(log: Writer, agent: Agent, call: Call) -> tuple[Tool, dict[str, Any]]:
    limit = agent.limits.calls_per_reply
    if call not in log.turn.model_calls[-1].calls[:limit]:
        raise Refusal(f"one reply may ask for up to {limit} calls, so please ask for the rest afterwards")
    if log.turn.as_asked(call).cut_off:
        raise Refusal("the reply was cut off in the middle of this call")
    if (tool := agent.tool(call.name)) is None:
        if log.turn.step_for(call, ApprovalAsked):
            raise Refusal("the tool was changed or deleted while the call was waiting")
        known = ", ".join(tool.name for tool in agent.tools) or "none"
        raise Refusal(f"there is no tool “{shorten(call.name, 60)}” (the tools are: {known})")
    return tool, check_arguments(tool, log.turn.arguments_of(call))


async def execute(
    log: Writer, call: Call, tool: Tool, arguments: dict[str, Any], limits: Limits, run: Callable[[], Awaitable[Any]]
) -> ToolResult:
    """Await `run`, with the start committed before it and the result straight after."""
    log.append(CallStarted(call=call.id))
    clock = time.perf_counter()
    try:
        async with asyncio.timeout(tool.timeout_seconds):
            message: ToolMessage = await run()
        seconds = time.perf_counter() - clock
        result = _result(log, call, tool, arguments, limits, message, round(seconds, 4))
    except Exception as error:
        return _resolve(log, call, "failed", _failure(tool, error), round(time.perf_counter() - clock, 4))
    log.append(result)
    return result


def make_way(log: Writer) -> None:
    """End the last turn, as a new question is about to follow it."""
    waiting = log.turn.waiting_calls if log.turns else []
    for call in waiting:
        log.append(Decision(call=call.id, is_approved=False, reason=ASKED_INSTEAD))
    close_calls(log, was_stopped=False)
    if waiting:
        log.append(Halt(status="stopped", message=ASKED_INSTEAD))


def close_calls(log: Writer, *, was_stopped: bool) -> None:
    """Resolve what a stopped or interrupted run left open."""
    for call in log.turn.unresolved_calls if log.turns else ():
        if (decision := log.turn.step_for(call, Decision)) and not decision.is_approved:
            _decline(log, call, decision)
        elif not log.turn.has_started(call):
            _resolve(log, call, "stopped", "Not run: the turn ended before this call started.")
        elif was_stopped:
            _resolve(log, call, "stopped", "Stopped while the tool was running, so there is no result.")
        else:
            _resolve(log, call, "unknown", MAY_HAVE_RUN)


def _result(
    log: Writer, call: Call, tool: Tool, arguments: dict[str, Any], limits: Limits, message: ToolMessage, seconds: float
) -> ToolResult:
    whole = well_formed(message.text)
    if message.status == "error":
        raise Refusal(shorten(whole, 500))
    content, shortened_from = whole, None
    if len(whole) > limits.result_characters:
        shortened_from = len(whole)
        notice = f"[Shortened: these are the first {limits.result_characters:,} of {len(whole):,} characters.]"
        content = f"{whole[: limits.result_characters]}\n{notice}"
    artifact = None
    if message.artifact is not None:
        written = json.dumps(message.artifact, default=str)
        if len(written) > limits.artifact_bytes:
            raise Refusal(f"The result is over {limits.artifact_bytes // 10**6} MB, too large to keep. Ask for less.")
        artifact = log.attach(json.loads(written, parse_constant=str))
    return ToolResult(
        call=call.id,
        status="ok",
        content=_edit_notice(log, call) + content,
        sentence=shorten(well_formed(tool.describe(arguments, whole, message.artifact)), 400),
        artifact=artifact,
        seconds=seconds,
        shortened_from=shortened_from,
    )


def _failure(tool: Tool, error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"{tool.title} failed: it gave no result within {tool.timeout_seconds:g} seconds."
    if isinstance(error, Refusal):
        return f"{tool.title} failed: {error}"
    # An unexpected error's text can hold anything, a key included, so it goes to neither the model nor a page.
    logger.error("The tool %s raised", tool.name, exc_info=error)
    return f"{tool.title} failed with an unexpected error ({type(error).__name__})."


def _resolve(log: Writer, call: Call, status: ResultStatus, message: str, seconds: float | None = None) -> ToolResult:
    message = well_formed(message)
    result = ToolResult(
        call=call.id, status=status, content=_edit_notice(log, call) + message, sentence=message, seconds=seconds
    )
    log.append(result)
    return result


def _decline(log: Writer, call: Call, decision: Decision) -> None:
    asked = log.turn.step_for(call, ApprovalAsked)
    why = f" The reason: {decision.reason}" if decision.reason else ""
    content = f"Not run: the user declined this call, so nothing was done. Don't ask for it again.{why}"
    sentence = shorten(f"Not done: {asked.sentence if asked else call.name}", 400)
    log.append(ToolResult(call=call.id, status="declined", content=content, sentence=sentence))


def _edit_notice(log: Writer, call: Call) -> str:
    """The model is sent its own call as it made it, and must not take the result for that one's."""
    arguments = log.turn.arguments_of(call)
    return "" if arguments == log.turn.as_asked(call).arguments else f"{EDITED}{arguments}\n"
