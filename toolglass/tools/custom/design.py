"""What every tool that a visitor makes has in common: a name, a description and, for most, inputs."""

import re
from datetime import date
from decimal import Decimal
from typing import Any, Self

import pydantic
from pydantic import BaseModel, ConfigDict, model_validator

from toolglass.exact_json import exact_json
from toolglass.fields.field import JSON_TYPES, MAX_FIELDS, Field
from toolglass.fields.values import read_typed
from toolglass.refusal import Refusal
from toolglass.text import short_hash
from toolglass.tools.function import Arguments
from toolglass.tools.names import key_of
from toolglass.tools.tool import Tool

CUSTOM_TOOLKIT = "Made by you"
PLACEHOLDER = re.compile(r"\{([^{}]{1,64})\}")


class Input(Field):
    default: str = pydantic.Field(default="", max_length=1000)
    """As a person typed it."""

    @model_validator(mode="after")
    def _default_fits(self) -> Self:
        try:
            problem = self.default and self.broken_rule(read_typed(self, self.default))
        except Refusal as refusal:
            problem = str(refusal)
        if problem:
            raise ValueError(f"the default of “{self.name}” doesn't fit. {problem.removesuffix('.')}")
        return self

    @property
    def default_value(self) -> Any:
        value = None if self.is_plural else read_typed(self, self.default)
        return Decimal(value) if self.is_number and isinstance(value, str) else value


class Design(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: str = pydantic.Field(min_length=1, max_length=64)
    description: str = pydantic.Field(min_length=1, max_length=1000)

    @property
    def function_name(self) -> str:
        return key_of(self.name)

    @property
    def version(self) -> str:
        return short_hash(self, 16)

    def problem(self) -> str | None:
        """Return why the design can't be saved, or None.

        Unlike a validator, this lets a tool that is already saved be opened and corrected.
        """
        return None

    def tool(self, custom_id: str) -> Tool:
        raise NotImplementedError


class DesignWithInputs(Design):
    inputs: tuple[Input, ...] = pydantic.Field(default=(), max_length=MAX_FIELDS)

    @model_validator(mode="after")
    def _inputs_differ(self) -> Self:
        if len({key_of(each.name) for each in self.inputs}) < len(self.inputs):
            raise ValueError("two inputs have the same name")
        return self

    def problem(self) -> str | None:
        if len({folded_key(each.name) for each in self.inputs}) < len(self.inputs):
            return "two inputs have the same name, apart from capital letters"
        return None

    def has_input(self, placeholder: str) -> bool:
        return any(folded_key(each.name) == folded_key(placeholder) for each in self.inputs)

    def schema_of_inputs(self) -> dict[str, Any]:
        return _object_schema(self.inputs)

    @property
    def defaults(self) -> Arguments:
        return {key_of(each.name): each.default_value for each in self.inputs if each.default}

    def completed(self, given: Arguments) -> Arguments:
        """Return the arguments with their defaults, checked against the rules that JSON Schema can't express."""
        whole = self.defaults | {key: value for key, value in given.items() if value is not None}
        _check(self.inputs, whole)
        return whole

    def check_placeholders(self, template: str, also: tuple[str, ...] = ()) -> None:
        for name in PLACEHOLDER.findall(template):
            if not (self.has_input(name) or folded_key(name) in also):
                raise ValueError(f"{{{name}}} isn't the name of an input")


def folded_key(name: str) -> str:
    """Return the key by which a placeholder is matched to an input."""
    return key_of(name).casefold()


def value_for(placeholder: str, given: Arguments) -> Any:
    return next((value for key, value in given.items() if key.casefold() == folded_key(placeholder)), None)


def as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ",".join(value)
    return "" if value is None else value if isinstance(value, str) else exact_json(value, keeps_letters=True)


def _object_schema(fields: tuple[Field, ...]) -> dict[str, Any]:
    required = [key_of(each.name) for each in fields if each.required and not getattr(each, "default", "")]
    properties = {key_of(each.name): _schema(each) for each in fields}
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _schema(field: Field) -> dict[str, Any]:
    limits = {
        "minimum": field.minimum,
        "maximum": field.maximum,
        "minLength": field.min_length,
        "maxLength": field.max_length,
    }
    schema: dict[str, Any] = {"type": JSON_TYPES.get(field.type, "string")}
    # A fraction is left to `_check`, which compares it exactly.
    schema |= {name: int(limit) for name, limit in limits.items() if limit is not None and limit == int(limit)}
    schema |= {"enum": list(field.choices)} if field.choices else {}
    if field.is_plural:
        schema = {"type": "array", "items": _object_schema(field.fields) if field.fields else schema}
    default = getattr(field, "default", "")
    words = [field.description or (field.name if key_of(field.name) != field.name else ""), *field.rules]
    if field.type == "date":
        words.append("as YYYY-MM-DD")
    if default:
        words.append(f"{default} if it is left out")
    description = "; ".join(filter(None, words))
    return schema | {"description": description} if description else schema


def _check(fields: tuple[Field, ...], given: Arguments) -> None:
    for field in fields:
        key = key_of(field.name)
        value = given.get(key)
        if value is None or isinstance(value, bool):
            continue
        for row in value if field.fields else []:
            _check(field.fields, row)
        if field.type == "date" and not _is_date(value):
            raise Refusal(f"“{key}” must be a date, as YYYY-MM-DD")
        if problem := field.broken_rule(value if isinstance(value, list) else str(value)):
            raise Refusal(f"“{key}” {problem.removeprefix('It ').removesuffix('.')}")


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
