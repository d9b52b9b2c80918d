"""Reading tool calls that a model wrote as text, as happens when its server doesn't parse them.

Such a call is then validated and approved like any other. An answer that only shows or discusses a call is left alone.
"""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, takewhile
from typing import Any

from langchain_core.messages import HumanMessage

from toolglass.exact_json import exact_json, parse_arguments
from toolglass.models.model import Prompt
from toolglass.models.reply import DraftCall, Reply

MAX_CANDIDATES = 200
NAME_KEYS = ("name", "tool", "tool_name", "function", "function_name", "action", "recipient_name")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input", "tool_input", "action_input")
WRAPPER_KEYS = ("function", "function_call", "tool_call", "tool_calls", "tool_uses")
OTHER_KEYS = ("type", "id", "index", "thought")

# Each alternative is a place where a call could stand. Inline code matches too, so that a marker in it is skipped.
CANDIDATE = re.compile(
    r"```(?:[\w-]*[ \t]*\n)?(?P<fenced>.*?)(?:```|\Z)"
    r"|<(?P<tag>tool_call|function_call|tools?)>(?P<tagged>.*?)(?:</(?P=tag)>|(?=<(?P=tag)>)|\Z)"
    r"|(?:\[TOOL_CALLS\]|<\|python_tag\|>)(?P<marked>.*?)(?=\[TOOL_CALLS\]|\Z)"
    r"|(?P<function><function=.*?(?:</function>|\Z))"
    r"|\A\s*`(?P<quoted>[^`\n]+)`\s*\Z|`[^`\n]*`"
    r"|(?:^[ \t]*|(?<=[:.;] ))(?:(?P<json>(?=\{|\[\s*\{))|(?P<python>\[?[\w.-]{1,80}\((?:[^\n]|\n(?=[ \t)]))*))",
    re.DOTALL | re.MULTILINE,
)
NAME_THEN_JSON = re.compile(r"(?:<function=)?([\w.-]+)>?\s*(?:\[ARGS\])?\s*(\{.*\})\s*(?:</function>)?", re.DOTALL)
XML_PARAMETER = re.compile(
    r"\s{0,40}<[^<>]{0,20}(?:parameter=|parameter name=\"|arg_key>)([\w-]+)(?:</arg_key>\s*<arg_value>|[^<>]{0,40}>)"
    r"(.*?)</[^<>]{0,20}(?:parameter|arg_value)>",
    re.DOTALL,
)
# Each family of models has a markup of its own. What they share is an opening, then the tool's name, then its inputs.
OPENING = (
    r"<[^<>\s]{0,20}(?:(?:tool|function).?(?:call|use)|invoke|start_action)|\[TOOL_[A-Z]+\]|\bfunctools(?=\[)"
    r"|(?:<\|\w+\|>\w* ?){0,4}\bto=(?=functions\.)|^Action(?=: ?\S+\s+Action Input:)"
)
CODE = r"```.*?(?:```|\Z)|`[^`\n]*`"
BEFORE_JSON = re.compile(r"(?:<(?!/)[^<>]{0,40}>|[^<{}]){0,40}(?=\{)")
CLOSINGS = re.compile(r"""(?:<[^<>]{0,40}end\W?>|<\|call\|>|</[^<>]{0,40}>|<\|END_\w+\|>|\[[/\w]+\]|[\s}\]`"'>])*""")
SENTENCE = re.compile(r"\w \w+ \w")
MAX_MARKUP_CHARACTERS = 200
BROKEN_JSON = re.compile(r'\[?\s*\{\s*"name":\s*"([\w.-]+)",\s*"(?:arguments|parameters)":\s*(.*)', re.DOTALL)
INTENDS = re.compile(r"\b(i['’]ll|i will|let me|let['’]s|i need to|i['’]m going to|i am going to|calling)\b", re.I)
SHOWS = re.compile(
    r"\b(examples?|e\.g|for instance|would|looks? like|like this|such as|syntax|format|you (can|could)"
    r"|i (called|used|ran|sent|made)|was (called|sent|made)|this is how|here['’]s how|here is how)\b",
    re.IGNORECASE,
)
ASKS_TO_SEE = re.compile(
    r"\b(show|example|write|print)\b[^.?!]{0,60}\b(call|syntax|payload)\b|\b(call|json)\b[^.?!]{0,60}\b(look|would)"
    r"|\b(don['’]t|do not|without) (actually )?(run|call|execut)",
    re.IGNORECASE,
)

Tools = dict[str, dict[str, Any]]
"""Each tool's inputs and their schemas, by the tool's name."""


@dataclass(frozen=True)
class Written:
    start: int
    end: int
    calls: list[DraftCall]
    is_marked: bool
    """It has the markers that a model uses only to make a call."""


