"""Checking a model's values against the text that they should come from."""

import re
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from toolglass.extraction.source import Place, SourceText
from toolglass.fields.dates import dates_in, in_words
from toolglass.fields.field import Cell, Field, Value
from toolglass.fields.numbers import WrittenNumber
from toolglass.fields.values import is_empty, rows_of, written
from toolglass.text import shorten

MAX_PLACES = 10
TRIVIA = re.compile(r"[\s,|]+|^\W+|\W+$")

Standing = Literal["found", "not_found", "judged", "empty"]
STANDINGS: dict[Standing, str] = {
    "found": "Found in the text",
    "not_found": "Not found in the text",
    "judged": "The model's judgement",
    "empty": "No value",
}


class RowFlag(BaseModel):
    """A reason to look at one row of a table, or at one cell of it."""

    row: int
    """Counted from 1."""
    column: str | None = None
    """The column's label."""
    text: str

    def __str__(self) -> str:
        return f"Row {self.row}, {self.column}: {self.text}" if self.column else f"Row {self.row} {self.text}"


class Finding(BaseModel):
    """A field's value, where it is in the text, and any reason to look at it."""

    value: Value = None
    standing: Standing = "empty"
    places: list[Place] = []
    flags: list[str] = []
    row_flags: list[RowFlag] = []
    options: list[str] = []
    """Other values that a person might pick."""

    @property
    def all_flags(self) -> list[str]:
        return [*map(str, self.row_flags), *self.flags]


def examine(field: Field, value: Value, source: SourceText | None) -> Finding:
    """Look for a value in the text and flag any problem.

    With no source, the value comes from the model's own knowledge.
    """
    finding = _examine(field, value, source)
    if not field.is_plural:
        del finding.places[MAX_PLACES:]
    return finding


def _examine(field: Field, value: Value, source: SourceText | None) -> Finding:
    if is_empty(value):
        return Finding(value=[] if field.is_plural else None)
    if field.type == "table":
        return _examine_table(field, rows_of(value), source)
    if source is None or not field.is_copied:
        finding = _judged(field, value)
    elif isinstance(value, list):
        finding = _examine_list([_examine_words(str(item), source) for item in value])
    elif field.is_number:
        finding = _examine_number(field, str(value), source)
    else:
        finding = (_examine_date if field.type == "date" else _examine_words)(str(value), source)
    if problem := field.broken_rule(finding.value):
        finding.flags.append(problem)
    return finding


def _judged(field: Field, value: Value) -> Finding:
    if field.type != "date":
        return Finding(value=value, standing="judged")
    return _examine_date(str(value), SourceText(str(value))).model_copy(update={"standing": "judged", "places": []})


def _not_found(value: str) -> Finding:
    flag = f"Left empty: the model suggested “{shorten(value, 200)}”, which was not found in the text."
    return Finding(standing="not_found", flags=[flag], options=[value])


def _examine_words(value: str, source: SourceText) -> Finding:
    if not (places := source.places_of(value)):
        return _not_found(value)
    spellings = [source.text[start:end] for start, end in places]
    # The search overlooks punctuation, but a dot more or less changes an email address, so the text's own is kept.
    if all(TRIVIA.sub("", each.casefold()) != TRIVIA.sub("", value.casefold()) for each in spellings):
        value = spellings[0]
    return Finding(value=" ".join(value.split()), standing="found", places=places)


def _examine_list(items: list[Finding]) -> Finding:
    missing = [item.options[0] for item in items if item.value is None]
    return Finding(
        value=[item.value for item in items if isinstance(item.value, str)],
        standing="not_found" if missing else "found",
        places=[item.places[0] for item in items if item.places],
        flags=[f"Left out, as they were not found in the text: {shorten('; '.join(missing), 300)}."] if missing else [],
    )


