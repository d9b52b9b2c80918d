"""The flags of a value that a person has corrected."""

from collections.abc import Iterator

from toolglass.extraction.evidence import Finding, RowFlag
from toolglass.fields.field import Cell, Field, Value
from toolglass.fields.values import is_empty, rows_of

Row = dict[str, Cell]


def corrected_flags(field: Field, value: Value, original: Finding) -> list[str]:
    if field.type == "table" and not is_empty(value):
        # With no rows, the table's own flags were about their absence.
        of_the_table = original.flags if rows_of(original.value) else []
        return [*of_the_table, *map(str, _row_flags(field, rows_of(value), original))]
    problem = "It is required." if field.required and is_empty(value) else field.broken_rule(value)
    return [problem] if problem else []


def _row_flags(field: Field, rows: list[Row], original: Finding) -> Iterator[RowFlag]:
    """Flag a typed cell by its column's rules. A cell that was left alone keeps the flags that it had."""
    before = dict(enumerate(rows_of(original.value), 1))
    former = _former_numbers(rows, before)
    for number, row in enumerate(rows, 1):
        was = former.get(number, 0)
        old = before.get(was, {})
        kept = [flag.model_copy(update={"row": number}) for flag in original.row_flags if flag.row == was]
        if row == old:
            yield from kept
            continue
        for column in field.fields:
            cell = row[column.name]
            if old and cell == old[column.name]:
                yield from (flag for flag in kept if flag.column == column.label)
            else:
                for text in corrected_flags(column, cell, Finding()):
                    yield RowFlag(row=number, column=column.label, text=text)


def _former_numbers(rows: list[Row], before: dict[int, Row]) -> dict[int, int]:
    """Match each row to its number before rows were added or deleted, by all its cells or else by most."""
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
            was = max(shared, key=shared.__getitem__)
            if shared[was]:
                former[number] = was
                del free[was]
    return former
