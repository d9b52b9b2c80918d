"""The line in which the built-in model writes its calls: `Tools: get_weather(city="Oslo"); get_datetime()`.

It takes a third of the tokens of JSON between tags. A grammar holds the model to it, so it can name only real tools.
What it writes is still validated like any other model's calls.
"""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from toolglass.models.builtin.signatures import Schema, inputs_of
from toolglass.models.reply import DraftCall

LINE_OPENING = "Tools:"
NO_CALLS = f"{LINE_OPENING} none"
MAX_CALLS = 8
MARKER = re.compile(r"<(?=\||/?(?:tool_call|tool_response|think)>)")
CALL_START = re.compile(r"(?:; none(?=;))*;? ([^\s(]+)\(")
INPUT_START = re.compile(r"(?:, )?([^=()]+)=")
JSON_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*")\s*:\s*')
# A call, or a result copied in the examples' form, would otherwise be shown as the answer.
LIKE_A_CALL = r"(Tools|Tool ?:|Result:)(.|\n)*|(.|\n)*(<tool_call>|<tool_response>|\nTools:)(.|\n)*"
WORDS = rf"WORDS: /[^<{{\s](.|\n)*/ & ~/({LIKE_A_CALL})/"
# One line, spaced as the model likes it: left free, it can indent for ever.
LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}


def calls_grammar(
    functions: Sequence[Schema],
    by_name_only: Collection[str],
    *,
    due: Sequence[str] = (),
    otherwise: str = "",
    parts: int = 1,
) -> str:
    """Build an llguidance grammar for a line of calls, which begins with those that are `due`.

    `otherwise` is what may be written in its place: "none", "words" or nothing. A question of several `parts` gets a
    call or "none" for each.
    """
    rule_of = {function["name"]: f"call{number}" for number, function in enumerate(functions)}
    more = f"{{0,{MAX_CALLS - 1}}}"
    first = ' "; " '.join(f'{rule_of[name]} ("; " {rule_of[name]}){more}' for name in due) or "call"
    first += ' "; " (call | "none")' * (parts - 1)
    # Other calls may follow. Forbidden to begin one, the model makes up more calls to the tool that it has.
    start = rf'"{LINE_OPENING} " {first} ("; " call){more} "\n"?'
    other = {"none": rf' | "{NO_CALLS}" "\n"?', "words": " | WORDS", "": ""}[otherwise]
    rules = [f"start: {start}{other}", WORDS, "call: " + " | ".join(rule_of.values())]
    for function in functions:
        name, rule = function["name"], rule_of[function["name"]]
        rules += [f"{rule}: {json.dumps(f'{name}()')}"] if name in by_name_only else _call_rules(rule, function)
    return "\n".join(["%llguidance {}", *rules])


def answer_grammar(*, after_no_calls: bool) -> str:
    opening = json.dumps(f"{NO_CALLS}\n") if after_no_calls else ""
    return f"%llguidance {{}}\nstart: {opening} WORDS\n{WORDS}"


def _call_rules(rule: str, function: Schema) -> list[str]:
    required, optional = inputs_of(function)
    shared = {key: function["parameters"][key] for key in ("$defs", "definitions") if key in function["parameters"]}
    rules, rule_of = [], {}
    for number, (name, schema) in enumerate((required | optional).items()):
        rule_of[name] = f"{rule}_{number}"
        rules.append(f"{rule_of[name]}: {json.dumps(f'{name}=')} {rule_of[name]}_value")
        rules.append(f"{rule_of[name]}_value: %json {json.dumps({**shared, **schema, 'x-guidance': LAYOUT})}")
    inputs = ' ", " '.join(rule_of[name] for name in required)
    if optional:
        any_one = f"({' | '.join(rule_of[name] for name in optional)})"
        others = f'(", " {any_one}){{0,{len(optional)}}}'
        inputs = f"{inputs} {others}" if required else f"({any_one} {others})?"
    return [f'{rule}: {json.dumps(function["name"] + "(")} {inputs} ")"', *rules]


def read_calls(line: str) -> list[DraftCall]:
    """Parse a line that follows the grammar. Each call counts once, and one that was cut off is kept as it is."""
    written, place = [], len(LINE_OPENING)
    while start := CALL_START.match(line, place):
        inputs, place = _read_values(line, start.end(), INPUT_START)
        is_whole = line.startswith(")", place)
        written.append((start[1], as_json(inputs) if is_whole else as_json(inputs)[:-1] + line[place:]))
        place = place + 1 if is_whole else len(line)
    return [DraftCall(name=name, arguments=arguments) for name, arguments in dict.fromkeys(written)]


def written_call(name: str, arguments: str) -> str:
    """Write a call, whose arguments are a JSON object, as the model would have."""
    return f"{name}({', '.join(f'{key}={value}' for key, value in values_in(arguments).items())})"


def values_in(arguments: str) -> dict[str, str]:
    """Return the values of a JSON object by their keys, each still as JSON."""
    return {json.loads(key): value for key, value in _read_values(arguments, 0, JSON_KEY)[0].items()}


def as_json(values: dict[str, str]) -> str:
    return "{" + ", ".join(f"{json.dumps(key, ensure_ascii=False)}: {value}" for key, value in values.items()) + "}"


def _read_values(text: str, place: int, key: re.Pattern[str]) -> tuple[dict[str, str], int]:
    """Read keys and JSON values for as long as they come. The values stay text, so that no digit is lost."""
    values: dict[str, str] = {}
    with suppress(ValueError, RecursionError):
        while found := key.match(text, place):
            place = json.JSONDecoder().raw_decode(text, found.end())[1]
            values.setdefault(found[1], text[found.end() : place])
    return values, place


def as_text(text: str) -> str:
    """Escape markers such as <|im_end|>, which llama.cpp would otherwise read as real ones."""
    return MARKER.sub("<\N{ZERO WIDTH SPACE}", text)
