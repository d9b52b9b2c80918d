"""Working out which cells name or date a record, and so what each record is about."""

import re

from toolglass.review.check.records import ID_WORDS, MAX_TITLE_WORDS, NAMING_WORDS, NO, YES, Cell, Record, Source, Table
from toolglass.review.check.values import Value, When
from toolglass.review.check.words import key_words, stems

MAX_NAME_CHARACTERS, MAX_NAME_WORDS = 70, 8
NAMING_FIELDS = ("name", "Name", "title", "Title")
YEAR_WORDS = frozenset(stems("year date period"))
NOTHING = ("", "none", "null", "n/a", "-")
SUMMARY = re.compile(r"(?:grand |sub-?)?total|sum|average|mean|overall|highest|lowest", re.IGNORECASE)
LETTER = re.compile(r"[^\W\d_]{2}")


def identify(source: Source) -> None:
    """Work out what each of a source's records is about. A parent's table comes before its children's."""
    for table in source.tables:
        key_fields = set() if table.is_prose else _key_fields(table)
        table.has_sections = _are_sections(table)
        dated = 0
        for record in table.records:
            if record.parent:
                record.keys |= record.parent.keys
            if not table.is_prose:
                _identify_record(record, key_fields)
            if not record.title and record.parent:
                record.title = record.parent.title
            dated += any(isinstance(key, When) for key in record.keys)
        is_nested_in_series = any(each.parent and each.parent.table.is_series for each in table.records[:1])
        table.is_series = is_nested_in_series or (not key_fields and dated == len(table.records) > 2)
        titles = [record.title for record in table.records[:50]]
        table.lacks_names = not table.is_series and not table.is_prose and len(set(titles)) < len(titles)


def _are_sections(table: Table) -> bool:
    """Say whether a table's records are parts of one thing, as they share no field but their title."""
    fields = [
        {cell.field for cell in record.cells[1:]}
        for record in table.records[:3]
        if record.cells[1:] and not record.cells[0].is_key
    ]
    return len(fields) > 1 and not set.intersection(*fields) and not table.is_prose


def _identify_record(record: Record, key_fields: set[str]) -> None:
    date, cells = "", record.cells
    if len(cells) > 1 and SUMMARY.fullmatch(cells[0].text):
        # A row that sums up the others isn't one of them.
        cells[0].is_key, record.is_summary = False, True
        for cell in cells[1:]:
            cell.field = f"{cells[0].text} {cell.field}".strip()
        return
    if record.table.has_sections and cells and cells[0].field in key_fields:
        cells = cells[1:]
    for cell in cells:
        value = cell.only_value or _day_with_weekday(cell)
        if value and value.kind == "number" and _is_year(cell, value):
            value.kind, value.when = "date", When(year=int(value.number))
        if value and value.kind in ("date", "time"):
            record.keys.update(filter(None, (value.when, value.other_when)))
            cell.is_key, date = False, date or cell.text
            continue
        cell.is_key = cell.is_key or cell.field in key_fields
        if cell.is_key or _is_name(cell):
            cell.name = stems(cell.text)[:MAX_TITLE_WORDS]
            record.keys.add(cell.name)
        if cell.is_key and (not record.title or cell.field in NAMING_FIELDS):
            record.title = f"{cell.field} {cell.text}".strip() if cell.text.isdigit() else cell.text
    record.title = record.title or date


def _day_with_weekday(cell: Cell) -> Value | None:
    """Return the one date in a cell such as “Friday 8 May”."""
    if len(cell.values) != 2 or len(cell.text) > 32:
        return None
    weekday, day = cell.values
    if weekday.when.weekday is None or weekday.when.day or not day.when.day or day.end - weekday.start < len(cell.text):
        return None
    day.when = day.when._replace(weekday=weekday.when.weekday)
    return day


def _is_year(cell: Cell, value: Value) -> bool:
    return 1000 < value.number < 2200 and len(cell.text) == 4 and not YEAR_WORDS.isdisjoint(key_words(cell.field)[-1:])


def _is_name(cell: Cell) -> bool:
    text, value = cell.text, cell.only_value
    if value:
        return value.kind in ("code", "address")
    if (
        len(text) > MAX_NAME_CHARACTERS
        or text.casefold() in (*YES, *NO, *NOTHING)
        or not (LETTER.search(text) or text.isupper())
    ):
        return False
    return (
        text.count(" ") < MAX_NAME_WORDS
        and ", " not in text
        and (not cell.values or text[0].isupper() or text.istitle() or (" " not in text and text[0].isalpha()))
    )


def _are_names(cells: list[Cell]) -> bool:
    """Say whether a column is of names. Among plain ones, a few may be long or have a comma, as titles do."""
    others = [cell for cell in cells if not _is_name(cell)]
    return 2 * len(others) < len(cells) and all(
        LETTER.search(cell.text) and not cell.only_value and cell.text.casefold() not in (*YES, *NO, *NOTHING)
        for cell in others
    )


def _key_fields(table: Table) -> set[str]:
    """Return the fields that name a table's records: names, ids, and a first column that is text."""
    columns: dict[str, list[Cell]] = {}
    for record in table.records[:50]:
        for cell in record.cells:
            columns.setdefault(cell.field, []).append(cell)
    if table.records and table.records[0].parent and table.records[0].parent.table.is_series:
        return set()
    fields = set()
    for place, (name, cells) in enumerate(columns.items()):
        words = key_words(name)
        last = "number" if re.search(r"(?:^|[_ ])no\.?$", name, re.IGNORECASE) else words[-1] if words else ""
        is_text = _are_names(cells)
        is_distinct = len({cell.text for cell in cells}) == len(cells)
        is_numbered = is_distinct and all(
            cell.values and cell.text.isdigit() and not _is_year(cell, cell.values[0]) for cell in cells
        )
        # Some of a column's codes may be all digits.
        is_text = is_text or (
            is_distinct and any(map(_is_name, cells)) and all(_is_name(cell) or cell.text.isdigit() for cell in cells)
        )
        is_first = place == 0 and len(columns) > 1
        is_named_for_table = is_first and last in key_words(f"{table.name} {table.source.about}")
        is_serial = is_numbered and is_first and len(cells) > 1 and len(cells[0].text) > 2 and _is_counting(cells)
        holds_names = is_text and name and (last in NAMING_WORDS | ID_WORDS or is_first)
        holds_ids = is_numbered and (last in ID_WORDS or is_named_for_table or is_serial)
        if holds_names or holds_ids:
            fields.add(name)
    return fields


def _is_counting(cells: list[Cell]) -> bool:
    """Say whether numbers lie as close together as serial numbers do."""
    numbers = [cell.values[0].number for cell in cells]
    return max(numbers) - min(numbers) < 5 * len(numbers)
