"""Saying what each row below the column names is: data, a total, a heading, a note or part of the row above."""

from dataclasses import dataclass, field
from itertools import pairwise

from toolglass.documents.cells import is_blank, is_error
from toolglass.documents.sheet import SAMPLED_ROWS, Sheet
from toolglass.sheets.columns import Cells
from toolglass.sheets.dataset import Role
from toolglass.sheets.total_evidence import Row
from toolglass.sheets.total_words import HAS_TOTAL, IS_STATISTIC, IS_TOTAL
from toolglass.sheets.totals import Totals

USUAL_SHARE = 0.6
SENTENCE_WORDS = 5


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

    def __post_init__(self) -> None:
        self._values = [column.values() for column in self.columns]
        self._typed = [
            values for values, column in zip(self._values, self.columns, strict=True) if column.kind != "text"
        ]
        gaps = {at for at, (above, own) in enumerate(pairwise(self.numbers), 1) if own > above + 1}
        # In a sheet with an empty row after every row, they set nothing apart.
        self.breaks = gaps if len(gaps) * 5 < len(self.numbers) * 3 else set()
        self.words = self._words()
        self._valueless = [at for at, row in enumerate(zip(*self._typed, strict=True)) if row.count(None) == len(row)]
        self._usual = self._usual_labels()
        self._find_lines_of_text()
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
        valueless = set(self._valueless)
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
        return [at for at, column in enumerate(self.columns) if column.written[row]]

    def _find_lines_of_text(self) -> None:
        """Judge the rows that have no number or date."""
        count, headers = len(self.numbers), set(self.repeated_headers)
        candidates = self._valueless if self._typed else range(count) if len(self.columns) > 2 else []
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
            if number + 1 in headers or (number + 2 in headers and row + 1 in self.breaks):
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
            self._valueless[:1] == [0]
            and 0 not in lone
            and all(self.columns[at].kind != "text" for at in self._filled(0))
        ):
            # The units, under the column names.
            self.roles[0] = "note"
        self.breaks |= {row + 1 for row, role in self.roles.items() if role == "heading"}

    def _find_totals(self) -> None:
        amounts = [
            [float(value or 0) for value in values]
            for values, column in zip(self._values, self.columns, strict=True)
            if column.kind == "number"
        ]
        if not amounts:
            return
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
        totals = Totals(rows, usual)
        self.roles |= {places[at]: role for at, role in totals.roles.items()}
        self.doubtful |= {places[at]: totals.roles.get(at, "total") for at in totals.doubtful}
        if totals.opening is not None:
            self.doubtful[places[totals.opening]] = "balance"
