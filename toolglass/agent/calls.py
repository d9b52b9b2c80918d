"""Checking and running tool calls, so that each call gets exactly one result."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.messages import ToolMessage

from toolglass.agent.agents import Agent
from toolglass.agent.approval import question_about
from toolglass.conversation.definition import Limits
from toolglass.conversation.log import Writer
from toolglass.conversation.results import CHECK_FIRST, MAY_HAVE_RUN, decline_call, edit_notice, resolve_call
from toolglass.conversation.steps import ApprovalAsked, Call, CallStarted, Decision, ToolResult
from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed
from toolglass.tools.arguments import check_arguments
from toolglass.tools.search_results import SearchResults
from toolglass.tools.tool import Details, Tool

logger = logging.getLogger(__name__)


def admit(log: Writer, agent: Agent, call: Call) -> dict[str, Any] | None:
    """Return the arguments to run an unresolved call with, or None if it must not run now.

    In that case the call gets its result here, or waits for approval.
    """
    decision = log.turn.step_for(call, Decision)
    if log.turn.has_started(call):
        resolve_call(log, call, "unknown", MAY_HAVE_RUN)
    elif decision and not decision.is_approved:
        decline_call(log, call, decision)
    elif call not in log.turn.waiting_calls:
        try:
            tool, arguments = _checked(log, agent, call)
        except Refusal as refusal:
            plain, reason = (well_formed(each).removesuffix(".") for each in (str(refusal), refusal.for_the_model))
            content = f"Not run: {reason}. Correct the call and try again, or tell the user."
            asked = agent.tool(call.name)
            sentence = f"{asked.title} didn't run: {plain}" if asked else f"Not run: {plain}"
            log.append(ToolResult(call=call.id, status="invalid", content=content, sentence=sentence))
            return None
        question = None if decision else question_about(log, agent, tool, call, arguments)
        if question is None:
            return arguments
        log.append(question)
    return None


def _checked(log: Writer, agent: Agent, call: Call) -> tuple[Tool, dict[str, Any]]:
    limit = agent.limits.calls_per_reply
    if call not in log.turn.asked_in(call).calls[:limit]:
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
    """Run a call. Its start is committed before the tool runs, and its result straight after."""
    log.append(CallStarted(call=call.id))
    clock = time.perf_counter()
    try:
        async with asyncio.timeout(tool.timeout_seconds):
            message: ToolMessage = await run()
        seconds = time.perf_counter() - clock
        result = _result(log, call, tool, arguments, limits, message, round(seconds, 4))
    except Exception as error:
        seconds = round(time.perf_counter() - clock, 4)
        if tool.changes and isinstance(error, TimeoutError):
            late = f"{tool.title} gave no result within {tool.timeout_seconds:g} seconds, but it may have run."
            return resolve_call(log, call, "unknown", f"{late} {CHECK_FIRST}", seconds)
        told = f"{tool.title} failed: {error.for_the_model}" if isinstance(error, Refusal) else ""
        return resolve_call(log, call, "failed", _failure(tool, error), seconds, told)
    log.append(result)
    return result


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
    artifact, given, addresses = None, message.artifact, []
    if isinstance(given, SearchResults):
        addresses = [hit.address for hit in given.hits]
        given = given.rows
    if given is not None and not isinstance(given, Details):
        written = json.dumps(given, default=str)
        if len(written) > limits.artifact_bytes:
            raise Refusal(f"The result is over {limits.artifact_bytes // 10**6} MB, too large to keep. Ask for less.")
        artifact = log.attach(json.loads(written, parse_constant=str))
    return ToolResult(
        call=call.id,
        status="ok",
        content=edit_notice(log, call) + content,
        sentence=shorten(well_formed(tool.describe(arguments, whole, given)), 400),
        artifact=artifact,
        seconds=seconds,
        shortened_from=shortened_from,
        found_addresses=tuple(map(well_formed, addresses)),
    )


def _failure(tool: Tool, error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"{tool.title} failed: it gave no result within {tool.timeout_seconds:g} seconds."
    if isinstance(error, Refusal):
        return f"{tool.title} failed: {error}"
    # An unexpected error's text can hold anything, a key included, so it goes to neither the model nor a page.
    logger.error("The tool %s raised", tool.name, exc_info=error)
    return f"{tool.title} failed with an unexpected error ({type(error).__name__})."