def _examine_number(field: Field, value: str, source: SourceText) -> Finding:
    size, is_negative = Decimal(value).copy_abs(), value.startswith("-")
    matches = [number for number in source.numbers if size in number.readings.values()]
    if not matches:
        return _not_found(value)
    matches = [each for each in matches if _readings(field, each, source) == [size]] or matches
    signed = [each for each in matches if each.is_negative in (is_negative, None)]
    number, flags, options = (signed or matches)[0], [], []
    sign = "-" if number.is_negative or (is_negative and number.is_negative is None) else ""
    readings = _readings(field, number, source)
    digits = [f"{sign}{int(each) if field.type == 'whole_number' else format(each, 'f')}" for each in readings]
    kept = digits[readings.index(size) if size in readings else 0]
    spelling = source.text[number.start : number.end]
    if len(readings) > 1:
        flags, options = [f"“{spelling}” could be {' or '.join(digits)}."], digits
    elif is_negative and not sign and size:
        flags, options = [f"The model made this negative, but the text has “{spelling}”."], [f"-{kept}"]
    places = [(each.start, each.end) for each in signed or matches]
    return Finding(value=kept, standing="found", places=places, flags=flags, options=options)


def _readings(field: Field, number: WrittenNumber, source: SourceText) -> list[Decimal]:
    mark = source.habits.decimal_mark
    readings = [each for each in number.readings.values() if field.type != "whole_number" or each == int(each)]
    return [number.readings[mark]] if mark and number.readings.get(mark) in readings else readings


def _examine_date(value: str, source: SourceText) -> Finding:
    meant = {day for each in dates_in(value) for day in each.readings.values()}
    matches = [each for each in source.dates if meant & set(each.readings.values())]
    if not matches:
        finding = _examine_words(value, source)
        if finding.value is not None:
            finding.flags.append("Kept as written: it isn't a complete date.")
        return finding
    matches = [each for each in matches if source.text[each.start : each.end] in value] or matches
    readings = matches[0].readings
    days = set(readings.values())
    spelled_out = days & {each.readings[""] for each in source.dates if "" in each.readings}
    if source.habits.date_order in readings:
        days = {readings[str(source.habits.date_order)]}
    elif len(spelled_out) == 1:
        days = spelled_out
    places = [
        (each.start, each.end) for each in matches if each.readings == readings or days == {*each.readings.values()}
    ]
    if len(days) == 1:
        return Finding(value=days.pop().isoformat(), standing="found", places=places)
    return Finding(
        value=source.text[matches[0].start : matches[0].end],
        standing="found",
        places=places,
        flags=[f"Kept as written: it could be {' or '.join(map(in_words, readings.values()))}."],
        options=[day.isoformat() for day in readings.values()],
    )


def _examine_table(field: Field, rows: list[dict[str, Cell]], source: SourceText | None) -> Finding:
    table = Finding(standing="found" if field.is_copied and source else "judged")
    kept: list[dict[str, Cell]] = []
    for number, row in enumerate(rows, 1):
        cells = {column: _examine(column, row[column.name], source) for column in field.fields}
        kept.append(
            {column.name: None if isinstance(cell.value, list) else cell.value for column, cell in cells.items()}
        )
        for column, cell in cells.items():
            missing = ["It is required."] if column.required and cell.standing == "empty" else []
            table.row_flags += [RowFlag(row=number, column=column.label, text=flag) for flag in cell.flags + missing]
            table.standing = "not_found" if cell.standing == "not_found" else table.standing
        if source and not _place_row(table.places, [cell.places for cell in cells.values() if cell.places]):
            repeated = f"repeats what the text has only once: {shorten(written(field, kept[-1:]), 80)}."
            table.row_flags.append(RowFlag(row=number, text=repeated))
    table.value = kept
    return table


def _place_row(taken: list[Place], cells: list[list[Place]]) -> bool:
    """Add the places of a row's cells to `taken`, and return False if the row only repeats an earlier one.

    A quantity of 1 is all over an invoice, so each cell takes the free place nearest to the row's rarest value.
    """
    used = set(taken)
    free = [[place for place in places if place not in used] for places in cells]
    if not cells or not all(free):
        taken += [places[0] for places in free if places]
        return not cells or sum(map(bool, free)) * 2 > len(cells)
    anchor = min(free, key=len)[0][0]
    for places in free:
        taken.append(min(places, key=lambda place: (place in taken[-len(free) :], abs(place[0] - anchor))))
    return True
