"""Tools for a model whose server knows nothing of them: they are described, called and answered in plain text.

The tags are the ones that SmolLM3, Qwen and Hermes models were trained on. A grammar holds the model to them while
it writes, so it can name only real tools. What it writes is still validated like any other model's calls.
"""

import json
import re
from copy import deepcopy
from dataclasses import replace
from itertools import groupby
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from toolglass.models.model import Prompt
from toolglass.models.reply import DraftCall
from toolglass.text import shorten

CALL_OPENING = "<tool_call>"
CALL_START = re.compile(r'<tool_call>\n\{"name": "([^"]*)(?:", "arguments": )?')
CALL_END = "}\n</tool_call>"
MARKER = re.compile(r"<(?=\||/?(?:tool_call|tool_response|think)>)")

TOOLS_SECTION = """{instructions}

### Tools

You may call one or more of these functions.
<tools>
{tools}
</tools>

Write each call as a JSON object within <tool_call></tool_call> tags:
<tool_call>
{{"name": <function-name>, "arguments": <args-json-object>}}
</tool_call>

If the user asks for several things, make one call for each. If no function is needed, just answer in words."""
MAX_CALLS_OF_A_TOOL = 5


def simplified(prompt: Prompt) -> Prompt:
    """Remove the tools' advanced inputs.

    The other inputs of such a tool become required, as the model can't go back to one that it has skipped.
    """
    tools = deepcopy(prompt.tools)
    for function in (tool["function"] for tool in tools):
        for name in prompt.advanced_inputs.get(function["name"], ()):
            del function["parameters"]["properties"][name]
            function["parameters"]["required"] = list(function["parameters"]["properties"])
    return replace(prompt, tools=tools)


def with_tools(instructions: str, tools: list[dict[str, Any]]) -> str:
    if not tools:
        return instructions
    lines = (json.dumps(_brief(tool["function"]), ensure_ascii=False) for tool in tools)
    return TOOLS_SECTION.format(instructions=instructions, tools=as_text("\n".join(lines)))


def as_plain_messages(messages: list[BaseMessage], tools: list[dict[str, Any]]) -> list[BaseMessage]:
    plain: list[BaseMessage] = []
    question, rounds = "", 0
    for are_results, group in groupby(messages, lambda message: isinstance(message, ToolMessage)):
        if are_results:
            lines = [f"<tool_response>\n{as_text(message.text)}\n</tool_response>" for message in group]
            # After several rounds the model would otherwise answer from the last one alone.
            rounds += 1
            if rounds > 1:
                lines.append(f"Use all the results to answer every part of: {shorten(question, 300)}")
            # Every chat template has a user role, and few have one for tools.
            plain.append(HumanMessage("\n".join(lines), name="tool"))
            continue
        for message in group:
            plain.append(_as_plain_message(message, tools))
            if isinstance(message, HumanMessage):
                question, rounds = plain[-1].text, 0
    return plain


def grammar(tools: list[dict[str, Any]], chosen: list[str] | None) -> str:
    """Build an llguidance grammar that allows calls to the `chosen` tools, words if that list is empty, and either if
    it is None.
    """
    rule_of = {tool["function"]["name"]: f"call{number}" for number, tool in enumerate(tools)}
    more = f"{{0,{MAX_CALLS_OF_A_TOOL - 1}}}"
    if chosen is None:
        start = rf'WORDS | call ("\n" call){more} sign_off?'
    elif chosen:
        start = r' "\n" '.join(rf'{rule_of[name]} ("\n" {rule_of[name]}){more}' for name in chosen) + " sign_off?"
    else:
        start = "WORDS"
    # After its calls the model may want to go on, in words or with a tool that isn't due. It may begin, and the
    # reply ends there. Forbidden to begin, it makes up more calls to the tool that it has.
    not_due = [rf'"\n" {rule}_opening' for name, rule in rule_of.items() if chosen and name not in chosen]
    rules = [
        "%llguidance {}",
        f"start: {start}",
        # Without its tags a call would be shown as the answer, so words can't begin as JSON does.
        r"WORDS: /[^<{\s](.|\n)*/ & ~/(.|\n)*<tool_call>(.|\n)*/",
        "sign_off: " + " | ".join([r'"\n"+ /[^<\n]{1,12}/?', *not_due]),
        "call: " + " | ".join(rule_of.values()),
    ]
    for tool, (name, rule) in zip(tools, rule_of.items(), strict=True):
        rules.append(f"{rule}: {rule}_opening {rule}_inputs {json.dumps(CALL_END)}")
        rules.append(f"{rule}_opening: {json.dumps(_opening(name))}")
        rules.append(f"{rule}_inputs: {_json_rule(tool['function']['parameters'])}")
    return "\n".join(rules)


def read_calls(text: str, *, was_cut_off: bool) -> list[DraftCall]:
    """Parse the calls in a reply that follows the grammar, each once. One that was cut off is kept as it is."""
    # JSON strings hold no raw line break, so this marker can't come from inside the arguments.
    *whole, rest = text.split(CALL_END)
    starts = map(CALL_START.search, [*whole, rest] if was_cut_off else whole)
    written = dict.fromkeys((start[1], start.string[start.end() :]) for start in starts if start)
    return [DraftCall(name=name, arguments=arguments) for name, arguments in written]


def _json_rule(schema: dict[str, Any]) -> str:
    # One line, spaced as the model likes it: left free, it can indent for ever.
    layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}
    return "%json " + json.dumps({"additionalProperties": False, **schema, "x-guidance": layout})


def _opening(name: str) -> str:
    return f'{CALL_OPENING}\n{{"name": "{name}", "arguments": '


def _as_plain_message(message: BaseMessage, tools: list[dict[str, Any]]) -> BaseMessage:
    if isinstance(message, SystemMessage):
        return SystemMessage(with_tools(as_text(message.text), tools))
    if isinstance(message, AIMessage):
        functions = (call["function"] for call in message.additional_kwargs.get("tool_calls", []))
        calls = [_opening(function["name"]) + as_text(function["arguments"]) + CALL_END for function in functions]
        return AIMessage("\n".join(filter(None, [as_text(message.text), *calls])))
    return HumanMessage(as_text(message.text))


def as_text(text: str) -> str:
    """Escape markers such as <|im_end|>, which llama.cpp would otherwise read as real ones."""
    return MARKER.sub("<\N{ZERO WIDTH SPACE}", text)


def _brief(function: dict[str, Any]) -> dict[str, Any]:
    """Shorten a tool's schema by dropping what the grammar already enforces, as every token costs time."""
    parameters = {key: value for key, value in function["parameters"].items() if key != "additionalProperties"}
    properties = {name: _without_null(rule) for name, rule in parameters.get("properties", {}).items()}
    return {**function, "parameters": {**parameters, "properties": properties}}


def _without_null(rule: dict[str, Any]) -> dict[str, Any]:
    match rule:
        case {"anyOf": [only, {"type": "null"}], "default": None, **rest}:
            return {**only, **rest}
    return rule
