"""The words that say what a value is: those around it in a sentence, or its field's and its record's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from toolglass.review.check.data import Data
from toolglass.review.check.number_words import NUMBER_WORDS
from toolglass.review.check.records import INPUTS, Cell, Fact, Record, Source
from toolglass.review.check.sentences import CLAUSE_BREAK, Stretch
from toolglass.review.check.units import measure_of
from toolglass.review.check.values import Value, values_in
from toolglass.review.check.words import SMALL_WORDS, WORD, key_words, stem

Words = frozenset[str]

CAPITALS = re.compile(r"(?<![\w'’])[A-ZÀ-Þ][^\W\d_]+(?:[ -][A-ZÀ-Þ][^\W\d_]+)*(?!\w)")
PHRASAL = re.compile(r"([A-Za-z]+)[-_](in|out|up|off)(?![a-z])")
BREAK = re.compile(rf"{CLAUSE_BREAK.pattern}|\b(?:or|with|featuring|which)\b")
AMOUNT = "#"
# With more running text than this, a value's rivals are too many to weigh.
MAX_TEXTS, MAX_TEXT_CHARACTERS, MAX_CELLS = 1_500, 600, 60


class Described(NamedTuple):
    """A value or a name in the data, with its words."""

    fact: Fact
    kind: str
    sure: Words
    """The words that are clearly about it."""
    own: Words
    """Those, and the ones that may be about it or its neighbour."""
    every: Words
    """Those, and the ones that it may take over from the start of its sentence or from a heading."""
    opening: Words
    """The words that its sentence has before any value, and its heading's."""
    name: Words


def terms(text: str) -> Words:
    """Return a text's words as stems, with its days and times in one spelling."""
    found, rest = set(), text
    for value in values_in(text) if any(map(str.isdigit, text)) else ():
        if value.kind in ("number", "time") or value.when.day:
            rest = f"{rest[: value.start]}{' ' * (value.end - value.start)}{rest[value.end :]}"
        if value.when.minute is not None:
            found.add(f"@{value.when.minute}")
        if value.when.day:
            found.add(f"@{value.when.month}-{value.when.day}")
        if value.is_ordinal or value.unit:
            found.add(f"{value.number:.0f}" if value.is_ordinal else _amount(value))
    words = (each for each in WORD.findall(rest.casefold()) if each not in SMALL_WORDS and each not in NUMBER_WORDS)
    found |= {stem(each) for each in words if not each.isdigit()}
    return frozenset(found | {stem(verb + particle) for verb, particle in PHRASAL.findall(rest)})


def _amount(value: Value) -> str:
    return f"{AMOUNT}{value.number:g}{value.unit}"


def field_terms(field: str) -> Words:
    return frozenset([*key_words(field), *(stem(verb + particle) for verb, particle in PHRASAL.findall(field))])


def kind_of(value: Value) -> str:
    """Return a value's kind. Only another of the same kind can be mistaken for it."""
    if value.kind == "number":
        return f"{measure_of(value.unit)} number"
    return "weekday" if value.is_weekday else value.kind


def names_in(text: str, start: int, end: int, values: Sequence[Value]) -> list[Stretch]:
    """Return the runs of capitalised words, without a small word at the start."""
    names = []
    for found in CAPITALS.finditer(text, start, end):
        words = [each for each in WORD.finditer(text, *found.span()) if each[0].casefold() not in SMALL_WORDS]
        if words and not any(each.start < found.end() and words[0].start() < each.end for each in values):
            names.append((words[0].start(), words[-1].end()))
    return names


def reach_of(text: str, whole: Stretch, span: Stretch, alike: Iterable[Stretch]) -> tuple[Stretch, Stretch]:
    """Return the stretch that is clearly about a value, and the one that may be, given the others of its kind."""
    others = [each for each in alike if each != span]
    left = max((end for _, end in others if end <= span[0]), default=None)
    right = min((start for start, _ in others if start >= span[1]), default=None)
    before = [each.span() for each in BREAK.finditer(text, left or whole[0], span[0])]
    after = [each.span() for each in BREAK.finditer(text, span[1], right or whole[1])]
    if left is None:
        first = widest_first = whole[0]
    else:
        first, widest_first = (before[-1][1], before[0][1]) if before else (span[0], whole[0])
    if right is None:
        last, widest_last = after[0][0] if after else whole[1], whole[1]
    else:
        last, widest_last = (after[0][0], after[-1][0]) if after else (span[1], whole[1])
    return (first, last), (widest_first, widest_last)


