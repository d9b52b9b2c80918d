"""Checking a model's values against the text that they should come from."""

import re
from bisect import bisect_left
from datetime import date
from decimal import Decimal
from typing import Literal

import pydantic
from pydantic import BaseModel

from toolglass.extraction.habits import is_code
from toolglass.extraction.readings import date_readings, likely_days, likely_sizes, sign_of
from toolglass.extraction.source import Place, SourceText
from toolglass.fields.dates import dates_in, in_words
from toolglass.fields.field import Cell, Field, Value
from toolglass.fields.numbers import WrittenNumber
from toolglass.fields.values import is_empty, rows_of, written
from toolglass.text import shorten

MAX_PLACES = 10
PERCENT = re.compile(r" ?%")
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
    places: list[Place] = pydantic.Field(default_factory=list)
    flags: list[str] = pydantic.Field(default_factory=list)
    row_flags: list[RowFlag] = pydantic.Field(default_factory=list)
    options: list[str] = pydantic.Field(default_factory=list)
    """Other values that a person might pick."""

    @property
    def all_flags(self) -> list[str]:
        return [*map(str, self.row_flags), *self.flags]

    @property
    def has_doubtful_order(self) -> bool:
        """Whether it is a date that was kept as written, and its options are the day first and the month first."""
        if len(self.options) != 2 or self.value in (None, *self.options):
            return False
        first, second = (option.split("-") for option in self.options)
        return first == [second[0], *reversed(second[1:])]


def examine(field: Field, value: Value, source: SourceText | None, *, is_deduction: bool = False) -> Finding:
    """Look for a value in the text and flag any problem.

    With no source, the value comes from the model's own knowledge. A deduction, such as a discount, means the same
    with or without a minus.
    """
    finding = _examine(field, value, source, is_deduction)
    if not field.is_plural:
        del finding.places[MAX_PLACES:]
    return finding


def _examine(field: Field, value: Value, source: SourceText | None, is_deduction: bool = False) -> Finding:
    if is_empty(value):
        return Finding(value=[] if field.is_plural else None)
    if field.type == "table":
        return _examine_table(field, rows_of(value), source)
    if source is None or not field.is_copied:
        finding = _judged(field, value)
    elif isinstance(value, list):
        finding = _examine_list([_examine_words(str(item), source) for item in value])
    elif field.is_number:
        finding = _examine_number(field, str(value), source, is_deduction)
    else:
        finding = (_examine_date if field.type == "date" else _examine_words)(str(value), source)
    if source and source.has_pictures and finding.standing == "not_found":
        finding = _read_from_picture(field, value, finding)
    if problem := field.broken_rule(finding.value):
        finding.flags.append(problem)
    return finding


def _judged(field: Field, value: Value) -> Finding:
    if field.type != "date":
        return Finding(value=value, standing="judged")
    return _examine_date(str(value), SourceText(str(value))).model_copy(update={"standing": "judged", "places": []})


def _read_from_picture(field: Field, value: Value, in_text: Finding) -> Finding:
    """Keep a value that the recognised text lacks, since recognition misses and misreads things."""
    finding = _judged(field, value)
    finding.standing, finding.places = "not_found", in_text.places
    finding.flags.append("Not in the recognised text: the model may have read it from the picture. Check it there.")
    return finding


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


def _examine_number(field: Field, value: str, source: SourceText, is_deduction: bool) -> Finding:
    """Find the model's number. It is kept as the model read it, and flagged if the text may mean another."""
    size, is_negative = Decimal(value).copy_abs(), value.startswith("-")
    if not (matches := source.numbers_of(size)):
        return _not_found(value)

    def is_rate(number: WrittenNumber) -> bool:
        return field.type == "money" and bool(size and PERCENT.match(source.text, number.end))

    def has_same_sign(number: WrittenNumber) -> bool:
        return is_deduction or not size or sign_of(number, source) in (is_negative, None)

    matches = [each for each in matches if not is_rate(each)] or matches
    matches = [each for each in matches if likely_sizes(field, each, source) == [size]] or matches
    matches = [each for each in matches if has_same_sign(each)] or matches
    number = matches[0]
    kept = _digits(field, next(each for each in number.readings.values() if each == size), is_negative)
    has_minus = is_negative if has_same_sign(number) else not is_negative
    ours = [_digits(field, each, has_minus) for each in likely_sizes(field, number, source)]
    finding = Finding(value=kept, standing="found", places=[(each.start, each.end) for each in matches])
    spelling = source.text[number.start : number.end]
    if ours != [kept]:
        theirs, others = written(field, kept), " or ".join(written(field, each) for each in ours if each != kept)
        verb = "could also mean" if kept in ours else "seems to mean"
        finding.flags.append(f"The model read “{spelling}” as {theirs}, but the text {verb} {others}.")
        finding.options = list(dict.fromkeys([*ours, kept]))
    elif is_rate(number):
        finding.flags.append(f"In the text, “{spelling}” is a percentage and not an amount.")
    return finding


