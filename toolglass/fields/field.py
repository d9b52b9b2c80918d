"""A field: one value to take from a text, with its type and its rules."""

import re
from collections import Counter
from decimal import Decimal
from typing import Any, Literal, Self

import pydantic
from pydantic import BaseModel, ConfigDict, field_validator, model_validator

FieldType = Literal["text", "whole_number", "number", "money", "date", "yes_no", "choice", "list", "table"]
Shape = Literal["email", "web_address"]
Cell = str | bool | None
Value = Cell | list[str] | list[dict[str, Cell]]
"""A stored value. A number is its digits and a date is 2026-03-18, so that neither can be rounded or shifted."""

MAX_FIELDS = 50
MAX_CHOICES = 200
NUMERIC = ("whole_number", "number", "money")
TYPE_NAMES: dict[FieldType, str] = {
    "text": "Text",
    "whole_number": "Whole number",
    "number": "Number",
    "money": "Money",
    "date": "Date",
    "yes_no": "Yes or no",
    "choice": "One of a list",
    "list": "List of texts",
    "table": "Table",
}
JSON_TYPES = {"whole_number": "integer", "number": "number", "money": "number", "yes_no": "boolean"}
SHAPES: dict[Shape, tuple[str, re.Pattern[str]]] = {
    "email": ("an email address", re.compile(r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+")),
    "web_address": (
        "a web address",
        re.compile(r"(https?://)?[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}(:\d+)?([/?#]\S*)?", re.I),
    ),
}


class Field(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: str = pydantic.Field(min_length=1, max_length=64)
    description: str = pydantic.Field(default="", max_length=1000)
    type: FieldType = "text"
    choices: tuple[str, ...] = pydantic.Field(default=(), max_length=MAX_CHOICES)
    fields: tuple["Field", ...] = pydantic.Field(default=(), max_length=MAX_FIELDS)
    """A table's columns."""
    required: bool = False
    judged: bool = False
    """The model's own words or opinion, such as a summary. Any other value must be in the text."""
    minimum: Decimal | None = pydantic.Field(default=None, max_digits=30)
    maximum: Decimal | None = pydantic.Field(default=None, max_digits=30)
    min_length: int | None = pydantic.Field(default=None, ge=0, le=1_000_000)
    max_length: int | None = pydantic.Field(default=None, ge=1, le=1_000_000)
    shape: Shape | None = None

    @field_validator("type", "shape", mode="before")
    @classmethod
    def _in_any_case(cls, name: object) -> object:
        return name.strip().lower() if isinstance(name, str) else name

    @model_validator(mode="after")
    def _parts_fit_the_type(self) -> Self:
        has_text_rules = (self.min_length, self.max_length, self.shape) != (None, None, None)
        problems = {
            "needs a name of ordinary characters": not self.name.isprintable(),
            "needs at least one choice": self.type == "choice" and not self.choices,
            "has choices, but isn't of the type “choice”": self.type != "choice" and self.choices,
            "has a choice that is empty, or over 200 characters": any(
                not 0 < len(each) <= 200 for each in self.choices
            ),
            "has the same choice twice": repeated(self.choices),
            "needs at least one column": self.type == "table" and not self.fields,
            "has columns, but isn't a table": self.type != "table" and self.fields,
            "can't hold a list or a table in a column": any(each.is_plural for each in self.fields),
            "has two columns of the same name": repeated(tuple(each.name for each in self.fields)),
            "isn't a number, so it takes no minimum or maximum": not self.is_number
            and (self.minimum, self.maximum) != (None, None),
            "isn't text, so it takes no length or shape": has_text_rules and self.type not in ("text", "list"),
            "has a minimum above its maximum": _is_above(self.minimum, self.maximum)
            or _is_above(self.min_length, self.max_length),
        }
        if problem := next((problem for problem, applies in problems.items() if applies), None):
            raise ValueError(f"the field “{self.name}” {problem}")
        return self

    @property
    def label(self) -> str:
        return label_of(self.name)

    @property
    def is_number(self) -> bool:
        return self.type in NUMERIC

    @property
    def is_plural(self) -> bool:
        return self.type in ("list", "table")

    @property
    def is_copied(self) -> bool:
        """Whether its value must appear in the text, rather than being the model's judgement."""
        if self.type == "table":
            return any(column.is_copied for column in self.fields)
        return not self.judged and self.type not in ("choice", "yes_no")

    @property
    def rules(self) -> list[str]:
        limits = {"at least {}": self.minimum, "at most {}": self.maximum}
        lengths = {"at least {} characters": self.min_length, "at most {} characters": self.max_length}
        rules = [words.format(limit) for words, limit in (limits | lengths).items() if limit is not None]
        return [SHAPES[self.shape][0], *rules] if self.shape else rules

    def broken_rule(self, value: Value) -> str | None:
        """Return a message if the value breaks one of the field's rules."""
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, str):
                continue
            size, least, most = (
                (Decimal(item), self.minimum, self.maximum)
                if self.is_number
                else (len(item), self.min_length, self.max_length)
            )
            if (
                _is_above(least, size)
                or _is_above(size, most)
                or (self.shape and not SHAPES[self.shape][1].fullmatch(item))
            ):
                return f"It should be {' and '.join(self.rules)}."
        return None

    def json_schema(self) -> dict[str, Any]:
        """Return the field's JSON Schema.

        Rules are left out: a model that is forced to meet them changes what the text says.
        """
        schema: dict[str, Any] = {"type": JSON_TYPES.get(self.type, "string")}
        if self.choices:
            schema["enum"] = list(self.choices)
        if self.is_plural:
            schema = {"type": "array", "items": object_schema(self.fields) if self.fields else schema}
        return {"anyOf": [schema, {"type": "null"}]} if self.may_be_null else schema

    @property
    def may_be_null(self) -> bool:
        """Whether the model may reply with null.

        Even a required value may be missing from the text, and must then be flagged, not invented.
        """
        return self.is_copied or not self.required


def object_schema(fields: tuple[Field, ...]) -> dict[str, Any]:
    # OpenAI's strict mode wants an optional field to be required and nullable.
    properties = {field.name: field.json_schema() for field in fields}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def label_of(name: str) -> str:
    return capitalised(name.replace("_", " ").strip() or name)


def capitalised(words: str) -> str:
    """Begin with a capital, unless the first word has capitals of its own, as “iPhone” does."""
    rest_of_word = words.partition(" ")[0][1:]
    return words if any(map(str.isupper, rest_of_word)) else words[:1].upper() + words[1:]


def repeated(names: tuple[str, ...]) -> str | None:
    """Return the first name that occurs twice, ignoring case and underscores."""
    counts = Counter(label_of(name).casefold() for name in names if name)
    return next((name for name, count in counts.items() if count > 1), None)


def _is_above(first: Decimal | int | None, second: Decimal | int | None) -> bool:
    return first is not None and second is not None and first > second
