"""Changing one call of a past turn, to run on from there in a fork."""

from typing import Literal

from toolglass.agent.agents import Agent
from toolglass.conversation.steps import Call, Step, ToolResult, WhatIf
from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed
from toolglass.tools.arguments import check_arguments

Change = Literal["inputs", "result", "failure"]


def changed_steps(agent: Agent, call: Call, arguments: str, change: Change, text: str) -> list[Step]:
    """Return the steps that record a change to a call.

    `arguments` are those that the call ran with. `text` is the new inputs, result or error.
    """
    tool, text, limit = agent.tool(call.name), well_formed(text).strip(), agent.limits.result_characters
    if change == "inputs":
        if tool is None:
            raise Refusal("That tool has been changed or deleted, so only its result can be edited.")
        try:
            check_arguments(tool, text)
        except Refusal as refusal:
            raise Refusal(f"These inputs wouldn't run: {str(refusal).removesuffix('.')}.") from None
        return [WhatIf(call=call.id, change=change, arguments=text)]
    if not 0 < len(text) <= limit:
        raise Refusal(f"Write what the model should be told, in up to {limit:,} characters.")
    sentence = f"{tool.title if tool else 'The tool'}: {shorten(text, 140)}"
    result = ToolResult(call=call.id, status="ok" if change == "result" else "failed", content=text, sentence=sentence)
    return [WhatIf(call=call.id, change=change, arguments=None if arguments == call.arguments else arguments), result]
