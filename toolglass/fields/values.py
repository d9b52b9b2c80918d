"""Parsing a field's value as a person typed it, and formatting it for display or export."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from toolglass.fields.dates import dates_in, in_words
from toolglass.fields.field import Cell, Field, Value, label_of
from toolglass.fields.numbers import numbers_in
from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed

MAX_TYPED_CHARACTERS = 20_000
YES_OR_NO = {"yes": True, "no": False, "true": True, "false": False}


def written(field: Field, value: Value) -> str:
    """Format a value for people to read."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        return "; ".join(item if isinstance(item, str) else _written_row(field, item) for item in value)
    if field.type == "money":
        # Shown with its third zero, 1.500 would look like fifteen hundred.
        decimals = max(len(value.partition(".")[2].rstrip("0")), 2)
        return f"{Decimal(value):,.{decimals}f}"
    return label_of(value) if field.choices else value


def typed(field: Field, value: Value) -> Any:
    """Convert a stored value to Decimals and dates, for a spreadsheet. An ambiguous date stays text."""
    if field.type == "table":
        return [{column.name: typed(column, row[column.name]) for column in field.fields} for row in rows_of(value)]
    if isinstance(value, str) and field.is_number:
        return Decimal(value)
    if isinstance(value, str) and field.type == "date":
        with suppress(ValueError):
            return day if (day := date.fromisoformat(value)).isoformat() == value else value
    return value


def rows_of(value: Value) -> list[dict[str, Cell]]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def is_empty(value: Value) -> bool:
    return value is None or value == []


def read_typed(field: Field, text: str) -> Cell:
    """Parse what a person typed for one cell, or raise a `Refusal` that says what it should look like."""
    if len(text) > MAX_TYPED_CHARACTERS:
        raise Refusal(f"That is over {MAX_TYPED_CHARACTERS:,} characters. Shorten it.")
    if not (text := well_formed(text).strip()):
        return None
    if field.is_number:
        return _read_number(field, text)
    if field.type == "date":
        return _read_date(text)
    if field.type == "yes_no" or field.choices:
        known: dict[str, Any] = {label_of(each).casefold(): each for each in field.choices} or YES_OR_NO
        if (name := label_of(text).casefold()) not in known:
            raise Refusal(f"“{shorten(text, 40)}” isn't one of: {shorten(', '.join(known), 200)}.")
        return known[name]  # type: ignore[no-any-return]
    return text


def _read_number(field: Field, text: str) -> str:
    from babel.numbers import is_currency

    # Letters are more likely a typo, such as O for 0, than a unit.
    bare = re.sub(r"(?<![^\W\d])[A-Z]{3}(?![^\W\d])", lambda code: "" if is_currency(code[0]) else code[0], text)
    numbers = [each for each in numbers_in(bare) if not re.search(r"\d", bare[: each.start] + bare[each.end :])]
    if not numbers or any(map(str.isalpha, bare)):
        raise Refusal(f"“{shorten(text, 40)}” isn't a number. Type one such as 1234.50.")
    number = max(numbers, key=lambda each: each.end - each.start)
    readings = [each for each in number.readings.values() if field.type != "whole_number" or each == int(each)]
    if not readings:
        raise Refusal(f"“{shorten(text, 40)}” isn't a whole number.")
    # The page writes numbers with a decimal point, so what is typed beside them is read the same way.
    with_point = number.readings.get(".")
    value = with_point if with_point is not None and with_point in readings else readings[0]
    if value != max(readings) and field.type != "number":
        raise Refusal(f"That could be read in two ways. Type {max(readings):f} or {value:f}0.")
    digits = str(int(value)) if field.type == "whole_number" else f"{value:f}"
    return digits if number.is_negative is False else f"-{digits}"


def _read_date(text: str) -> str:
    days = sorted({day for each in dates_in(text) for day in each.readings.values()})
    if not days:
        raise Refusal(f"“{shorten(text, 40)}” isn't a complete date. Type one such as 2026-03-18 or 18 March 2026.")
    if len(days) > 1:
        raise Refusal(f"That could be {in_words(days[0])} or {in_words(days[1])}. Type it with the month's name.")
    return days[0].isoformat()


def _written_row(field: Field, row: dict[str, Cell]) -> str:
    return ", ".join(filter(None, (written(column, row[column.name]) for column in field.fields)))
