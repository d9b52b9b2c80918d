"""The flags of a value that a person has corrected."""

from collections.abc import Iterator

from toolglass.extraction.evidence import Finding, split_row_flag
from toolglass.fields.field import Cell, Field, Value
from toolglass.fields.values import is_empty, rows_of

Row = dict[str, Cell]


def corrected_flags(field: Field, value: Value, original: Finding) -> list[str]:
    if field.type == "table" and not is_empty(value):
        return list(_table_flags(field, rows_of(value), original))
    problem = "It is required." if field.required and is_empty(value) else field.broken_rule(value)
    return [problem] if problem else []


def _table_flags(field: Field, rows: list[Row], original: Finding) -> Iterator[str]:
    """A typed cell is held to its column's rules. One that was left alone is as doubtful as it was."""
    before = dict(enumerate(rows_of(original.value), 1))
    flags: dict[int | None, list[str]] = {}
    for was, words in map(split_row_flag, original.flags):
        flags.setdefault(was, []).append(words)
    # With no rows, the flag was about their absence.
    yield from flags.get(None, []) if before else []
    former = _former_numbers(rows, before)
    for number, row in enumerate(rows, 1):
        old, kept = (before[former[number]], flags.get(former[number], [])) if number in former else ({}, [])
        if row == old:
            yield from (f"Row {number}{words}" for words in kept)
            continue
        for column in field.fields:
            start, cell = f", {column.label}: ", row[column.name]
            if old and cell == old[column.name]:
                yield from (f"Row {number}{words}" for words in kept if words.startswith(start))
            else:
                yield from (f"Row {number}{start}{flag}" for flag in corrected_flags(column, cell, Finding()))


def _former_numbers(rows: list[Row], before: dict[int, Row]) -> dict[int, int]:
    """Rows may have been added or deleted, so each is known by its cells: all of them, or failing that, most."""
    free, former = dict(before), {}
    for number, row in enumerate(rows, 1):
        if was := next((was for was, old in free.items() if old == row), None):
            former[number] = was
            del free[was]
    for number, row in enumerate(rows, 1):
        if number not in former and free:
            shared = {
                was: sum(cell is not None and cell == old[name] for name, cell in row.items())
                for was, old in free.items()
            }
            if shared[was := max(shared, key=shared.__getitem__)]:
                former[number] = was
                del free[was]
    return former
