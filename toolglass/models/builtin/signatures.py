"""Tools as the built-in model reads about them: a line for each, and one for each input that needs words."""

import json
import re
from typing import Any

from toolglass.text import shorten

Schema = dict[str, Any]
MAX_DEPTH = 4
# An API's description of one field inside an input can run to a page.
NOTE_CHARACTERS = 120
# Such a description, as in “The first number”, says no more than the input's name and the tool's purpose.
EVIDENT = re.compile(r"The(?: [a-z',]+){1,4}\.?")
SIMPLE = ("string", "number", "integer")


def purpose_of(function: Schema) -> str:
    return " ".join(function["description"].partition("\n\n")[0].split())


def inputs_of(function: Schema) -> tuple[dict[str, Schema], dict[str, Schema]]:
    """Return a tool's required inputs and its optional ones."""
    parameters = function["parameters"]
    rules = {name: rule if isinstance(rule, dict) else {} for name, rule in parameters.get("properties", {}).items()}
    required = {name: rule for name, rule in rules.items() if name in parameters.get("required", [])}
    return required, {name: rule for name, rule in rules.items() if name not in required}


def signature(function: Schema) -> str:
    """Describe a tool in full. Limits such as a text's length are left to the grammar, as every token costs time."""
    required, optional = inputs_of(function)
    names = [*required, *(f"{name}?" for name in optional)]
    lines = [f"{function['name']}({', '.join(names)}): {purpose_of(function)}"]
    for name, rule in (required | optional).items():
        is_evident = name in required and "enum" not in rule and EVIDENT.fullmatch(rule.get("description", ""))
        if not (is_evident and rule.get("type") in SIMPLE) and (words := _in_words(rule, function["parameters"])):
            lines.append(f"  {name}: {words}")
    return "\n".join(filter(None, [*lines, function["description"].partition("\n\n")[2]]))


def _in_words(rule: Schema, whole: Schema) -> str:
    kind = _kind(rule, whole, 0)
    default = "" if rule.get("default") in (None, "") else f"Default: {_json(rule['default'])}"
    described = " ".join(rule.get("description", "").split())
    is_evident = kind == "text" or (kind == "number" and described)
    parts = ("" if is_evident else kind, described, default)
    return ". ".join(part.removesuffix(".") for part in parts if part)


def _kind(rule: Any, whole: Schema, depth: int) -> str:
    if not isinstance(rule, dict) or depth > MAX_DEPTH:
        return "any"
    if "$ref" in rule:
        return _kind(whole.get("$defs", {}).get(rule["$ref"].rpartition("/")[2]), whole, depth + 1)
    if values := rule.get("enum") or ([rule["const"]] if "const" in rule else None):
        return " | ".join(_json(value) for value in values if value is not None)
    if options := rule.get("anyOf") or rule.get("oneOf"):
        return " | ".join(_kind(each, whole, depth) for each in options if each != {"type": "null"})
    if "items" in rule:
        return f"[{_kind(rule['items'], whole, depth + 1)}, …]"
    if fields := rule.get("properties"):
        listed = (f"{_json(name)}: {_kind(each, whole, depth + 1)}{_note(each)}" for name, each in fields.items())
        return f"{{{', '.join(listed)}}}"
    kinds = rule.get("type", "any")
    words = {"string": rule.get("format", "text"), "boolean": "true | false"}
    return " | ".join(
        words.get(each, each) for each in ([kinds] if isinstance(kinds, str) else kinds) if each != "null"
    )


def _note(rule: Any) -> str:
    described = " ".join(rule.get("description", "").split()) if isinstance(rule, dict) else ""
    return f" ({shorten(described, NOTE_CHARACTERS)})" if described else ""


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
