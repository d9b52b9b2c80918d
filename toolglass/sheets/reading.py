"""One table, read under any layout, and the other layouts that the sheet leaves open."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import compress, pairwise
from typing import Any

from toolglass.documents.document import OnPage
from toolglass.documents.sheet import SAMPLED_ROWS, Grid, Sheet, cell_kind
from toolglass.fields.dates import in_words
from toolglass.refusal import Refusal
from toolglass.sheets.columns import NEARBY, Cells, choose_habits, tidy, typed_cells
from toolglass.sheets.dataset import MAX_COLUMNS, ORDER_WORDS, ROLE_NOUNS, Doubt, Layout, Role
from toolglass.sheets.row_roles import RowRoles
from toolglass.text import counted, shorten

SECTION = "Section"
# With fewer empty cells than this, a first column that also repeats its values just has some missing.
WRITTEN_ONCE_SHARE = 0.25
USUAL_HEADING = re.compile(
    r"\b(?:\w*name|e-?mail|address|id|title|item|product|customer|client|company|city|town|country|region|status|type"
    r"|category|text|comment|note|review|feedback|answer|response|question|description|message|list|nom|nombre|naam)s?\b"
    r"|[?:_]",
    re.IGNORECASE,
)
STANDS_FOR_A_VALUE = re.compile(
    r"tb[acd]|n\W?[ad]\W?|pending|unknown|none|nil|free|absent|cancell?ed|void", re.IGNORECASE
)


@dataclass(frozen=True)
class TableValues:
    roles: dict[int, Role]
    """The rows that aren't data, by position."""
    used: list[bool]
    columns: list[list[Any]]
    filled: set[str]
    """The columns whose empty cells were read as the one above."""


