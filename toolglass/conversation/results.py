"""Results for calls that didn't run or didn't finish."""

from toolglass.conversation.log import Writer
from toolglass.conversation.steps import ApprovalAsked, Call, Decision, Halt, ResultStatus, ToolResult
from toolglass.text import shorten, well_formed

EDITED = "The user changed the inputs to "


ASKED_INSTEAD = "A new question was asked instead."


MAY_HAVE_RUN = "Toolglass was interrupted during this call, so the tool may have run. It was not repeated."
CHECK_FIRST = "Check that before trying it again."


def end_last_turn(log: Writer) -> None:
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
            decline_call(log, call, decision)
        elif not log.turn.has_started(call):
            resolve_call(log, call, "stopped", "Not run: the turn ended before this call started.")
        elif was_stopped and (tool := log.agent_of(log.turn).tool(call.name)) and tool.changes:
            resolve_call(log, call, "unknown", f"Stopped while the tool was running, so it may have run. {CHECK_FIRST}")
        elif was_stopped:
            resolve_call(log, call, "stopped", "Stopped while the tool was running, so there is no result.")
        else:
            resolve_call(log, call, "unknown", MAY_HAVE_RUN)


def resolve_call(
    log: Writer, call: Call, status: ResultStatus, message: str, seconds: float | None = None, for_the_model: str = ""
) -> ToolResult:
    """Append a result that says why a call has no output. The model is told `message`, unless it has its own."""
    content = edit_notice(log, call) + well_formed(for_the_model or message)
    result = ToolResult(call=call.id, status=status, content=content, sentence=well_formed(message), seconds=seconds)
    log.append(result)
    return result


def decline_call(log: Writer, call: Call, decision: Decision) -> None:
    asked = log.turn.step_for(call, ApprovalAsked)
    why = f" The reason: {decision.reason}" if decision.reason else ""
    content = f"Not run: the user declined this call, so nothing was done. Don't ask for it again.{why}"
    sentence = shorten(f"Not done: {asked.sentence if asked else call.name}", 400)
    log.append(ToolResult(call=call.id, status="declined", content=content, sentence=sentence))


def edit_notice(log: Writer, call: Call) -> str:
    """Return a line that tells the model that a call's inputs were edited, or "" if they weren't.

    The model is sent its original call, and would otherwise take the result to be for those inputs.
    """
    arguments = log.turn.arguments_of(call)
    return "" if arguments == log.turn.as_asked(call).arguments else f"{EDITED}{arguments}\n"
