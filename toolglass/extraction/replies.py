"""Parsing and validating a model's reply to a form."""

import csv
import json
import re
from decimal import Decimal
from typing import Any

from langchain_core.utils.json import parse_json_markdown

from toolglass.conversation.steps import ModelCall
from toolglass.exact_json import exact_json, parse_object
from toolglass.extraction.form import Form
from toolglass.extraction.instructions import parser_for
from toolglass.extraction.readings import likely_sizes
from toolglass.extraction.source import SourceText
from toolglass.fields.field import Field, Value, label_of, object_schema
from toolglass.fields.numbers import CURRENCY_SIGNS, MAX_DIGITS, WrittenNumber, numbers_in
from toolglass.text import well_formed
from toolglass.tools.arguments import schema_problems

CUT_OFF = "it was cut off at the model's length limit"


def raw_reply(call: ModelCall) -> str:
    return call.calls[0].arguments if call.calls else call.text


def parse_reply(form: Form, call: ModelCall, source: SourceText) -> dict[str, Any]:
    """Parse the reply into an object that fits the form, or raise a ValueError that says why it doesn't."""
    if call.finish_reason == "length":
        raise ValueError(CUT_OFF)
    if call.finish_reason == "content_filter":
        raise ValueError("it was stopped by the provider's content filter")
    raw = raw_reply(call).strip()
    if form.style == "fields":
        given = _tidied(form.fields, _json_in(raw), source)
        if problems := schema_problems(given, object_schema(form.fields)):
            raise ValueError(problems)
        return given
    if form.style == "json":
        # JsonOutputParser completes broken JSON and rounds long numbers, so its function is given a strict reader.
        return {"answer": exact_json(_json_in(raw, is_any_value=True), indent=2)}
    try:
        return {"answer": _tidy(form.fields[0], parser_for(form.style).parse(raw), source)}
    except csv.Error:
        raise ValueError("it is not a comma-separated list") from None


def as_stored(field: Field, value: Any) -> Value:
    if field.type == "table":
        return [{column.name: as_stored(column, row[column.name]) for column in field.fields} for row in value or []]  # type: ignore[return-value]
    if value is not None and field.is_number:
        return str(int(value)) if field.type == "whole_number" else f"{Decimal(value):f}"
    return value  # type: ignore[no-any-return]


def _json_in(raw: str, is_any_value: bool = False) -> Any:
    def strictly(text: str) -> Any:
        try:
            return parse_object(f'{{"value": {text}}}')["value"] if is_any_value else parse_object(text)
        except json.JSONDecodeError:
            raise
        except ValueError as error:
            raise json.JSONDecodeError(str(error), text, 0) from None

    try:
        return strictly(raw) if raw.startswith(("{", "[")) else parse_json_markdown(raw, parser=strictly)
    except json.JSONDecodeError:
        raise ValueError("it is not valid JSON") from None


def _tidied(fields: tuple[Field, ...], given: dict[str, Any], source: SourceText) -> dict[str, Any]:
    """Match a reply's keys to the fields, allowing for letter case, missing nulls and extra keys."""
    by_label = {label_of(key).casefold(): value for key, value in given.items() if key}
    if by_label and not any(field.label.casefold() in by_label for field in fields):
        return given
    present = [field for field in fields if field.may_be_null or field.label.casefold() in by_label]
    return {field.name: _tidy(field, by_label.get(field.label.casefold()), source) for field in present}


def _tidy(field: Field, value: Any, source: SourceText) -> Any:
    if isinstance(value, list) and field.is_plural:
        items = (
            _tidied(field.fields, item, source) if isinstance(item, dict) else _tidy(field, item, source)
            for item in value
        )
        return [
            item
            for item in items
            if (any(each is not None for each in item.values()) if isinstance(item, dict) else item is not None)
        ]
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        if abs(Decimal(value).adjusted()) > MAX_DIGITS:
            raise ValueError(f"“{field.name}” has too many digits")
        if field.type == "whole_number" and value == int(value):
            return int(value)
        return str(value) if field.type in ("text", "list") else value
    if not isinstance(value, str):
        return value
    text = well_formed(value).strip()
    if chosen := [each for each in field.choices if text and label_of(each).casefold() == label_of(text).casefold()]:
        return chosen[0]
    if text.casefold() in ("", "null", "n/a"):
        return None
    if (
        field.is_number
        and (found := re.fullmatch(rf"(-?)[{CURRENCY_SIGNS}]? ?([\d.,]+)", text))
        and len(numbers := numbers_in(found[2])) == 1
    ):
        return _tidy(field, Decimal(f"{found[1]}{_size_meant(field, numbers[0], source)}"), source)
    return text


def _size_meant(field: Field, copied: WrittenNumber, source: SourceText) -> Decimal:
    """Read a number that the model sent as text, such as “12.500”, in the way that the document means it."""
    sizes = list(copied.readings.values())
    in_text = (number for size in sizes if len(sizes) > 1 for number in source.numbers_of(size))
    meant = (size for number in in_text for size in likely_sizes(field, number, source) if size in sizes)
    return next(meant, sizes[0])
