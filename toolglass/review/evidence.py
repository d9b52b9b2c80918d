"""The part of a result that bears on a claim: a few rows of its table, or a few lines of its text."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.review.check.read_json import OPENING
from toolglass.review.check.records import Cell, Record, Source
from toolglass.review.check.result import Evidence, Place
from toolglass.review.check.sources import read, text_at
from toolglass.text import shorten
from toolglass.tools.artifacts import ResultTable, input_rows, table_of

MAX_PLACES, MAX_EVIDENCE, MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS = 4, 12, 5, 4, 80
CONTEXT_CHARACTERS = 160
# A longer result is quoted as it is written, as finding its records again would hold up the page.
MAX_READ_CHARACTERS = 100_000

Roles = dict[tuple[int, int | None], str]
"""The roles of a table's cells, by row and column. With no column, it is the whole row."""


class Piece(NamedTuple):
    """A cell or some words. If it is evidence, it has that evidence's role."""

    text: str
    role: str = ""


@dataclass(frozen=True)
class EvidenceTable:
    """Rows of a table. Without `columns`, each row is one field of a record, with its value."""

    columns: list[str]
    rows: list[list[Piece]]
    note: str = ""


@dataclass(frozen=True)
class Quotation:
    lines: list[list[Piece]]


@dataclass(frozen=True)
class Exhibit:
    """What is shown of one step, attachment or question."""

    place: Place
    title: str
    labels: list[str]
    parts: list[EvidenceTable | Quotation]


class Exhibits:
    """Finds evidence in one log. Each result is read once, however many claims draw on it."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._calls: dict[int, dict[str, CallEntry]] = {}
        self._results: dict[Place, _Result] = {}

    def of(self, evidence: Iterable[Evidence]) -> list[Exhibit]:
        by_place = defaultdict(list)
        for each in evidence:
            by_place[each.place].append(each)
        return [self._exhibit(place, own[:MAX_EVIDENCE]) for place, own in list(by_place.items())[:MAX_PLACES]]

    def _exhibit(self, place: Place, evidence: list[Evidence]) -> Exhibit:
        call = self._call_at(place)
        if place not in self._results:
            digest = call.result.artifact if call and call.result and place.origin == "result" else None
            table = table_of(self._log.blob(digest)) if digest else None
            self._results[place] = _Result(Source(place, "", text_at(self._log, place)), table)
        title = evidence[0].label[:1].upper() + evidence[0].label[1:]
        if call:
            inputs = shorten(", ".join(value for _, value in input_rows(call.arguments)), 50)
            title = " · ".join(filter(None, [title, call.tool.title if call.tool else call.call.name, inputs]))
        return Exhibit(place, title, call.caveats if call else [], self._results[place].parts(evidence))

    def _call_at(self, place: Place) -> CallEntry | None:
        if place.turn not in self._calls:
            turn = self._log.turn_at(place.turn)
            entries = timeline(self._log, turn, is_live=False) if turn else []
            self._calls[place.turn] = {each.key: each for each in entries if isinstance(each, CallEntry)}
        return self._calls[place.turn].get(place.call)


class _Result:
    def __init__(self, source: Source, table: ResultTable | None) -> None:
        self._text, self._table = source.text, table
        if not table and source.is_data and len(source.text) <= MAX_READ_CHARACTERS:
            read(source)
        cells = (cell for each in source.tables if not each.is_prose for row in each.records for cell in row.cells)
        self._cell_at = {
            place: cell for cell in cells if cell.field and not cell.is_field_guessed for place in _places(cell)
        }
        # In JSON, each long text is a table of clauses. It is quoted without the brackets and keys around it.
        is_json = bool(OPENING.match(source.text))
        self._passages = [each for each in source.tables if is_json and each.is_prose and each.records]

    def parts(self, evidence: list[Evidence]) -> list[EvidenceTable | Quotation]:
        in_table: Roles = {}
        in_records: dict[object, dict[Cell, str]] = defaultdict(dict)
        in_text = []
        for each in evidence:
            if self._table and each.row is not None:
                in_table[each.row, each.column] = each.role
            elif each.span and (cell := self._cell_at.get(each.span.start)):
                in_records[cell.record.table][cell] = each.role
            elif each.span:
                in_text.append((each.span.start, each.span.end, each.role))
        parts: list[EvidenceTable | Quotation] = list(map(_grid_of_cells, in_records.values()))
        if self._table and self._table.rows and (in_table or not in_text):
            parts.append(_grid(self._table.columns, self._table.rows, in_table, self._table.count))
        for passage in self._passages if in_text else ():
            start, end = _places(passage.records[0].cells[0]).start, _places(passage.records[-1].cells[0]).stop
            if own := [(first - start, last - start, role) for first, last, role in in_text if start <= first < end]:
                in_text = [each for each in in_text if not start <= each[0] < end]
                parts.append(_unescaped(quotation(self._text[start:end], own), passage.records[0].title))
        if self._text and (in_text or not parts):
            parts.append(quotation(self._text, in_text))
        return parts


def quotation(text: str, spans: Sequence[tuple[int, int, str]]) -> Quotation:
    """Quote the lines around spans, each of which has a role. With no spans, quote the start of the text."""
    pieces: list[Piece] = []
    done, ordered = 0, sorted(spans)
    for start, end, role in ordered:
        if start >= done:
            gap = text[done:start]
            if len(gap) > CONTEXT_CHARACTERS * (2 if pieces else 1):
                gap = f"{_start_of(gap) if pieces else ''}{_end_of(gap)}"
            pieces += [Piece(gap), Piece(text[start:end], role)]
            done = end
    rest = text[done:].partition("\n\n")[0] if spans else text
    pieces.append(Piece(_start_of(rest, CONTEXT_CHARACTERS * (1 if spans else 2))))
    lines: list[list[Piece]] = [[]]
    for piece in pieces:
        first, *others = piece.text.split("\n")
        lines[-1].append(Piece(first, piece.role))
        lines += [[Piece(each, piece.role)] for each in others]
    return Quotation([line for line in lines if any(piece.text.strip() for piece in line)])


def _unescaped(quoted: Quotation, title: str) -> Quotation:
    """Return a quotation from a JSON string as it reads, under its record's title."""

    def plain(piece: Piece) -> Piece:
        with suppress(ValueError):
            return Piece(json.loads(f'"{piece.text}"'), piece.role)
        return piece

    heading = [[Piece(shorten(title, MAX_CELL_CHARACTERS))]] if title else []
    return Quotation([*heading, *([plain(piece) for piece in line] for line in quoted.lines)])


