"""Saying what each row below the column names is: data, a total, a heading, a note or part of the row above."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from toolglass.documents.cells import is_blank, is_error
from toolglass.documents.sheet import SAMPLED_ROWS, Sheet
from toolglass.sheets.columns import Cells
from toolglass.sheets.dataset import Role
from toolglass.sheets.total_evidence import Row, is_near
from toolglass.sheets.total_words import HAS_TOTAL, IS_STATISTIC, IS_TOTAL, NAMES_A_PART
from toolglass.sheets.totals import find_totals

USUAL_SHARE = 0.6
SENTENCE_WORDS = 5
PAGE_NUMBER = re.compile(
    r"\W*(?:page|seite|p[áa]gina|sida|strona|стр(?:аница)?)[.:]? ?\d+(?:\D{1,6}\d+)?\W*", re.IGNORECASE
)
NAMES_A_RATIO = re.compile(r"%|growth|change|marg[ei]|share|rat(?:e|io)\b|percent|anteil|quote|taux", re.IGNORECASE)
OUTLINE_NUMBER = re.compile(r"(\w{1,4}(?:\.\d{1,3}){0,8})\.\d{1,3}\.?")


@dataclass
class RowRoles:
    """Rows go by their positions below the column names."""

    columns: list[Cells]
    numbers: list[int]
    """The rows' numbers in the spreadsheet."""
    sheet: Sheet
    repeated_headers: list[int]
    roles: dict[int, Role] = field(default_factory=dict)
    """The rows that aren't data."""
    doubtful: dict[int, Role] = field(default_factory=dict)
    """The rows that may be data or not, with what each would be if not."""
    breaks: set[int] = field(default_factory=set)
    """The rows that follow an empty row or a heading."""
    is_outline: bool = False
    """Whether rows such as 1.1 and 1.2 add up to row 1."""

    def __post_init__(self) -> None:
        self._values = [column.values() for column in self.columns]
        self._typed = [
            values for values, column in zip(self._values, self.columns, strict=True) if column.kind != "text"
        ]
        gaps = {at for at, (above, own) in enumerate(pairwise(self.numbers), 1) if own > above + 1}
        # In a sheet with an empty row after every row, they set nothing apart.
        self.breaks = gaps if len(gaps) * 5 < len(self.numbers) * 3 else set()
        self.words = self._words()
        self.valueless = [at for at, row in enumerate(zip(*self._typed, strict=True)) if row.count(None) == len(row)]
        self._usual = self._usual_labels()
        self._find_lines_of_text()
        self._find_column_numbers()
        self._find_breakdowns()
        self._find_ratios()
        self._find_totals()

    def _words(self) -> list[tuple[str, ...]]:
        """Return each row's cells that are neither numbers nor dates."""
        columns = []
        for column, values in zip(self.columns, self._values, strict=True):
            if column.kind == "text":
                columns.append(values)
            elif odd := {cell for cell in set(column.written) - column.readings.keys() if not is_blank(cell)}:
                columns.append([cell if cell in odd and not is_error(cell) else None for cell in column.written])
        return [tuple(filter(None, row)) for row in zip(*columns, strict=True)] or [()] * len(self.numbers)

    def _usual_labels(self) -> list[int]:
        """Return the text and date columns that most rows of data fill."""
        labels = [at for at, column in enumerate(self.columns) if column.kind != "number"]
        valueless = set(self.valueless)
        plain = [
            row
            for row in range(min(len(self.numbers), SAMPLED_ROWS))
            if row not in valueless
            and any(self._values[at][row] for at in labels)
            and not any(HAS_TOTAL.search(word) or IS_STATISTIC.fullmatch(word) for word in self.words[row])
        ]
        return [
            at
            for at in labels
            if plain and sum(self._values[at][row] is not None for row in plain) >= len(plain) * USUAL_SHARE
        ]

    def _filled(self, row: int) -> list[int]:
        filled = [at for at, column in enumerate(self.columns) if column.written[row]]
        # A heading that was merged across the table is saved in each of its cells, as on web pages.
        is_spread = len(filled) == len(self.columns) > 2 and len({each.written[row] for each in self.columns}) == 1
        return filled[:1] if is_spread and self._typed else filled

    def _find_lines_of_text(self) -> None:
        """Judge the rows that have no number or date."""
        count, headers = len(self.numbers), set(self.repeated_headers)
        candidates = self.valueless if self._typed else range(count) if len(self.columns) > 2 else []
        lone = {row: filled[0] for row in candidates if len(filled := self._filled(row)) == 1 and self.words[row]}
        end = count
        while end - 1 in lone:
            end -= 1
        has_dates = any(column.kind == "date" for column in self.columns)
        heads = [row for row in lone if row < end and row + 1 not in lone]
        # Headings without empty rows between their groups give themselves away by starting at the top.
        heading_column = lone.get(0) if len(heads) > 1 else None
        for row, place in lone.items():
            text, number = self.words[row][0], self.numbers[row]
            is_apart = row in self.breaks or (row > 0 and any(map(HAS_TOTAL.search, self.words[row - 1])))
            is_sentence = len(text.split()) >= SENTENCE_WORDS or ":" in text or text[0] in "*†(#"
            is_misplaced = self.columns[place].kind != "text"
            could_be_data = len(self._usual) <= 1 and not has_dates
            if PAGE_NUMBER.fullmatch(text):
                self.roles[row] = "note"
            elif number + 1 in headers or (number + 2 in headers and row + 1 in self.breaks):
                self.roles[row] = "heading"
            elif (
                place
                and has_dates
                and row
                and not (is_apart or is_misplaced)
                and self.roles.get(row - 1, "continuation") == "continuation"
            ):
                self.roles[row] = self.doubtful[row] = "continuation"
            elif row >= end and (is_apart or is_sentence or is_misplaced or row - 1 in self.roles):
                self.roles[row] = "note"
            elif row < end and (is_apart or is_misplaced or place == heading_column):
                self.roles[row] = "note" if row + 1 in lone or (is_sentence and text[-1] != ":") else "heading"
                if could_be_data and not is_misplaced and len(heads) < 2:
                    self.doubtful[row] = self.roles[row]
            elif IS_TOTAL.fullmatch(text):
                self.roles[row] = "total"
            elif not could_be_data and self._typed:
                self.doubtful[row] = "note"
        if (
            self.valueless[:1] == [0]
            and 0 not in lone
            and all(self.columns[at].kind != "text" for at in self._filled(0))
        ):
            # The units, under the column names.
            self.roles[0] = "note"
        self.breaks |= {row + 1 for row, role in self.roles.items() if role == "heading"}

    def _find_column_numbers(self) -> None:
        """Leave out the row of 1, 2, 3 that official forms have under their column names."""
        cells = [column.written[0].strip("()") for column in self.columns if column.written]
        has_text = any(column.kind != "number" for column in self.columns)
        if has_text and len(cells) > 2 and cells == [str(place + 1) for place in range(len(cells))]:
            self.roles[0] = "note"

    def _find_breakdowns(self) -> None:
        """Leave out rows such as “of which exports”, whose figures are already in the row above."""
        parts = {word for word in {each[0] for each in self.words if each} if NAMES_A_PART.match(word)}
        for at, words in enumerate(self.words) if parts and self._typed else ():
            if at and words and words[0] in parts and at not in self.roles:
                self.roles[at] = self.doubtful[at] = "breakdown"

    def _find_ratios(self) -> None:
        """Leave out rows of percentages, such as a margin, in columns that otherwise hold amounts."""
        numeric = [column for column in self.columns if column.kind == "number"]
        shares: Counter[int] = Counter()
        for column in numeric:
            cells = {cell for cell, reading in column.readings.items() if reading.unit == "%"}
            if cells and len(cells) < len(column.readings) and not NAMES_A_RATIO.search(column.name):
                shares.update(at for at, cell in enumerate(column.written) if cell in cells)
        for at, count in shares.items():
            is_whole_row = count == sum(column.written[at] in column.readings for column in numeric)
            if is_whole_row and at not in self.roles and (count > 1 or any(map(NAMES_A_RATIO.search, self.words[at]))):
                self.roles[at] = self.doubtful[at] = "ratio"

    def _starts_with_codes(self) -> bool:
        """Say whether the first column holds rising numbers of one length, as a chart of accounts does."""
        codes = self.columns[0].written
        is_numbered = (
            self.columns[0].kind == "number" and all(map(str.isdecimal, codes)) and len(set(map(len, codes))) == 1
        )
        return is_numbered and len(codes[0]) > 2 and all(above < below for above, below in pairwise(codes))

    def _find_outline_totals(self, amounts: list[list[float]]) -> None:
        """Take row 1 for a total if rows 1.1, 1.2 and so on follow it, and add up to it."""
        places: dict[str, int] = {}
        parts: dict[int, list[int]] = {}
        for at, code in enumerate(self.columns[0].written):
            if (found := OUTLINE_NUMBER.fullmatch(code)) and found[1] in places:
                parts.setdefault(places[found[1]], []).append(at)
            places[code.removesuffix(".").removesuffix(".0")] = at
        figures = amounts[1:] if self.columns[0].kind == "number" else amounts
        totals = {
            at: rows
            for at, rows in parts.items()
            if rows[0] == at + 1
            and any(each[at] and is_near(each[at], sum(each[row] for row in rows)) for each in figures)
        }
        self.is_outline = len(totals) * 2 > len(parts) and any(len(rows) > 1 for rows in totals.values())
        for at, rows in totals.items() if self.is_outline else ():
            self.roles[at] = "total"
            self.breaks.add(rows[-1] + 1)

    def _find_totals(self) -> None:
        amounts = [
            [float(value or 0) for value in values]
            for values, column in zip(self._values, self.columns, strict=True)
            if column.kind == "number"
        ]
        if not amounts:
            return
        self._find_outline_totals(amounts)
        if len(amounts) > 1 and self._usual and self._starts_with_codes():
            del amounts[0]
        usual, formulas = len(self._usual), set(self.sheet.summing_rows)
        labels = [usual - row.count(None) for row in zip(*(self._values[at] for at in self._usual), strict=True)]
        extras = [
            values
            for at, values in enumerate(self._values)
            if at not in self._usual and self.columns[at].kind == "text"
        ]
        places, rows = [], []
        for at, numbers in enumerate(zip(*amounts, strict=True)):
            if at in self.roles:
                continue
            filled, words = labels[at] if usual else 0, self.words[at]
            if extras and usual and filled == usual:
                # Beside a whole row, the word “total” is in a remark or in a little table of its own.
                words = tuple(each for place in self._usual if isinstance(each := self._values[place][at], str))
            has_formula = self.numbers[at] in formulas and (filled < usual or usual <= 1)
            is_sparse = filled < usual or (not usual and bool(words))
            places.append(at)
            rows.append(Row(numbers, words, filled, is_sparse, at in self.breaks, has_formula))
        totals = find_totals(
            rows, usual, ends_in_zero=bool(places) and any(each[places[-1]] == 0 for each in self._typed)
        )
        self.roles |= {places[at]: role for at, role in totals.roles.items()}
        self.doubtful |= {places[at]: totals.roles.get(at, "total") for at in totals.doubtful}
        if totals.opening is not None:
            self.doubtful[places[totals.opening]] = "balance"