def _digits(field: Field, size: Decimal, is_negative: bool) -> str:
    digits = str(int(size)) if field.type == "whole_number" else f"{size:f}"
    return f"-{digits}" if is_negative and size else digits


def _examine_date(value: str, source: SourceText) -> Finding:
    """Find the model's date, which it may have copied as written or already read in one way."""
    meant = {day for each in dates_in(value) for day in date_readings(each, value).values()}
    matches = [each for each in source.dates if meant & set(date_readings(each, source.text).values())]
    if not matches:
        finding = _examine_words(value, source)
        if finding.value is not None:
            finding.flags.append("Kept as written: it isn't a complete date.")
        return finding
    matches = [each for each in matches if not is_code(source.text, each.start)] or matches
    copied = [each for each in matches if source.text[each.start : each.end] in value]
    agreeing = [each for each in matches if set(likely_days(each, source)) <= meant]
    first = (copied or agreeing or matches)[0]
    days, spelling = likely_days(first, source), source.text[first.start : first.end]
    places = [(each.start, each.end) for each in matches if likely_days(each, source) == days]
    finding = Finding(value=days[0].isoformat(), standing="found", places=places)
    if len(days) > 1:
        by_model = f" The model read it as {in_words(min(meant))}." if len(meant) == 1 else ""
        finding.value, finding.options = spelling, list(map(date.isoformat, days))
        finding.flags.append(f"Kept as written: it could be {' or '.join(map(in_words, days))}.{by_model}")
    elif days[0] not in meant:
        theirs = min(meant)
        finding.value, finding.options = theirs.isoformat(), [days[0].isoformat(), theirs.isoformat()]
        finding.flags.append(
            f"The model read “{spelling}” as {in_words(theirs)}, but the text seems to mean {in_words(days[0])}."
        )
    elif is_code(source.text, first.start):
        finding.flags.append(f"In the text, “{spelling}” seems to be a code or a phone number, and not a date.")
    return finding


def _examine_table(field: Field, rows: list[dict[str, Cell]], source: SourceText | None) -> Finding:
    table = Finding(standing="found" if field.is_copied and source else "judged")
    kept: list[dict[str, Cell]] = []
    # The same cell, such as a quantity of 1, is in many rows, and is looked for once.
    examined: dict[tuple[str, Cell], Finding] = {}
    taken: dict[Place, None] = {}
    for number, row in enumerate(rows, 1):
        for column in field.fields:
            if (column.name, row[column.name]) not in examined:
                examined[column.name, row[column.name]] = _examine(column, row[column.name], source)
        cells = {column: examined[column.name, row[column.name]] for column in field.fields}
        kept.append(
            {column.name: None if isinstance(cell.value, list) else cell.value for column, cell in cells.items()}
        )
        for column, cell in cells.items():
            missing = ["It is required."] if column.required and cell.standing == "empty" else []
            table.row_flags += [RowFlag(row=number, column=column.label, text=flag) for flag in cell.flags + missing]
            table.standing = "not_found" if cell.standing == "not_found" else table.standing
        if source and not _place_row(taken, [cell.places for cell in cells.values() if cell.places]):
            repeated = f"repeats what the text has only once: {shorten(written(field, kept[-1:]), 80)}."
            table.row_flags.append(RowFlag(row=number, text=repeated))
    table.value, table.places = kept, list(taken)
    return table


def _place_row(taken: dict[Place, None], cells: list[list[Place]]) -> bool:
    """Add the places of a row's cells to `taken`, and return False if the row only repeats an earlier one.

    A quantity of 1 is all over an invoice, so each cell takes the free place nearest to the row's rarest value.
    """
    for places in cells:
        # Rows are placed from the top, so dropping used places there keeps a long table quick.
        while len(places) > 1 and places[0] in taken:
            del places[0]
    free = [places for places in cells if places[0] not in taken]
    anchor = min(free, key=len)[0] if free else (0, 0)
    for places in free:
        middle = bisect_left(places, anchor)
        near = places[max(middle - MAX_PLACES, 0) : middle + MAX_PLACES]
        taken[min(near, key=lambda place: (place in taken, abs(place[0] - anchor[0])))] = None
    return not cells or len(free) * 2 > len(cells)
