"""Finding the separate tables on a sheet, side by side or one below another."""

from itertools import groupby, islice, pairwise

from toolglass.documents.cells import is_blank, is_error
from toolglass.documents.sheet import SAMPLED_ROWS, Sheet, cell_kind
from toolglass.sheets.total_words import IS_TOTAL

MAX_TABLES = 12
MAX_TITLE_LINES = 3

Rows = dict[int, list[str]]


def tables_on(sheet: Sheet) -> list[Sheet]:
    """Return each table as a sheet of its own. Tables with the same column names stay together."""
    parts = [
        part
        for below in _stacked(sheet, sheet.rows)
        for beside in _side_by_side(below)
        for part in _stacked(sheet, beside)
    ]
    return [_with_rows(sheet, rows) for rows in parts] if 1 < len(parts) <= MAX_TABLES else [sheet]


def _with_rows(sheet: Sheet, rows: Rows) -> Sheet:
    return sheet.model_copy(update={"rows": rows})


def _side_by_side(rows: Rows) -> list[Rows]:
    """Split at each empty column that has a table with its own labels to its right. Any other is only spacing."""
    sample = [cells for cells in islice(rows.values(), SAMPLED_ROWS) if _count(cells) > 1]
    used = {place for cells in sample for place, cell in enumerate(cells) if cell}
    runs = groupby(range(max(used, default=0) + 1), used.__contains__)
    blocks = [list(places) for is_used, places in runs if is_used]
    starts = [0]
    for left, right in pairwise(blocks):
        ours, theirs = ([cells[block[0] : block[-1] + 1] for cells in sample] for block in (left, right))
        filled = [cells for cells in theirs if _count(cells) > 1]
        has_labels = sum(cell_kind(cells[0]) != "number" for cells in filled) * 2 > len(filled) + 1
        has_numbers = all(any("number" in map(cell_kind, cells) for cells in side) for side in (ours, theirs))
        is_aligned = list(map(any, ours)) == list(map(any, theirs))
        repeats_names = bool(filled) and any(set(filled[0]) & set(cells) - {""} for cells in ours[:MAX_TITLE_LINES])
        if len(left) > 1 and has_labels and has_numbers and (repeats_names or not is_aligned):
            starts.append(right[0])
    if len(starts) == 1:
        return [rows]
    spans = zip(starts, [*starts[1:], None], strict=True)
    return [{number: cells[a:b] for number, cells in rows.items() if any(cells[a:b])} for a, b in spans]


def _stacked(sheet: Sheet, rows: Rows) -> list[Rows]:
    """Split above each new row of column names that an empty row, a title or its own cells set apart."""
    numbers, starts, names = list(rows), [0], None
    for at in range(2, len(numbers) - 1):
        cells = rows[numbers[at]]
        is_set_apart = numbers[at] > numbers[at - 1] + 1 or _count(rows[numbers[at - 1]]) == 1
        below = rows[numbers[at + 1]]
        if not _names_columns(cells, below):
            continue
        if not (is_set_apart or _starts_a_table(rows[numbers[at - 1]], cells, below)):
            continue
        start = at
        while start > max(at - MAX_TITLE_LINES, 1) and _count(rows[numbers[start - 1]]) == 1:
            start -= 1
            if numbers[start] > numbers[start - 1] + 1:
                break
        above = _with_rows(sheet, {number: rows[number] for number in numbers[starts[-1] : start][:SAMPLED_ROWS]})
        names = names or _column_names(above)
        if names and _folded(cells) != _folded(names) and not _is_like_rows(cells, above):
            starts, names = [*starts, start], cells
    if len(starts) == 1:
        return [rows]
    return [{number: rows[number] for number in numbers[a:b]} for a, b in pairwise([*starts, len(numbers)])]


def _column_names(part: Sheet) -> list[str] | None:
    """Return the column names if these rows are a table, and None if they are a title or details of an account."""
    header = part.guess_header() if part.rows else 0
    body = [cells for number, cells in part.rows.items() if number > header and _count(cells) > 1]
    if not header or len(body) < 2:
        return None
    kinds = ([cell_kind(cell) for cell in column if cell] for column in zip(*body, strict=False))
    has_values = any(len(each) > 1 and each.count("text") * 3 <= len(each) for each in kinds)
    return part.rows[header] if has_values or _count(part.rows[header]) > 2 else None


def _names_columns(cells: list[str], below: list[str]) -> bool:
    """Say whether a row has words above all the numbers and dates of the next one."""
    if any(map(str.isdigit, cells)) or _count(cells) < 2:
        return False
    if any(cell_kind(cell) in ("number", "date") or is_error(cell) for cell in cells):
        return False
    over = [
        cells[at] if at < len(cells) else "" for at, cell in enumerate(below) if cell_kind(cell) in ("number", "date")
    ]
    return bool(over) and not any(map(is_blank, over))


def _starts_a_table(above: list[str], cells: list[str], below: list[str]) -> bool:
    """Say whether a row of words among the data names new columns, and doesn't only have “pending” for an amount."""
    if len(set(_folded(cells))) < _count(cells) or _count(cells) < _count(below):
        return False
    kinds = [(cell_kind(one), cell_kind(other)) for one, other in zip(above, below, strict=False) if one and other]
    changes_kind = any("date" in pair and "text" in pair for pair in kinds) or (
        ("number", "text") in kinds and ("text", "number") in kinds
    )
    values = sum(cell_kind(cell) in ("number", "date") for cell in below)
    return changes_kind or values > 2 or any(map(IS_TOTAL.fullmatch, above))


def _is_like_rows(cells: list[str], above: Sheet) -> bool:
    """Say whether a row repeats a value from the rows above, as a row of data with a word for its amount may."""
    header = above.guess_header()
    body = (row for number, row in above.rows.items() if number > header)
    return any(cell and cell == other for row in body for cell, other in zip(cells, row, strict=False))


def _count(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _folded(cells: list[str]) -> list[str]:
    return [cell.casefold() for cell in cells if cell]
