"""A sheet of rows, and where its table begins."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from pydantic import BaseModel

MAX_TITLE_ROWS = 20
SAMPLED_ROWS = 200
MAX_NAME_CHARACTERS = 120
NUMBER_OR_DATE = re.compile(r"[^\w]*\d[\d\W]*( [A-Z]{3}| [A-Z]{1,2}\$| ?(?:kr\.?|zł|Kč|Ft|руб\.?|円|元|원))?")
KINDS = {
    "year": re.compile(r"(19[89]|20[0-4])\d"),
    "date": re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}( [\d:]+)?"),
    "number": NUMBER_OR_DATE,
}


@dataclass(frozen=True)
class SheetTable:
    columns: list[str]
    rows: dict[int, dict[str, str]]


@dataclass(frozen=True)
class Grid:
    """The cells below a header row, column by column."""

    columns: dict[str, list[str]]
    numbers: list[int]
    """The number of each row."""
    repeated_headers: list[int]
    """The rows that only give the column names again."""


class Sheet(BaseModel):
    name: str
    rows: dict[int, list[str]]
    """The rows that aren't empty, by the number that a spreadsheet shows."""
    decimal_mark: str | None = None
    """Known where the cells were stored as numbers."""
    stored_numbers: list[str] = []
    """The cells such as 1.234 that were stored as numbers, so that their point is certainly a decimal one."""
    hidden_rows: list[int] = []
    summing_rows: list[int] = []
    """The rows with a formula that adds up a range of its own column."""

    @property
    def text(self) -> str:
        lines = (" | ".join(filter(None, cells)) for cells in self.rows.values())
        return "\n".join(filter(None, [self.name, *lines]))

    @property
    def is_cover(self) -> bool:
        """Whether the sheet is only a cover page, such as a title and a date."""
        rows = list(self.rows.values())
        return len(rows) < 2 or (len(rows) == 2 and any(len(_filled(row)) < 2 or _is_caption(row) for row in rows))

    def guess_header(self) -> int:
        """Return the number of the row that names the columns, below any title. It is 0 if the data starts at once."""
        sample = list(islice(self.rows.items(), SAMPLED_ROWS))
        uses = Counter(place for _, cells in sample for place in _filled(cells))
        usual = {place for place, count in uses.items() if count * 2 >= len(sample)}
        if len(uses) == 1:
            return _single_column_header(sample)
        if header := _header_over_numbers(sample, usual):
            return header
        for index, (number, cells) in enumerate(sample[:MAX_TITLE_ROWS]):
            filled = _filled(cells)
            is_title = len(filled) == 1 and any(len(_filled(row)) > 1 for _, row in sample[index + 1 : index + 4])
            # An exported index column has no name. Any other may lack one where sentences begin in the next row.
            is_over_sentences = any(len(each.split()) > 4 for _, row in sample[index + 1 : index + 2] for each in row)
            if is_title or _is_caption(cells) or len(usual - filled - {0}) > is_over_sentences:
                continue
            if all(map(_could_be_a_name, cells)):
                return number
            if index + 1 < len(sample) and number + 1 == sample[index + 1][0] and index >= 2:
                break
        return 0

    def table(self, header: int) -> SheetTable:
        """Return the table below a header row, with a unique name for each column."""
        grid = self.grid(header)
        rows = (dict(zip(grid.columns, cells, strict=True)) for cells in zip(*grid.columns.values(), strict=True))
        return SheetTable(list(grid.columns), dict(zip(grid.numbers, rows, strict=True)))

    def grid(self, header: int) -> Grid:
        """Return the same as `table`, by column."""
        above, names = self.rows.get(header - 1, []), self.rows.get(header, [])
        body = [cells for number, cells in islice(self.rows.items(), SAMPLED_ROWS) if number > header + 1]
        if names and _is_second_header(names, self.rows.get(header + 1, []), body):
            above, names, header = names, self.rows[header + 1], header + 1
        headers = [_trimmed(names), *([_trimmed(above)] if len(_filled(above)) > 1 else [])]
        below, repeated = {}, []
        for number, cells in self.rows.items():
            if number > header and any(cells[: len(each)] == each and not any(cells[len(each) :]) for each in headers):
                repeated.append(number)
            elif number > header:
                below[number] = cells
        names = _with_group_names(names, above)
        columns: dict[str, list[str]] = {}
        for place in range(max(map(len, below.values()), default=0)):
            written = [cells[place] if place < len(cells) else "" for cells in below.values()]
            name = " ".join(names[place].split()) if place < len(names) else ""
            while not name or name in columns:
                name = f"{name or 'Column'} {place + 1}"
            if any(written):
                columns[name] = written
        return Grid(columns, list(below), repeated)


