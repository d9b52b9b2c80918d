"""Checking a call's arguments before the tool runs. Nothing is converted or completed."""

from collections.abc import Iterable
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema import ValidationError as SchemaError
from pydantic import BaseModel, ValidationError
from referencing import Registry

from toolglass.exact_json import exact_json, parse_arguments
from toolglass.refusal import Refusal, TechnicalRefusal, place_of, problem_at
from toolglass.text import shorten, well_formed
from toolglass.tools.schema_rules import errors_in
from toolglass.tools.tool import Tool

MAX_PROBLEMS = 5
TYPE_NAMES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "empty (null)",
}
RULES = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "is too short: its least length is {}",
    "maxLength": "is too long: its greatest length is {}",
    "minItems": "has too few items: the least is {}",
    "maxItems": "has too many items: the most is {}",
    "items": "has too many items",
    "additionalItems": "has too many items",
    "uniqueItems": "has the same item twice",
    "const": "must be {}",
    "pattern": "must match the pattern {}",
}


def check_arguments(tool: Tool, raw: str) -> dict[str, Any]:
    """Parse and validate a call's arguments, or raise a `Refusal` that says what is wrong with them."""
    try:
        arguments = parse_arguments(raw)
    except ValueError as error:
        details = f"the inputs are not valid JSON ({error}): {shorten(raw, 200)}"
        raise TechnicalRefusal("the inputs that the model wrote couldn't be read", details) from None
    if problems := _problems(tool, arguments):
        raise Refusal(problems)
    # A tool's own validators can ask for more than its JSON Schema says.
    model = tool.runnable.tool_call_schema
    if isinstance(model, type) and issubclass(model, BaseModel):
        try:
            model.model_validate(arguments)
        except ValidationError as error:
            found = error.errors()[:MAX_PROBLEMS]
            raise TechnicalRefusal(
                "; ".join(problem_at(place_of(each), each) for each in found),
                "; ".join(f"{place_of(each)}: {each['msg']}" for each in found),
            ) from None
    if tool.check:
        tool.check(arguments)
    return arguments


def schema_problems(value: Any, schema: dict[str, Any]) -> str:
    """Describe how `value` breaks `schema`, for both a model and a person. Return "" if it doesn't."""
    # With an empty registry, a reference in a server's schema is never fetched.
    return _in_words(Draft202012Validator(schema, registry=Registry()).iter_errors(value))


def _problems(tool: Tool, arguments: dict[str, Any]) -> str:
    shown = tool.parameters
    if tool.own_schema is None:
        return schema_problems(arguments, shown)
    # A server would ignore a misspelt input, and run the call without it.
    takes_others = shown["additionalProperties"] is not False
    names = {"properties": dict.fromkeys(shown["properties"], True), "additionalProperties": takes_others}
    return _in_words(errors_in(arguments, tool.own_schema)) or schema_problems(arguments, names)


def _in_words(errors: Iterable[SchemaError]) -> str:
    return "; ".join(list(dict.fromkeys(map(_describe, errors)))[:MAX_PROBLEMS])


def _describe(error: SchemaError) -> str:
    name = ".".join(map(str, error.absolute_path))
    given = _written(error.instance, 60)
    schema: Any = error.schema
    instance: Any = error.instance
    match error.validator:
        case "required":
            return "it needs " + ", ".join(key for key in schema["required"] if key not in instance)
        case "additionalProperties":
            return "it has no input " + shorten(
                ", ".join(key for key in instance if key not in schema.get("properties", {})), 80
            )
        case "anyOf" | "oneOf" if error.context and isinstance(instance, dict):
            return ", or ".join(list(dict.fromkeys(map(_describe, error.context)))[:MAX_PROBLEMS])
        case "type" | "anyOf" | "enum" if wanted := expected(schema):
            return f"“{name}” must be {wanted}, not {given}"
        case "dependencies" | "dependentRequired":
            lists = ((key, rule) for key, rule in schema[error.validator].items() if isinstance(rule, list))
            wanted_by = ((key, other) for key, others in lists if key in instance for other in others)
            return ", and ".join(f"{key} also needs {other}" for key, other in wanted_by if other not in instance)
    return f"{f'“{name}”' if name else 'the inputs'} {_broken_rule(error)}"


def _broken_rule(error: SchemaError) -> str:
    rule, schema = str(error.validator), error.schema
    exclusive = f"exclusive{rule.capitalize()}"
    # In draft 4, `exclusiveMinimum` is a switch beside `minimum`.
    if isinstance(schema, dict) and schema.get(exclusive) is True:
        rule = exclusive
    if rule == "oneOf" and not error.context:
        return "must fit only one of the alternatives"
    wanted = error.validator_value
    written = shorten(wanted, 160) if isinstance(wanted, str) else _written(wanted, 160)
    return RULES[rule].format(written) if rule in RULES else f"can't be {_written(error.instance, 60)}"


def _written(value: Any, length: int) -> str:
    return shorten(well_formed(exact_json(value, keeps_letters=True)), length)


def expected(schema: Any) -> str:
    """Describe the kind of value that `schema` asks for."""
    if not isinstance(schema, dict):
        return ""
    if "enum" in schema:
        return "one of " + ", ".join(_written(each, 200) for each in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(filter(None, map(expected, schema["anyOf"])))
    types = schema.get("type", [])
    names = types if isinstance(types, list) else [types]
    return " or ".join(TYPE_NAMES.get(str(name), "anything") for name in names)