class TableReading:
    def __init__(self, sheet: Sheet, header: int, on_page: OnPage, *, is_header_guessed: bool = False) -> None:
        grid = sheet.grid(header)
        if not grid.numbers:
            raise Refusal("It has no rows below its column names.")
        if len(grid.columns) > MAX_COLUMNS:
            raise Refusal(f"It has {len(grid.columns):,} columns, and the limit is {MAX_COLUMNS}. Remove some.")
        has_doubtful_header = is_header_guessed and header in sheet.rows and _may_be_a_bare_list(grid)
        if has_doubtful_header:
            [(name, written)] = grid.columns.items()
            grid = Grid({name: [name, *written]}, [header, *grid.numbers], grid.repeated_headers)
        self.numbers, hidden = grid.numbers, set(sheet.hidden_rows)
        self.hidden = [number in hidden for number in self.numbers]
        self.columns: list[Cells] = []
        for name, written in grid.columns.items():
            self.columns.append(typed_cells(name, written, sheet))
            on_page()
        choose_habits(self.columns)
        self.rows = RowRoles(list(self.columns), self.numbers, sheet, grid.repeated_headers)
        if has_doubtful_header:
            self.rows.roles[0] = self.rows.doubtful[0] = "heading"
        self.title = next(
            (tidy(" ".join(cells)) for number, cells in reversed(sheet.rows.items()) if number < header), ""
        )
        self._written_once = self._find_written_once()
        self.sections = self._add_sections(set(grid.repeated_headers))
        on_page()

    def values(self, layout: Layout) -> TableValues:
        roles = {} if layout.is_all_data else dict(self.rows.roles)
        kept, left_out = set(layout.kept), set(layout.left_out)
        for at, number in enumerate(self.numbers):
            if number in kept:
                roles.pop(at, None)
            elif number in left_out:
                roles.setdefault(at, self.rows.doubtful.get(at, "chosen"))
            elif layout.counts_hidden is False and self.hidden[at]:
                roles.setdefault(at, "hidden")
        filled = {name for name, is_likely in self._written_once.items() if is_likely and layout.fills_down}
        filled = filled.union(layout.filled).difference(layout.unfilled)
        continuations = sorted((at for at, role in roles.items() if role == "continuation"), reverse=True)
        columns = []
        for column in self.columns:
            values = column.values(layout.date_order if column.kind == "date" else layout.decimal_mark)
            if column.kind == "text" and continuations and column.name != self.sections:
                values = _joined(values, [at for at in continuations if column.written[at]])
            columns.append(self._filled_down(column, values) if column.name in filled else values)
        return TableValues(roles, [at not in roles for at in range(len(self.numbers))], columns, filled)

    def doubts(self, layout: Layout) -> Iterator[Doubt]:
        """Yield the other readings, except where a person has already chosen."""
        if not layout.is_all_data:
            yield from self._doubts_about_rows(layout)
            yield from self._doubts_about_another_table(layout)
        if layout.counts_hidden is None and (
            count := sum(hidden and at not in self.rows.roles for at, hidden in enumerate(self.hidden))
        ):
            taken = f"This includes {counted(count, 'row')} that the sheet hides or filters out."
            yield Doubt(taken=taken, action="Leave out hidden rows", change={"counts_hidden": False})
        for name, is_likely in self._written_once.items():
            if not layout.fills_down or name in (*layout.filled, *layout.unfilled):
                continue
            if is_likely:
                taken = f"Each empty cell of {name} was read as the one above it."
                yield Doubt(taken=taken, action="Leave them empty", change={"unfilled": [name]})
            else:
                taken = f"The empty cells of {name} were left empty, but may mean the one above."
                yield Doubt(taken=taken, action="Fill them from above", change={"filled": [name]})
        for kind, setting in (("date", "date_order"), ("number", "decimal_mark")):
            open_columns = [column for column in self.columns if column.kind == kind and column.other_habits]
            habits = {habit: column for column in open_columns[::-1] for habit in column.other_habits}
            for habit, column in habits.items() if getattr(layout, setting) is None else ():
                yield _doubt_about_habit(column, habit, setting)

    def _doubts_about_rows(self, layout: Layout) -> Iterator[Doubt]:
        settled = {*layout.kept, *layout.left_out}
        groups: dict[tuple[Role, bool], list[int]] = {}
        for at, role in sorted(self.rows.doubtful.items()):
            if self.numbers[at] not in settled:
                groups.setdefault((role, at in self.rows.roles), []).append(at)
        for (role, is_left_out), places in groups.items():
            numbers, noun = [self.numbers[at] for at in places], ROLE_NOUNS[role]
            label = shorten(tidy(" ".join(self.rows.words[places[0]])), 30)
            first = f"Row {numbers[0]} (“{label}”)" if label else f"Row {numbers[0]}"
            rows, was, what, them = first, "was", f"a {noun}", "it"
            if len(places) > 1:
                rows, was, what, them = f"{first} and {len(places) - 1:,} more", "were", f"{noun}s", "them"
            if is_left_out:
                yield Doubt(taken=f"{rows} {was} left out as {what}.", action=f"Count {them}", change={"kept": numbers})
            else:
                taken = f"{rows} {was} counted, but may be {what}."
                yield Doubt(taken=taken, action=f"Leave {them} out", change={"left_out": numbers})

    def _doubts_about_another_table(self, layout: Layout) -> Iterator[Doubt]:
        """Doubt what follows the only row that has a capitalised word in every column, as new column names would."""
        typed = [column for column in self.columns if column.kind != "text"]
        odd = [
            at
            for at in self.rows.valueless
            if at not in self.rows.roles and len(self.rows.words[at]) == len(self.rows.columns)
        ]
        if len(odd) != 1 or not 2 <= (at := odd[0]) < len(self.numbers) - 2 or self.numbers[at] in layout.left_out:
            return
        if not any(each.written[at][0].islower() or STANDS_FOR_A_VALUE.fullmatch(each.written[at]) for each in typed):
            label = shorten(tidy(" ".join(self.rows.words[at])), 30)
            taken = f"Row {self.numbers[at]} (“{label}”) and those below it were counted, but may be another table."
            yield Doubt(taken=taken, action="Leave them out", change={"left_out": self.numbers[at:]})

    def _find_written_once(self) -> dict[str, bool]:
        """Return the columns whose empty cells may stand for the one above, and whether they probably do."""
        is_data = [at not in self.rows.roles for at in range(len(self.numbers))]
        found: dict[str, bool] = {}
        is_leading, first_date = True, next((each for each in self.columns if each.kind == "date"), None)
        last_number = max(
            (at for at, each in enumerate(self.columns) if each.kind == "number"), default=len(self.columns) - 1
        )
        for place, column in enumerate(self.columns if len(self.columns) > 1 else ()):
            cells = list(compress(column.written, is_data))
            written = [cell for cell in cells if cell]
            share = 1 - len(written) / max(len(cells), 1)
            # A label may stand only in the row of its group's total, above the group.
            starts_filled = any(column.written[: is_data.index(True) + 1]) if cells else False
            is_label = column.kind != "number" or place == 0
            if share and starts_filled and is_label and (place < last_number or column is first_date):
                never_repeats = all(above != below for above, below in pairwise(written))
                recurs = len(set(written)) < len(written)
                if is_leading and (never_repeats or share >= WRITTEN_ONCE_SHARE):
                    is_date_or_often = column.kind == "date" or share >= WRITTEN_ONCE_SHARE or not recurs
                    found[column.name] = never_repeats and is_date_or_often
                elif never_repeats and (
                    (share >= WRITTEN_ONCE_SHARE and (recurs or (place == 1 and len(written) > 2)))
                    or column is first_date
                ):
                    found[column.name] = place == 1 and share >= 0.5 and (recurs or column is first_date)
                elif column is first_date:
                    found[column.name] = False
            is_leading = is_leading and found.get(column.name, False)
        return found

    def _filled_down(self, column: Cells, values: list[Any]) -> list[Any]:
        filled, above, roles = [], None, self.rows.roles
        for at, (cell, value) in enumerate(zip(column.written, values, strict=True)):
            if cell and roles.get(at) not in ("note", "continuation"):
                above = value
            filled.append(value if cell else above)
        return filled

    def _add_sections(self, repeated_headers: set[int]) -> str | None:
        """Add a column for the headings that rows stand under. Return its name if they head separate tables."""
        roles, words = self.rows.roles, self.rows.words
        starts = {at + 1: words[at][0] for at, role in roles.items() if role == "heading"}
        # Column names that come again with no title, total or gap before them only start a new page.
        tables = [
            at
            for at, (above, number) in enumerate(pairwise(self.numbers), 1)
            if number - 1 in repeated_headers and (number - above > 2 or roles.get(at - 1) in ("heading", "total"))
        ]
        if tables:
            starts = {0: self.title or "Table 1"} | {at: f"Table {n}" for n, at in enumerate(tables, 2)} | starts
        elif not starts and roles.get(0) == "total" and not self.rows.is_outline:
            # Totals above their groups name them, unless a column does so too.
            totals = {at + 1: words[at][0] for at, role in roles.items() if role == "total" and words[at]}
            labels = {word for at, each in enumerate(words) if at not in roles for word in each} if totals else set()
            is_named = any(part in labels for name in totals.values() for part in (name, *name.split()))
            starts = {} if is_named or any(self._written_once.values()) else totals
        if len(set(starts.values())) < 2:
            return None
        name, written = SECTION, [starts.get(0, "")]
        while any(column.name == name for column in self.columns):
            name += " heading"
        for at in range(1, len(self.numbers)):
            written.append(starts.get(at, written[-1]))
        self.columns.append(Cells(name, written, "text", {}))
        return name if tables else None