def take_written_calls(prompt: Prompt, reply: Reply) -> str:
    """Move calls from a reply's text to its `calls`. Return the text as it was, or nothing if it had none."""
    text = reply.text
    tools = {each["function"]["name"]: each["function"]["parameters"].get("properties", {}) for each in prompt.tools}
    if reply.calls or not any(name in text for name in tools):
        return ""
    question = next((each.text for each in reversed(prompt.messages) if isinstance(each, HumanMessage)), "")
    for find in (_find, _find_in_other_markup):
        found = list(find(text, tools))
        starts, ends = [0, *(each.end for each in found)], [*(each.start for each in found), len(text)]
        prose = [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]
        if found and _is_meant(found, prose, question) and not (any(prose) and _only_repeats(found, prompt)):
            # Whatever follows a call was written without its result.
            reply.text, reply.calls = prose[0], [call for each in found for call in each.calls]
            return text
    return ""


def _is_meant(found: list[Written], prose: list[str], question: str) -> bool:
    """Say whether the model meant to make these calls, and not to show them."""
    is_marked = any(each.is_marked for each in found)
    if is_marked and not any(prose):
        return True
    # Attached documents come before the visitor's own words.
    if ASKS_TO_SEE.search(question[-500:]) or SHOWS.search(" ".join(prose)):
        return False
    return not prose[0] or bool(INTENDS.search(prose[0])) or (is_marked and not prose[-1])


def _only_repeats(found: list[Written], prompt: Prompt) -> bool:
    """Say whether this turn has already made all these calls, so that the text is an account of them."""
    turn = takewhile(lambda message: not isinstance(message, HumanMessage), reversed(prompt.messages))
    functions = (call["function"] for message in turn for call in message.additional_kwargs.get("tool_calls", ()))
    try:
        made = [(each["name"], parse_arguments(each["arguments"])) for each in functions]
        return all((call.name, parse_arguments(call.arguments)) in made for each in found for call in each.calls)
    except ValueError:
        return False


def _find(text: str, tools: Tools) -> Iterator[Written]:
    done = 0
    for found in islice(CANDIDATE.finditer(text), MAX_CANDIDATES):
        if found.start() < done or found.lastgroup is None:
            continue
        kind, body, done = found.lastgroup, found[found.lastgroup], found.end()
        if kind == "json":
            try:
                done = json.JSONDecoder().raw_decode(text, found.end())[1]
            except (ValueError, RecursionError):
                if BROKEN_JSON.match(text, done):
                    done = len(text)
                elif text.startswith(("{'", "[{'"), done):
                    done += len(text[done:].partition("\n")[0])
            body = text[found.end() : done]
        if calls := _calls_in(body.strip(), tools):
            yield Written(found.start(), done, calls, is_marked=kind in ("tagged", "marked", "function"))


def _find_in_other_markup(text: str, tools: Tools) -> Iterator[Written]:
    """Find calls by the tool's name in any markup. One whose inputs can't be read is still a call, and is invalid."""
    names = "|".join(map(re.escape, tools))
    opening = rf"{CODE}|(?P<opening>{OPENING}|\A\s*<(?=(?:{names})>\s*[<{{])|\A(?=\s*(?:{names})\s*\{{))"
    naming = re.compile(rf"""(?:\A\s*|[<>"'=:.\]]\s?)({names})(?![\w-]| [a-z]+ [a-z])""")
    marks = re.finditer(opening, text, re.DOTALL | re.MULTILINE | re.IGNORECASE)
    if not (mark := next((each for each in marks if each.lastgroup), None)):
        return
    calls: list[DraftCall] = []
    end = mark.start()
    while len(calls) < MAX_CANDIDATES and (named := naming.search(text, end, end + MAX_MARKUP_CHARACTERS)):
        before = text[end : named.start(1)]
        if SENTENCE.search(before) or (calls and not before.startswith(("<", ",", ";", "{", "Action:"))):
            break
        call, end = _read_inputs(named[1], text, named.end(), tools[named[1]])
        calls.append(call)
        end = _after_closings(text, end)
    if calls:
        yield Written(mark.start(), end, calls, is_marked=bool(mark[0]))


def _read_inputs(name: str, text: str, start: int, inputs: dict[str, Any]) -> tuple[DraftCall, int]:
    """Read the inputs that follow a tool's name, as tags or as JSON. Return the call and where they end."""
    end = first = start + len('">') if text.startswith('">', start) else start
    while parameter := XML_PARAMETER.match(text, end):
        end = parameter.end()
    if text[end:].lstrip().startswith("</"):
        return _from_xml(name, text[first:end], inputs), end
    if end == first and (gap := BEFORE_JSON.match(text, start)):
        with suppress(ValueError, RecursionError):
            end = json.JSONDecoder().raw_decode(text, gap.end())[1]
            return DraftCall(name=name, arguments=text[gap.end() : end]), end
    return DraftCall(name=name, arguments=text[start:].strip() or name), len(text)


def _after_closings(text: str, start: int) -> int:
    closings = CLOSINGS.match(text, start)
    return closings.end() if closings else start


