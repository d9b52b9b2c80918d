"""Results cut into short statements, each of which can be quoted, and finding those that bear on a sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from toolglass.review.check.records import INPUTS, Cell, Record, Source, Table
from toolglass.review.check.result import Evidence, Span
from toolglass.text import shorten, well_formed

if TYPE_CHECKING:
    from toolglass.knowledge.word_index import WordIndex

MAX_CELLS, MAX_CHARACTERS = 10, 500
JSON_KEY = re.compile(r"""["'][\w ]+["']:\s*["']?$""")


@dataclass(frozen=True)
class Statement:
    """A sentence of prose, or a record's fields."""

    source: Source
    start: int
    end: int
    text: str
    """The stretch as a model reads it, with the heading or the record's name in front."""
    is_prose: bool


class Statements:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources

    @cached_property
    def _all(self) -> list[Statement]:
        return [each for source in self.sources for each in _statements_of(source)]

    @cached_property
    def index(self) -> "WordIndex | None":
        from toolglass.knowledge.word_index import WordIndex

        return WordIndex(each.text for each in self._all) if self._all else None

    def closest(self, text: str, count: int) -> list[Statement]:
        """Return the statements that share the most telling words with a text, the closest first."""
        if self.index is None:
            return []
        scores = self.index.scores(text)
        return [self._all[at] for at in (-scores).argsort(kind="stable")[:count] if scores[at] > 0]


def quoted(source: Source, start: int, end: int, *, is_against: bool) -> Evidence:
    """Return a stretch of a source as evidence. Its words are the source's own, and never a model's."""
    return Evidence(
        role="instead" if is_against else "match",
        place=source.place,
        label=source.label,
        span=Span(start=start, end=end),
        value=shorten(well_formed(source.text[start:end]), 200),
    )


def _statements_of(source: Source) -> Iterator[Statement]:
    if source.gave_nothing and source.text.strip():
        yield _statement(source, 0, min(len(source.text), MAX_CHARACTERS), [source.text], is_prose=True)
    for table in source.tables:
        if table.is_prose:
            yield from _sentences(table)
        elif table.name != INPUTS:
            for record in table.records:
                yield from _fields(record)


def _sentences(table: Table) -> Iterator[Statement]:
    """Join the check's clauses into sentences again, as a condition belongs with what it limits."""
    source, cells = table.source, [cell for record in table.records for cell in record.cells if _span(cell)]
    first = 0
    for at, cell in enumerate(cells):
        start, end = _span(cells[first])[0], _span(cell)[-1]
        gap = source.text[end : _span(cells[at + 1])[0]] if cells[at + 1 : at + 2] else "\n"
        goes_on = re.fullmatch(r"[,; ]*(?:[a-z]+ )?", gap) and not cell.text.endswith((".", "!", "?"))
        if not goes_on or end - start > MAX_CHARACTERS:
            about = cell.record.heading.strip("#*: ") or cell.record.title
            text = cell.text if first == at else source.text[start:end]
            yield _statement(source, start, end, [about, text], is_prose=True)
            first = at + 1


def _fields(record: Record) -> Iterator[Statement]:
    cells = [cell for cell in record.cells if _span(cell)]
    titles, above = [], record.parent
    while above:
        titles.append(above.title)
        above = above.parent
    about = ", ".join(dict.fromkeys(filter(None, [*reversed(titles), record.title])))
    for first in range(0, len(cells), MAX_CELLS):
        some = cells[first : first + MAX_CELLS]
        fields = (cell.text if cell.is_field_guessed or not cell.field else _field(cell) for cell in some)
        places = [place for cell in some for place in _span(cell)]
        source, start, end = record.table.source, min(places), max(places)
        if key := JSON_KEY.search(source.text, max(start - 60, 0), start):
            start, end = key.start(), end + 1 if source.text.startswith(("'", '"'), end) else end
        yield _statement(source, start, end, [about, f"{', '.join(fields)}."])


def _field(cell: Cell) -> str:
    return f"{cell.field.replace('_', ' ')} is {cell.text}"


def _statement(source: Source, start: int, end: int, parts: list[str], *, is_prose: bool = False) -> Statement:
    text = shorten(well_formed(": ".join(filter(None, parts))), MAX_CHARACTERS)
    return Statement(source, start, end, text, is_prose)


def _span(cell: Cell) -> tuple[int, ...]:
    """Return where a cell starts and ends in its source's text, or nothing if it isn't written there."""
    return cell.span or () if cell.start is None else (cell.start, cell.start + len(cell.text))