def _start_of(text: str, length: int = CONTEXT_CHARACTERS) -> str:
    """Return the first whole lines of a text, or else its first whole words."""
    if len(text) <= length:
        return text
    start = text[:length]
    return f"{start.rpartition(chr(10))[0]}\n…\n" if "\n" in start else f"{start.rsplit(' ', 1)[0]} …\n"


def _end_of(text: str) -> str:
    end = text[-CONTEXT_CHARACTERS:]
    return end.partition("\n")[2] if "\n" in end else f"… {end.split(' ', 1)[-1]}"


def _places(cell: Cell) -> range:
    return range(*cell.span or (0, 0)) if cell.start is None else range(cell.start, cell.start + len(cell.text))


def _grid_of_cells(roles: dict[Cell, str]) -> EvidenceTable:
    """Show cells of one table among their neighbours. A lone record is shown a field to a row."""
    records = next(iter(roles)).record.table.records
    if len(records) == 1:
        cells = records[0].cells
        wanted = [at for at, cell in enumerate(cells) if cell in roles]
        names = [at for at, cell in enumerate(cells) if cell.is_key][:1]
        shown = [cells[at] for at in _around([*wanted, *names], len(cells), MAX_ROWS + 1)]
        rows = [
            [Piece(cell.field), Piece(shorten(cell.text, MAX_CELL_CHARACTERS), roles.get(cell, ""))] for cell in shown
        ]
        return EvidenceTable([], rows, _part_of(len(rows), len(cells), "fields"))
    wanted = [records.index(cell.record) for cell in roles]
    near = [records[at] for at in _around(wanted, len(records), MAX_ROWS)]
    all_cells = [cell for record in near for cell in record.cells]
    columns = list(dict.fromkeys(cell.field for cell in sorted(all_cells, key=lambda cell: not cell.is_key)))
    table = [[_text_of(record, name, roles) for name in columns] for record in near]
    if len({record.parent for record in near}) > 1 and not any(cell.is_key for cell in all_cells):
        columns, table = ["", *columns], [[record.title, *row] for record, row in zip(near, table, strict=True)]
    marked: Roles = {(near.index(cell.record), columns.index(cell.field)): role for cell, role in roles.items()}
    return _grid(columns, table, marked, len(records))


def _text_of(record: Record, field: str, roles: dict[Cell, str]) -> str:
    cells = [cell for cell in record.cells if cell.field == field]
    return ", ".join(cell.text for cell in [cell for cell in cells if cell in roles] or cells)


def _grid(columns: list[str], rows: list[list[str]], roles: Roles, count: int) -> EvidenceTable:
    """Show the cells that have roles, the first column, and as many of their neighbours as fit."""
    down = _around([row for row, _ in roles], len(rows), MAX_ROWS)
    across = _around([0, *(column for _, column in roles if column is not None)], len(columns), MAX_COLUMNS)
    shown = [
        [
            Piece(shorten(text, MAX_CELL_CHARACTERS), roles.get((row, column)) or roles.get((row, None), ""))
            for column, text in enumerate(rows[row])
            if column in across
        ]
        for row in down
    ]
    notes = _part_of(len(down), count, "rows"), _part_of(len(across), len(columns), "columns")
    return EvidenceTable([columns[at] for at in across], shown, ", ".join(filter(None, notes)))


def _around(wanted: list[int], count: int, limit: int) -> list[int]:
    """Return the wanted indexes and their nearest neighbours, in order."""
    chosen = {at for at in wanted if at < count}
    for at in (at + side * step for step in range(limit) for at in wanted or [0] for side in (1, -1)):
        if 0 <= at < count and len(chosen) < limit:
            chosen.add(at)
    return sorted(chosen)


def _part_of(shown: int, count: int, things: str) -> str:
    return f"{shown} of {count:,} {things}" if shown < count else ""