def _may_be_a_bare_list(grid: Grid) -> bool:
    """Say whether a table is one column of words, whose name could as well be the first of them."""
    if len(grid.columns) > 1:
        return False
    [(name, written)] = grid.columns.items()
    sample = written[:SAMPLED_ROWS]
    is_alike = any(cell_kind(cell) == "text" and len(cell.split()) <= len(name.split()) + 1 for cell in sample)
    is_text = sum(cell_kind(cell) == "text" for cell in sample) * 2 > len(sample)
    return is_text and is_alike and not USUAL_HEADING.search(name)


def _joined(values: list[Any], continuations: list[int]) -> list[Any]:
    """Add each continuation line to the row above. They are given from the bottom up."""
    joined = list(values)
    for at in continuations:
        joined[at - 1] = " ".join(filter(None, joined[at - 1 : at + 1]))
    return joined


def _doubt_about_habit(column: Cells, other: str, setting: str) -> Doubt:
    example = column.example or next(iter(column.readings))

    def meaning(habit: str) -> str:
        value = column.readings[example].meaning(habit)
        return in_words(value) if isinstance(value, date) else f"{value.normalize():f}"

    if column.habit == NEARBY:
        both = "day-first and month-first dates" if column.kind == "date" else "decimal points and decimal commas"
        taken = f"{column.name} has both {both}, so each unclear one was read like those above it."
    elif column.kind == "date":
        taken = f"Dates such as {example} were read with the {ORDER_WORDS[column.habit]} first."
    else:
        taken = f"Numbers such as {example} were read as {meaning(column.habit)}."
    return Doubt(taken=taken, action=f"Read {example} as {meaning(other)}", change={setting: other})