def terms_around(text: str, stretch: Stretch, span: Stretch) -> Words:
    return terms(f"{text[stretch[0] : span[0]]} ; {text[span[1] : stretch[1]]}")


def is_running_text(cell: Cell) -> bool:
    """Say whether a cell is a clause or a list, as opposed to one value or one name."""
    return cell.record.table.is_prose or (
        not cell.is_key and (len(cell.values) > 1 or (not cell.name and not cell.values and ", " in cell.text))
    )


class Descriptions:
    """Describes the data's values, each when it is first needed."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self._capitals: dict[Source, set[str]] = {}
        self._of_cell: dict[Cell, Words] = {}

    @cached_property
    def in_text(self) -> list[Described]:
        """The values and names in running text. It is empty if there is too much of that."""
        cells = []
        for record in self._records():
            cells += [each for each in record.cells if is_running_text(each) and len(each.text) < MAX_TEXT_CHARACTERS]
            if len(cells) > MAX_TEXTS:
                return []
        return [each for cell in cells for each in self._describe(cell)]

    def _records(self) -> Iterable[Record]:
        tables = (each for each in self._data.tables if each.source.is_evidence and each.name != INPUTS)
        return (record for table in tables for record in table.records)

    @cached_property
    def cells_by_field(self) -> dict[str, list[Cell]]:
        """The cells of the tables that are short enough for a sentence to pick a record by describing it."""
        cells = defaultdict(list)
        for record in self._records():
            if len(record.table.records) <= MAX_CELLS and not record.table.is_prose:
                for cell in record.cells:
                    cells[cell.field].append(cell)
        return cells

    def of_cell(self, cell: Cell) -> Words:
        if cell not in self._of_cell:
            words = {each for each in terms(cell.text[:MAX_TEXT_CHARACTERS]) if each[0] != AMOUNT}
            value = cell.only_value
            if cell.is_id:
                words.add(cell.text)
            elif value and value.unit and cell is cell.record.cells[0]:
                # A record with no name goes by its first figure, as “the 12-month plan” does.
                words.add(_amount(value))
            self._of_cell[cell] = frozenset(words)
        return self._of_cell[cell]

    def of_record(self, cell: Cell, rival: Record | None = None) -> Words:
        """Return the words in the rest of a cell's record, and in those that it is a part of and a rival isn't."""
        words: set[str] = set()
        record: Record | None = cell.record
        while record and (rival is None or record not in (rival, rival.parent) or record is cell.record):
            words.update(*(self.of_cell(each) for each in record.cells[:MAX_CELLS] if each is not cell))
            record = record.parent
        return frozenset(words)

    def _inner_capitals(self, source: Source) -> set[str]:
        """Return the words that have a capital inside a sentence."""
        if source not in self._capitals:
            self._capitals[source] = set(re.findall(r"(?<=[a-z,:] )[A-Z]\w+", source.text))
        return self._capitals[source]

    def _describe(self, cell: Cell) -> Iterable[Described]:
        text, offset, record = cell.text, cell.start or 0, cell.record
        values = values_in(text)
        found = [((each.start - offset, each.end - offset), kind_of(each), each) for each in cell.values]
        for start, end in names_in(text, 0, len(text), values):
            # Any word has a capital at the start of a sentence.
            if (
                start
                or " " in text[start:end]
                or not record.table.is_prose
                or text[:end] in self._inner_capitals(cell.source)
            ):
                found.append(((start, end), "name", Value("code", start + offset, end + offset)))
        label = field_terms(cell.field) | (frozenset() if record.table.is_prose else terms(record.title))
        around = terms(f"{record.heading} ; {record.lead} ; {record.title}") if found else frozenset()
        whole = f"{record.lead}{text}"
        first = next((each.start for each in values_in(whole)), len(whole)) if found else 0
        opening = terms(f"{record.heading} ; {record.title} ; {whole[:first]}")
        for span, kind, value in found:
            sure, own = reach_of(
                text,
                (0, len(text)),
                span,
                (
                    each
                    for each, other, _ in found
                    if other == kind and (kind != "name" or (" " in text[slice(*each)]) == (" " in text[slice(*span)]))
                ),
            )
            name = terms(text[slice(*span)]) if kind == "name" else frozenset()
            yield Described(
                Fact(cell, value),
                kind,
                terms_around(text, sure, span) | label,
                terms_around(text, own, span) | label,
                (around | terms(text[: own[1]])) - name | label,
                opening,
                name,
            )
