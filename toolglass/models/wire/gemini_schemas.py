"""Tool definitions in the part of JSON Schema that Gemini accepts.

Gemini refuses a whole request over one keyword that its Schema type lacks, such as `additionalProperties` or `const`.
Calls are still validated against the full schema.
"""

from contextlib import suppress
from typing import Any

from langchain_core.utils.json_schema import dereference_refs

COPIED_KEYWORDS = {
    *("type", "description", "default", "nullable", "pattern", "minimum", "maximum"),
    *("minLength", "maxLength", "minItems", "maxItems"),
}


def tool_for_gemini(tool: dict[str, Any]) -> dict[str, Any]:
    function = dict(tool["function"])
    schema = function.pop("parameters", {})
    with suppress(KeyError, ValueError):
        schema = dereference_refs(schema)
    # Gemini refuses an object without properties, so a tool without inputs has no schema.
    if (parameters := _simplified(schema)).get("properties"):
        function["parameters"] = parameters
    return tool | {"function": function}


def _simplified(schema: Any) -> dict[str, Any]:
    if not isinstance(schema, dict):
        return {}
    if len(schema.get("allOf", ())) == 1:
        schema = _simplified(schema["allOf"][0]) | schema
    if isinstance(types := schema.get("type"), list):
        alternatives = [{"type": each} if each == "null" else schema | {"type": each} for each in types]
        return _one_of(alternatives)
    simple = {keyword: value for keyword, value in schema.items() if keyword in COPIED_KEYWORDS and value is not None}
    if alternatives := schema.get("anyOf", schema.get("oneOf")):
        simple = _one_of(alternatives) | simple
    choices = [schema["const"]] if "const" in schema else [each for each in schema.get("enum", ()) if each is not None]
    if choices and all(isinstance(each, str) for each in choices):
        simple |= {"type": "string", "enum": choices}
    elif choices:
        # Gemini's `enum` holds only strings.
        simple["description"] = f"{simple.get('description', '')} One of: {', '.join(map(str, choices))}.".lstrip()
    if properties := schema.get("properties"):
        simple["properties"] = {name: _simplified(rule) for name, rule in properties.items()}
        simple["required"] = [name for name in schema.get("required", ()) if name in properties]
    if simple.get("type") == "array":
        # An optional list has its items from one of its alternatives.
        simple["items"] = _simplified(schema.get("items")) or simple.get("items") or {"type": "string"}
    return simple


def _one_of(alternatives: list[Any]) -> dict[str, Any]:
    """Join alternatives. Gemini has `nullable` in the place of a type for null."""
    simplified = [_simplified(each) for each in alternatives]
    others = [each for each in simplified if each.get("type") != "null"]
    joined = others[0] if len(others) == 1 else {"anyOf": others or [{"type": "string"}]}
    return joined | {"nullable": True} if len(others) < len(simplified) else joined
