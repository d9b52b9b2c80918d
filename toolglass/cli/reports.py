"""A turn's calls and warnings, as the commands print them."""

from typing import Any

from toolglass.cli.output import say
from toolglass.conversation.steps import Call
from toolglass.conversation.turns import Turn
from toolglass.exact_json import parse_arguments
from toolglass.review.check.result import Check


def call_reports(turn: Turn) -> list[dict[str, Any]]:
    return [_call_report(turn, call) for call in turn.calls]


def warning_reports(check: Check) -> list[dict[str, Any]]:
    return [mark.model_dump() for mark in check.marks]


def say_warnings(check: Check, err: bool = False) -> None:
    for line in check.lines:
        say(f"  ! {line}", err=err)


def _call_report(turn: Turn, call: Call) -> dict[str, Any]:
    arguments: Any
    try:
        arguments = parse_arguments(turn.arguments_of(call))
    except ValueError:
        arguments = call.arguments
    result = turn.result_of(call)
    status = result.status if result else "waiting" if call in turn.waiting_calls else "unknown"
    return {"name": call.name, "arguments": arguments, "result": result and result.content, "status": status}