def _header_over_numbers(sample: list[tuple[int, list[str]]], usual: set[int]) -> int:
    """Find the fullest row above the data whose cells are unlike the numbers or dates below.

    Some may be empty, or years.
    """
    kinds = {place: Counter[str]() for place in usual}
    for _, cells in sample[1:]:
        for place in _filled(cells) & usual:
            kinds[place][cell_kind(cells[place])] += 1
    typed = {place: kind for place, seen in kinds.items() for kind, _ in seen.most_common(1) if kind != "text"}
    candidates: dict[int, int] = {}
    for number, cells in sample[:MAX_TITLE_ROWS]:
        filled = _filled(cells)
        alike = [cell_kind(cells[place]) == kind for place, kind in typed.items() if place in filled]
        if sum(alike) * 2 > len(alike) and filled >= usual:
            break
        is_mostly_names = sum(alike) * 2 <= len(alike) and all(
            len(cells[place]) <= MAX_NAME_CHARACTERS for place in filled & usual
        )
        if alike and is_mostly_names and not _is_caption(cells) and len(filled & usual) * 2 > len(usual):
            candidates[number] = len(filled)
    return max(candidates, key=candidates.__getitem__, default=0)


def _is_caption(cells: list[str]) -> bool:
    """Say whether a row is a caption above the table, such as “Prepared by:” and a name."""
    filled = list(filter(None, cells))
    return len(filled) % 2 == 0 and all(each.endswith(":") == (at % 2 == 0) for at, each in enumerate(filled))


def _is_second_header(upper: list[str], lower: list[str], body: list[list[str]]) -> bool:
    """Say whether the row under a header has names too: words over numbers, one of them under a gap in the header."""
    if len(_filled(lower)) < 2 or any(cell_kind(cell) == "number" for cell in lower):
        return False
    under_gaps = _filled(lower) - _filled(upper) - {0}
    under_repeats = {at for at in _filled(lower) & _filled(upper) if upper.count(upper[at]) > 1}
    for place in under_gaps | under_repeats:
        kinds = [cell_kind(cells[place]) for cells in body if place < len(cells) and cells[place]]
        if kinds.count("number") * 2 <= len(kinds):
            return False
    return bool(under_gaps | under_repeats)


def _with_group_names(names: list[str], above: list[str]) -> list[str]:
    """Join two rows of names. A missing name comes from above, and one in a group is prefixed: “Q1 Amount”."""
    headings = _filled(above)
    if not headings or headings == {0} or _is_caption(above):
        return names
    names, above = ([*each, *[""] * (max(len(names), len(above)) - len(each))] for each in (names, above))
    counts = Counter(filter(None, names))
    repeats = [at for at, name in enumerate(names) if counts[name] > 1]
    groups = [next(filter(None, reversed(above[: at + 1])), "") for at in range(len(above))]
    # Where the same names come in blocks, a block's heading may stand over any of its columns.
    blocks: list[list[int]] = []
    for at in repeats:
        if not blocks or names[at] in (names[each] for each in blocks[-1]):
            blocks.append([])
        blocks[-1].append(at)
    if all(len(headings.intersection(block)) == 1 for block in blocks):
        for block in blocks:
            for at in block:
                groups[at] = above[min(headings.intersection(block))]
    spanning = {groups[at] for at in range(1, len(names)) if names[at] and not above[at] and groups[at] != above[0]}
    is_grouped = len(spanning - {""}) > 1
    return [
        f"{group} {name}".strip()
        if name and group != name and (counts[name] > 1 or (is_grouped and group in spanning))
        else name or own
        for name, own, group in zip(names, above, groups, strict=True)
    ]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(_filled(cells), default=-1) + 1]


def cell_kind(cell: str) -> str:
    return next((kind for kind, pattern in KINDS.items() if pattern.fullmatch(cell)), "text")


def _single_column_header(sample: list[tuple[int, list[str]]]) -> int:
    """Find the header of a one-column sheet.

    Over a single column, a title looks like any row, so only an empty row after it sets it apart.
    """
    for index, (number, cells) in enumerate(sample[:4]):
        text = "".join(cells)
        if index + 1 < len(sample) and _is_written_like(text, "".join(sample[index + 1][1])):
            return 0
        is_set_apart = index == 0 or number > sample[index - 1][0] + 1
        if is_set_apart and len(text.split()) <= 2 and text[-1] not in ".?!" and _could_be_a_name(text):
            return number
    return 0


def _is_written_like(cell: str, below: str) -> bool:
    """Say whether two cells are both email addresses, web addresses or codes of one pattern, such as AB-104."""
    if re.search(r"\d", cell) and re.sub(r"\d+", "0", cell) == re.sub(r"\d+", "0", below):
        return True
    return all(re.fullmatch(r"\S+@\S+\.\w+|https?://\S+[\w/]", each) for each in (cell, below))


def _filled(cells: list[str]) -> set[int]:
    return {place for place, cell in enumerate(cells) if cell}


def _could_be_a_name(cell: str) -> bool:
    return len(cell) <= MAX_NAME_CHARACTERS and not NUMBER_OR_DATE.fullmatch(cell)