def _calls_in(body: str, tools: Tools) -> list[DraftCall]:
    body = body.removeprefix("<tool_call>").removesuffix("</tool_call>").strip()
    try:
        calls = _from_json(json.loads(body, parse_float=Decimal))
    except (ValueError, ArithmeticError, RecursionError):
        if named := NAME_THEN_JSON.fullmatch(body):
            calls = [DraftCall(name=named[1], arguments=named[2])]
        elif named := re.match(r"<function=([\w.-]+)>", body):
            calls = [_from_xml(named[1], body, tools.get(named[1], {}))]
        elif broken := BROKEN_JSON.match(body):
            calls = _from_python(body, tools) or [DraftCall(name=broken[1], arguments=broken[2] or body)]
        else:
            calls = _from_python(body, tools)
    for call in calls:
        # Models put a namespace in front, such as `functions.` or `default_api.`.
        call.name = call.name.rpartition(".")[2]
    return calls if any(call.name in tools for call in calls) else []


def _from_json(value: Any) -> list[DraftCall]:
    if isinstance(value, list):
        return [call for each in value for call in _from_json(each)]
    # With any other key, it is data that happens to have a name, or a tool's description.
    if not isinstance(value, dict) or value.keys() - {*NAME_KEYS, *ARGUMENT_KEYS, *WRAPPER_KEYS, *OTHER_KEYS}:
        return []
    name = next((value[key] for key in NAME_KEYS if isinstance(value.get(key), str)), None)
    if name is None:
        return [call for key in WRAPPER_KEYS for call in _from_json(value.get(key))]
    given = [value[key] or {} for key in ARGUMENT_KEYS if key in value]
    return [DraftCall(name=name, arguments=each if isinstance(each, str) else exact_json(each)) for each in given[:1]]


def _from_xml(name: str, body: str, inputs: dict[str, Any]) -> DraftCall:
    """Read Qwen's form, in which only the tool's schema tells a number from a text."""
    arguments = {}
    for key, padded in XML_PARAMETER.findall(body):
        text, types = padded.strip(), _types_of(inputs.get(key, {}))
        is_text = types == {"string"} or (types == {"string", "null"} and text != "null" and not text.startswith('"'))
        try:
            arguments[key] = text if is_text else json.loads(text, parse_float=Decimal)
        except (ValueError, ArithmeticError, RecursionError):
            arguments[key] = text
    return DraftCall(name=name, arguments=exact_json(arguments))


def _types_of(rule: Any) -> set[str]:
    """Return the JSON types that a schema allows, with "any" for a part that names none."""
    if not isinstance(rule, dict):
        return {"any"}
    if "type" not in rule and "anyOf" in rule:
        return {name for each in rule["anyOf"] for name in _types_of(each)}
    types = rule.get("type", "any")
    return {types} if isinstance(types, str) else set(types)


def _from_python(body: str, tools: Tools) -> list[DraftCall]:
    """Read function-call syntax, or several JSON objects in a row. The text is only parsed, never run."""
    try:
        statements = ast.parse(body.removesuffix(".")).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    calls = []
    for statement in statements:
        if not isinstance(statement, ast.Expr):
            return []
        for node in statement.value.elts if isinstance(statement.value, ast.List) else [statement.value]:
            match node:
                # Gemini prints its calls.
                case ast.Call(func=ast.Name(id="print"), args=[ast.Call() as call]) | (ast.Call() as call):
                    calls.append(_python_call(call, body, tools))
                case ast.Dict():
                    try:
                        calls += _from_json(_literal(node, body))
                    except (ValueError, ArithmeticError):
                        return []
                case _:
                    return []
    return calls


def _python_call(call: ast.Call, source: str, tools: Tools) -> DraftCall:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    try:
        values = [_literal(each, source) for each in call.args]
        named = {each.arg: _literal(each.value, source) for each in call.keywords}
        if len(values) == 1 and isinstance(values[0], dict):
            return DraftCall(name=name, arguments=exact_json(values[0] | named))
        by_place = dict(zip(list(tools.get(name, ()))[: len(values)], values, strict=True))
        return DraftCall(name=name, arguments=exact_json(by_place | named))
    except (ValueError, ArithmeticError):
        # The model is then told that its inputs couldn't be read.
        return DraftCall(name=name, arguments=ast.get_source_segment(source, call) or source)


def _literal(node: ast.expr | None, source: str) -> Any:
    """Evaluate a literal, keeping all of a number's digits and allowing JSON's true, false and null."""
    match node:
        case ast.Constant(value=float()):
            return Decimal(ast.get_source_segment(source, node) or "")
        case ast.Constant(value=str() | int() | None as value):
            return value
        case ast.Name(id="true" | "false" | "null" as word):
            return json.loads(word)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float()) as operand):
            number = _literal(operand, source)
            return number.copy_negate() if isinstance(number, Decimal) else -number
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_literal(each, source) for each in items]
        case ast.Dict(keys=keys, values=values):
            return {str(_literal(key, source)): _literal(each, source) for key, each in zip(keys, values, strict=True)}
    raise ValueError("not a literal")
