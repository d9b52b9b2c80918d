"""A form: the fields to take from a text, and the checks across them."""

from typing import Any, Literal, Self

import pydantic
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from toolglass.exact_json import exact_json, json_problem, parse_object
from toolglass.fields.field import MAX_FIELDS, Field, label_of, repeated
from toolglass.refusal import Refusal, first_problem

MAX_FORM_BYTES = 1_000_000

Style = Literal["fields", "text", "list", "json"]


class Sum(BaseModel):
    """A table's column should come to `total`, with or without the amounts that are added and taken off."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    table: str
    column: str
    total: str
    factors: tuple[str, str] | None = None
    """Two columns that, multiplied, should give `column` in each row."""
    added: tuple[str, ...] = pydantic.Field(default=(), max_length=4)
    taken_off: tuple[str, ...] = pydantic.Field(default=(), max_length=4)

    def fitted_to(self, fields: tuple[Field, ...]) -> Self | None:
        """Return the check without the parts that these fields lack, or None if it can't be made at all."""
        numbers = {field.name for field in fields if field.is_number}
        columns = {(field.name, column.name) for field in fields for column in field.fields if column.is_number}
        if self.total not in numbers or (self.table, self.column) not in columns:
            return None
        kept = {part: tuple(name for name in getattr(self, part) if name in numbers) for part in ("added", "taken_off")}
        has_factors = all((self.table, name) in columns for name in self.factors or ())
        return self.model_copy(update={**kept, "factors": self.factors if has_factors else None})


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    version: Literal[1] = 1
    name: str = pydantic.Field(min_length=1, max_length=64)
    description: str = pydantic.Field(default="", max_length=1000)
    fields: tuple[Field, ...] = pydantic.Field(min_length=1, max_length=MAX_FIELDS)
    sum: Sum | None = None
    duplicates: tuple[tuple[str, ...], ...] = pydantic.Field(default=(), max_length=10)
    """Two records are duplicates if they agree in all the fields of any one of these groups."""
    style: Style = "fields"
    """In any other style, the description is the request, and the one field holds the answer."""
    knows_by_name: bool = False
    """Given only a name, the model may answer from its own knowledge."""
    examples: dict[str, str] = pydantic.Field(default_factory=dict, max_length=10)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        names = tuple(field.name for field in self.fields)
        if name := repeated(names):
            raise ValueError(f"two fields are named “{name}”")
        if not self.name.isprintable():
            raise ValueError("its name needs ordinary characters")
        if self.sum and self.sum.fitted_to(self.fields) != self.sum:
            raise ValueError("its sum names a field that is missing, or isn't a number")
        if not all(group and set(group) <= set(names) for group in self.duplicates):
            raise ValueError("its check for duplicates names a field that is missing")
        if self.style != "fields" and self.fields != (answer_field(self.style),):
            raise ValueError("only the style “fields” takes fields of its own")
        return self

    @classmethod
    def checked(cls, parts: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(parts)
        except ValidationError as error:
            raise Refusal(f"This is not a valid form: {first_problem(error)}.") from None

    @classmethod
    def from_json(cls, text: str | None) -> Self:
        if text is None or len(text) > MAX_FORM_BYTES:
            raise Refusal("This is not a form. A form is a JSON file of up to 1 MB, as Toolglass exports it.")
        try:
            return cls.checked(parse_object(text))
        except ValueError as error:
            raise Refusal(f"This is not a valid form: {json_problem(error)}.") from None

    @property
    def title(self) -> str:
        return label_of(self.name)

    def to_json(self) -> str:
        return exact_json({"version": self.version} | self.model_dump(exclude_defaults=True), indent=2)

    def definition(self) -> dict[str, Any]:
        """Return the form as an extraction stores it, so that later edits don't change old results."""
        return {"version": self.version} | self.model_dump(mode="json", exclude={"examples"}, exclude_defaults=True)

    def with_checks_of(self, earlier: "Form") -> Self:
        """Return the form with the earlier form's checks, where their fields still exist."""
        names = {field.name for field in self.fields}
        duplicates = tuple(group for group in earlier.duplicates if set(group) <= names)
        return self.model_copy(
            update={"sum": earlier.sum and earlier.sum.fitted_to(self.fields), "duplicates": duplicates}
        )

    def field(self, name: str) -> Field:
        return next(field for field in self.fields if field.name == name)


def answer_field(style: Style) -> Field:
    return Field(name="answer", type="list" if style == "list" else "text", judged=True)
