"""Everything that an answer may draw on, indexed for the questions that the rules ask."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from toolglass.review.check.records import INPUTS, NO, YES, Cell, Fact, Key, Name, Record, Source, Table
from toolglass.review.check.units import currencies_in
from toolglass.review.check.values import Value, When, code_key
from toolglass.review.check.words import WORD, key_words, stem

Slot = tuple[str, str]
"""A field and a unit."""

MAX_NEAR = 300
DIGITS = re.compile(r"\d+(?:[,.]\d+)*")


class Data:
    """An index of sources, which are given with the most relevant first.

    `background` is text that isn't read as records, such as much earlier results and tools' descriptions. What is in
    it supports nothing, but wasn't made up either.
    """

    def __init__(self, sources: list[Source], background: str = "", has_unseen: bool = False) -> None:
        self._has_unseen = has_unseen
        self.sources, self.background = sources, background
        self.tables: list[Table] = [table for source in sources for table in source.tables]
        self.records_with: dict[Key, list[Record]] = defaultdict(list)
        self.cells_named: dict[Name, list[Cell]] = defaultdict(list)
        self.columns: dict[Slot, list[Fact]] = defaultdict(list)
        self.dates: list[Fact] = []
        self.codes: dict[str, list[Fact]] = defaultdict(list)
        self.numbers: list[Fact] = []
        self.typed_numbers: list[Fact] = []
        self.other_readings: dict[float, list[Fact]] = defaultdict(list)
        self.recurring_fields: set[str] = set()
        """The fields that name something in several records of one kind."""
        self._first_with_field: dict[str, Record] = {}
        self.yes_no_fields: dict[str, None] = {}
        for table in self.tables:
            for record in table.records:
                self._add(record)
        self.numbers.sort(key=lambda fact: abs(fact.value.number))
        self._sizes = [abs(fact.value.number) for fact in self.numbers]
        self._rank = {source: place for place, source in enumerate(sources)}

    def _add(self, record: Record) -> None:
        for key in record.keys:
            self.records_with[key].append(record)
        is_prose, is_evidence = record.table.is_prose, record.table.source.is_evidence
        for cell in record.cells:
            if cell.name:
                self.cells_named[cell.name].append(cell)
                first = self._first_with_field.setdefault(cell.field, record)
                if (
                    first is not record
                    and not record.table.has_sections
                    and (first.table.name == record.table.name or first.table.source is not record.table.source)
                ):
                    self.recurring_fields.add(cell.field)
            elif cell.field and len(cell.text) < 6 and cell.text.casefold() in (*YES, *NO, "0"):
                self.yes_no_fields[cell.field] = None
            for value in cell.values:
                fact = Fact(cell, value)
                if value.kind == "number":
                    self.numbers.append(fact)
                    if value.other_number is not None:
                        self.other_readings[value.other_number].append(fact)
                    if not is_evidence:
                        self.typed_numbers.append(fact)
                    elif not is_prose and cell.is_figure:
                        self.columns[cell.field, value.unit].append(fact)
                elif value.key:
                    self.codes[value.key].append(fact)
                else:
                    self.dates.append(fact)

    @cached_property
    def has_results(self) -> bool:
        """Whether there are results, and no picture that a value could have come from instead."""
        return not self._has_unseen and any(source.place.origin == "result" for source in self.sources)

    @cached_property
    def text(self) -> str:
        return "\n".join([*(f"{each.text}\n{each.about}" for each in self.sources), self.background])

    @cached_property
    def vocabulary(self) -> set[str]:
        """The stem of every word anywhere."""
        cells = (
            cell.text for table in self.tables for each in table.records for cell in each.cells if cell.start is None
        )
        words = set(WORD.findall(" ".join([self.text, *cells])))
        return {stem(word) for word in words} | {
            part for word in words if not word.islower() and word.isalpha() for part in key_words(word)
        }

    @cached_property
    def currencies(self) -> set[str]:
        return currencies_in("\n".join(each.text for each in self.sources))

    @cached_property
    def names_with(self) -> dict[str, set[Name]]:
        """The names that have each word."""
        names = defaultdict(set)
        for name in self.cells_named:
            for word in name:
                names[word].add(name)
        return names

    @cached_property
    def names_beginning(self) -> dict[str, list[Name]]:
        """The records' one-word names, by their first four letters."""
        names: dict[str, list[Name]] = defaultdict(list)
        for name, cells in self.cells_named.items():
            if len(name) == 1 and any(cell.is_key for cell in cells[:5]):
                names[name[0][:4]].append(name)
        return names

    @cached_property
    def key_name_words(self) -> set[str]:
        """The words of the names that say which thing a record is about."""
        return {
            word for name, cells in self.cells_named.items() if cells[0].is_key and name[1:] for word in name
        } - self.field_words

    @cached_property
    def field_words(self) -> set[str]:
        return {word for field in self.fields for word in key_words(field)}

    @cached_property
    def fields(self) -> set[str]:
        return {cell.field for table in self.tables for record in table.records[:50] for cell in record.cells}

    @cached_property
    def dated_records(self) -> int:
        return len({fact.record for fact in self.dates if fact.value.when in fact.record.keys}) + sum(
            1
            for each in self.sources
            if each.tables
            and any(isinstance(key, When) for record in each.tables[0].records[:1] for key in record.keys)
        )

    @cached_property
    def whens(self) -> list[When]:
        """The dates that records are about."""
        return [key for key in self.records_with if isinstance(key, When)]

    @cached_property
    def _whens_by_day(self) -> dict[tuple[int | None, int | None], list[When]]:
        days = defaultdict(list)
        for when in self.whens:
            days[when.month, when.day].append(when)
        return days

    def whens_in(self, period: When) -> set[When]:
        """Return the records' dates that fall in a period, such as a day or a month."""
        whens = self._whens_by_day.get((period.month, period.day), []) if period.month and period.day else self.whens
        is_dated = period.month is not None
        wanted = period._replace(weekday=None) if is_dated else period
        return {
            when
            for when in whens
            if (wanted if when.year else wanted._replace(year=None)).fits(when)
            and (when.year or is_dated or not period.year)
        }

    def numbers_near(self, number: float, within: float) -> list[Fact]:
        """Return the facts whose size is near a number's, whatever their sign. The nearest come first."""
        size, within = abs(number), within + abs(number) * 1e-13
        first, last = bisect_left(self._sizes, size - within), bisect_right(self._sizes, size + within)
        first = max(first, min(bisect_left(self._sizes, size) - MAX_NEAR // 2, last - MAX_NEAR))
        facts = self.numbers[first : min(last, first + MAX_NEAR)]
        return sorted(
            facts, key=lambda fact: (not fact.source.is_data, abs(abs(fact.number) - size), self._rank[fact.source])
        )

    def dates_like(self, value: Value) -> list[Fact]:
        """Return the dates that may be the same as one, without going through them all."""
        if not (value.when.month and value.when.day) or value.other_when:
            return self.dates
        return self._dates_by_day.get((value.when.month, value.when.day), [])

    @cached_property
    def _dates_by_day(self) -> dict[tuple[int | None, int | None], list[Fact]]:
        days = defaultdict(list)
        for fact in self.dates:
            for day in {(when.month, when.day) for when in (fact.value.when, fact.value.other_when) if when}:
                days[day].append(fact)
        return days

    @cached_property
    def only_records(self) -> list[Record]:
        """The records of the latest result that has any, if it is about one thing."""
        source = next((each for each in self.sources if each.is_data and not each.gave_nothing), None)
        tables = [each for each in source.tables if each.name != INPUTS and not each.is_prose] if source else []
        return [table.records[0] for table in tables if len(table.records) == 1 and table.records[0].cells][:1]

    @cached_property
    def units(self) -> list[str]:
        return sorted({fact.value.unit for fact in self.numbers})

    @cached_property
    def beginnings(self) -> set[str]:
        """The first five letters of every word, by which other forms of a name are known."""
        return {word[:5] for word in self.vocabulary if len(word) > 4}

    @cached_property
    def _letters(self) -> str:
        return code_key(self.text)

    def has_code(self, key: str) -> bool:
        """Say whether a code or an address is anywhere, however it is spaced."""
        return code_key(key) in self._letters

    @cached_property
    def _remarks(self) -> set[str]:
        text = "\n".join([*(each.remarks for each in self.sources), self.background])
        return {_plain(digits) for digits in DIGITS.findall(text)}

    def is_in_remarks(self, written: str) -> bool:
        """Say whether a value's digits are in text that isn't read as records."""
        parts = DIGITS.findall(written)
        return bool(parts) and all(_plain(each) in self._remarks for each in parts)


def _plain(digits: str) -> str:
    return re.sub(r",|\.0+$|(?<=\.\d)0+$", "", digits)


def numbers_of(records: Iterable[Record]) -> list[Fact]:
    """Return the figures in records, without those that are part of a name."""
    cells = (cell for record in records for cell in record.cells if cell.is_figure)
    return [Fact(cell, value) for cell in cells for value in cell.values if value.kind == "number"]
