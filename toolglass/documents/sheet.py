"""A sheet of rows, and where its table begins."""

import re
from collections import Counter
from dataclasses import dataclass

from pydantic import BaseModel

MAX_TITLE_ROWS = 20
SAMPLED_ROWS = 200
MAX_NAME_CHARACTERS = 120
NUMBER_OR_DATE = re.compile(r"[^\w]*\d[\d\W]*( [A-Z]{3}| [A-Z]{1,2}\$)?")
KINDS = {
    "year": re.compile(r"(19[89]|20[0-4])\d"),
    "date": re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}( [\d:]+)?"),
    "number": NUMBER_OR_DATE,
}


@dataclass(frozen=True)
class SheetTable:
    columns: list[str]
    rows: dict[int, dict[str, str]]


class Sheet(BaseModel):
    name: str
    rows: dict[int, list[str]]
    """The rows that aren't empty, by the number that a spreadsheet shows."""
    decimal_mark: str | None = None
    """Known where the cells were stored as numbers."""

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
        sample = list(self.rows.items())[:SAMPLED_ROWS]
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
        names = self.rows.get(header, [])
        below = {number: cells for number, cells in self.rows.items() if number > header and cells != names}
        names = _with_group_names(names, self.rows.get(header - 1, []))
        columns: dict[int, str] = {}
        for place in sorted({place for cells in below.values() for place in _filled(cells)}):
            name = " ".join(names[place].split()) if place < len(names) else ""
            while not name or name in columns.values():
                name = f"{name or 'Column'} {place + 1}"
            columns[place] = name
        rows = {
            number: {name: cells[place] if place < len(cells) else "" for place, name in columns.items()}
            for number, cells in below.items()
        }
        return SheetTable(list(columns.values()), rows)


def _header_over_numbers(sample: list[tuple[int, list[str]]], usual: set[int]) -> int:
    """Find the fullest row above the data whose cells are unlike the numbers or dates below.

    Some may be empty, or years.
    """
    kinds = {place: Counter[str]() for place in usual}
    for _, cells in sample[1:]:
        for place in _filled(cells) & usual:
            kinds[place][_kind(cells[place])] += 1
    typed = {place: kind for place, seen in kinds.items() for kind, _ in seen.most_common(1) if kind != "text"}
    candidates: dict[int, int] = {}
    for number, cells in sample[:MAX_TITLE_ROWS]:
        filled = _filled(cells)
        alike = [_kind(cells[place]) == kind for place, kind in typed.items() if place in filled]
        if sum(alike) * 2 > len(alike) and filled >= usual:
            break
        is_mostly_names = sum(alike) * 2 <= len(alike) and max(map(len, cells)) <= MAX_NAME_CHARACTERS
        if alike and is_mostly_names and not _is_caption(cells) and len(filled & usual) * 2 > len(usual):
            candidates[number] = len(filled)
    return max(candidates, key=candidates.__getitem__, default=0)


def _is_caption(cells: list[str]) -> bool:
    """Say whether a row is a caption above the table, such as “Prepared by:” and a name."""
    filled = list(filter(None, cells))
    return len(filled) % 2 == 0 and all(each.endswith(":") == (at % 2 == 0) for at, each in enumerate(filled))


def _with_group_names(names: list[str], above: list[str]) -> list[str]:
    """Prefix repeated column names with the heading above them, as in “Q1 Amount” and “Q2 Amount”."""
    if len(_filled(above)) < 2:
        return names
    counts = Counter(names)
    groups = (next(filter(None, reversed(above[: at + 1])), "") for at in range(len(names)))
    return [f"{group} {name}" if name and counts[name] > 1 else name for group, name in zip(groups, names, strict=True)]


def _kind(cell: str) -> str:
    return next((kind for kind, pattern in KINDS.items() if pattern.fullmatch(cell)), "text")


def _single_column_header(sample: list[tuple[int, list[str]]]) -> int:
    """Find the header of a one-column sheet.

    Over a single column, a title looks like any row, so only an empty row after it sets it apart.
    """
    for index, (number, cells) in enumerate(sample[:4]):
        text = "".join(cells)
        is_set_apart = index == 0 or number > sample[index - 1][0] + 1
        if is_set_apart and len(text.split()) <= 2 and text[-1] not in ".?!" and _could_be_a_name(text):
            return number
    return 0


def _filled(cells: list[str]) -> set[int]:
    return {place for place, cell in enumerate(cells) if cell}


def _could_be_a_name(cell: str) -> bool:
    return len(cell) <= MAX_NAME_CHARACTERS and not NUMBER_OR_DATE.fullmatch(cell)
