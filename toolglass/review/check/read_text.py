"""Reading text as records: delimited tables, “name: value” lines, and prose, a clause at a time."""

import re
from itertools import groupby

from toolglass.review.check.records import ALL, Record, Source, Table
from toolglass.review.check.sentences import PRONOUN, Stretch
from toolglass.review.check.units import unit_named
from toolglass.review.check.words import SMALL_WORDS, WORD, stems

LINE = re.compile(r"^[ \t]*(?:[-*•#]+ +|\d{1,3}[.)] +)?(.*?)[ \t\r]*$", re.MULTILINE)
RULE = re.compile(r"[-|:=+ ]+")
LABELLED = re.compile(r"\**([^:=\n|;]{1,70}?)\**(?::\**[ \t]+| ?= ?| [-–—] )(?=\S)")
NEXT_LABEL = re.compile(r"(?:[,;|] |\t| (?=\w+=))\s*(\w[^:=,;|\n]{0,30})(?:: |=)")
NUMBER_IN_LABEL = re.compile(r"\d\D+\d|\(\d")
AMOUNT = re.compile(r"[$€£¥₹]\d")
LEVEL = re.compile(r"(?!/ )\S(?:(?! / ).)*")
BRACKETED = re.compile(r"\[[^\]]*\]")
DIGIT = re.compile(r"\d")
PART = re.compile(r"(?:[^,;|()]|,(?=\d))+")
CLAUSE_END = re.compile(
    r"(?<=[.!?;])\s+(?=[^a-z])|; |\\n|\n|,? (?:but|while|whereas) |, (?:and|or) |(?<=\)), | and (?=[$€£¥₹]?\d)"
)
DELIMITED = {mark: re.compile(rf'[ ]*(?:"((?:[^"]|"")*)"|([^{mark}]*?))[ ]*(?:[{mark}]|$)') for mark in "|\t,;"}
PART_OF_ALL = re.compile(r"\((\d[\d,]*) of (\d[\d,]*) (\w+)\)")
ALIGNED = "  "
DELIMITED[ALIGNED] = re.compile(r"(\S+(?: \S+)*)")
MAX_LABEL_WORDS, MAX_VALUE_WORDS, MAX_LEAD = 7, 12, 200


def read_text(source: Source, parent: Record | None, start: int = 0, end: int | None = None, heading: str = "") -> None:
    """Add the records in a source's text, or in a stretch of it that stands under a heading."""
    text = source.text[:end]
    lines = [
        (max(found.start(1), start), found.end(1))
        for found in LINE.finditer(text)
        if found.end(1) >= start and not RULE.fullmatch(found[1])
    ]
    blocks = [list(block) for is_blank, block in groupby(lines, lambda line: line[0] == line[1]) if not is_blank]
    remarks: list[str] = []
    reader = _Reader(source, parent, remarks, heading)
    for block in blocks:
        reader.read_block(block)
    source.remarks = "\n".join(filter(None, [source.remarks, *remarks]))
    if len(lines) > 2:
        source.rows_covered = ""


def read_prose(
    source: Source, parent: Record | None, start: int, end: int, table: Table | None = None, heading: str = ""
) -> None:
    """Add a record for each clause of a stretch of the source's text."""
    table = table or source.add_table(is_prose=True)
    breaks = [found.span() for found in CLAUSE_END.finditer(source.text, start, end)]
    subject, opening = "", start
    for stop, following in [*breaks, (end, end)]:
        clause, is_joined = source.text[start:stop], source.text[stop:following] == " and "
        if is_joined and ("between" in clause or not DIGIT.search(clause)):
            continue
        if clause:
            record = table.add_record(parent)
            record.heading = f"{heading} {subject}"
            record.lead = source.text[max(opening, start - MAX_LEAD) : start]
            record.add("", start, stop)
        if (clause.endswith((".", "!", "?")) or source.text[stop:following] in ("\n", "\\n")) and not PRONOUN.match(
            source.text, following
        ):
            opening = following
        # In “Meals cost £5 here and £9 abroad”, both figures are about meals.
        subject = subject or DIGIT.split(clause)[0] if is_joined else ""
        start = following


def add_coverage(source: Source, parent: Record | None, used: str, every: str, noun: str = "rows") -> Record:
    """Add the record that says how many rows a result is about, and out of how many."""
    record = source.add_table(is_count=True).add_record(parent)
    record.add(noun, 0, 0, used)
    if used != every:
        record.add(f"{ALL} {noun}", 0, 0, every)
    if every != "1":
        source.rows_covered = f"{'all ' if used == every else ''}{used} {noun}"
    return record


class _Reader:
    def __init__(self, source: Source, parent: Record | None, remarks: list[str], heading: str) -> None:
        self._source, self._text, self._parent = source, source.text, parent
        self._remarks = remarks
        self._tables: dict[str, Table] = {}
        self._heading = heading
        self._unit = self._measure = ""

    def read_block(self, lines: list[Stretch]) -> None:
        """Read lines that have no blank line between them."""
        labelled: list[tuple[re.Match[str], int]] = []
        heading, at = None, 0
        while at < len(lines):
            start, end = lines[at]
            label = LABELLED.match(self._text, start, end)
            if covered := PART_OF_ALL.search(self._text, start, end):
                add_coverage(self._source, self._parent, covered[1], covered[2], covered[3])
            if label and self._is_field(label, end):
                labelled.append((label, end))
                if NUMBER_IN_LABEL.search(label[1]):
                    self._remarks.append(label[1])
                at += 1
                continue
            self._read_labelled(labelled, heading)
            labelled = []
            if taken := self._read_table(lines, at):
                at += taken
                continue
            heading = lines[at] if self._text.count(" ", start, end) < MAX_LABEL_WORDS else None
            if covered and self._text.endswith(":", start, end):
                self._remarks.append(self._text[start:end])
            else:
                read_prose(self._source, self._parent, start, end, self._table("prose", is_prose=True), self._heading)
            # A line that ends in a colon says what the figures below it are.
            self._measure = (
                re.split(r"[(,:]", self._text[start:end])[0].strip() if self._text.endswith(":", start, end) else ""
            )
            if heading and not self._text.endswith(".", start, end):
                self._heading = self._text[start:end]
            at += 1
        self._read_labelled(labelled, heading)

    def _table(self, kind: str, *, is_prose: bool = False) -> Table:
        if kind not in self._tables:
            self._tables[kind] = self._source.add_table(is_prose=is_prose)
        return self._tables[kind]

    def _is_field(self, label: re.Match[str], end: int) -> bool:
        """Say whether a line with a colon is a field or a row, as opposed to a sentence."""
        is_sum = "=" in label[0] and label[1][:1].isdigit()
        if is_sum or (label[1].count(" ") >= MAX_LABEL_WORDS and not self._text[label.end() : end][:1].isdigit()):
            return False
        rest = self._text[label.end() : end]
        small = sum(word in SMALL_WORDS for word in rest.split())
        return small < 3 and (rest.count(" ") < MAX_VALUE_WORDS or ". " not in rest)

    def _cells(self, line: Stretch, mark: str) -> list[Stretch]:
        start, end = line
        if mark == "|":
            start, end = start + self._text.startswith("|", start), end - self._text.endswith("|", start, end)
        cells = [each.span(each.lastindex or 0) for each in DELIMITED[mark].finditer(self._text, start, end)]
        return cells if mark == ALIGNED or self._text.endswith(mark, start, end) else cells[:-1]

    def _read_table(self, lines: list[Stretch], at: int) -> int:
        """Read a table whose headings are on this line. Return how many lines it has, or 0 if there is none."""
        first = self._text[slice(*lines[at])]
        mark = next((mark for mark in DELIMITED if mark in first), None)
        if (
            mark is None
            or first.endswith(".")
            or BRACKETED.fullmatch(first)
            or (mark in (",", ";") and first.count(" ") > 3 * first.count(mark) + 2)
        ):
            return 0
        headings = [self._text[start:end] for start, end in self._cells(lines[at], mark)]
        rows = []
        for place in range(at + 1, len(lines)):
            if len(cells := self._cells(lines[place], mark)) != len(headings):
                break
            rows.append(cells)
        if not rows or len(headings) < 2:
            return 0
        if mark == "," and re.search(r"\d,\d{3}", first):
            return 0
        taken = len(rows) + 1
        if DIGIT.search(headings[0]) and DIGIT.search(self._text, *rows[0][0]):
            # The first line is a row like the others.
            rows.insert(0, self._cells(lines[at], mark))
            headings = [f"column {place}" for place in range(1, len(headings) + 1)]
        table = self._source.add_table()
        for cells in rows:
            record = table.add_record(self._parent)
            for heading, (start, end) in zip(headings, cells, strict=True):
                cell = record.add(heading, start, end)
                if self._unit:
                    cell.give_unit(self._unit)
        return taken

    def _read_labelled(self, lines: list[tuple[re.Match[str], int]], heading: Stretch | None) -> None:
        fields = []
        for label, end in lines:
            if NEXT_LABEL.search(self._text, label.end(), end):
                self._read_row(label, end)
            else:
                fields.append((label, end))
        if self._are_things(fields):
            table = self._source.add_table()
            for label, end in fields:
                self._read_thing(table.add_record(self._parent), label, end)
            for cell in (cell for record in table.records for cell in record.cells[1:] if not cell.field):
                cell.field = self._measure
        elif fields:
            self._read_fields(fields, heading)

    def _read_row(self, label: re.Match[str], end: int) -> None:
        """Read a line such as “Order: 7, Status: open”, or “Order 7: status: open, total: 5”."""
        record = self._table("rows").add_record(self._parent)
        if (inner := LABELLED.match(self._text, label.end(), end)) and "," not in inner[1] and "=" not in label[0]:
            record.add("", *label.span(1)).is_key = True
            label = inner
        name, start = label[1], label.end()
        following = NEXT_LABEL.search(self._text, start, end)
        if not record.cells and following and following[0].endswith("=") and "=" not in label[0]:
            record.add("", *label.span(1)).is_key = True
            name = "description"
        for each in NEXT_LABEL.finditer(self._text, start, end):
            record.add(name, start, each.start())
            name, start = each[1], each.end()
        record.add(name, start, end)

    def _are_things(self, lines: list[tuple[re.Match[str], int]]) -> bool:
        """Say whether each label names a thing, as in “North: 120”, as opposed to a field of one thing."""
        labels = [stems(label[1]) for label, _ in lines]
        if (
            lines[1:]
            and all(re.search(r"(?<!\w)\d", label[1]) for label, _ in lines)
            and len(set(labels)) == len(labels)
        ):
            return True
        shapes = [_shape(self._text[label.end() : end]) for label, end in lines]
        numbered = [shape for shape in shapes if "#" in shape]
        if len(set(labels)) < len(labels) or not numbered:
            return False
        if len(lines) == 1:
            return ", " in self._text[lines[0][0].end() : lines[0][1]]
        return len(numbered) > 1 and max(map(numbered.count, set(numbered))) >= 0.5 * len(shapes) + 0.1

    def _read_thing(self, record: Record, label: re.Match[str], end: int) -> None:
        names = list(LEVEL.finditer(self._text, *label.span(1)))
        for place, name in enumerate(names, 1):
            # In “North / May”, the two together say which record it is.
            record.add(f"column {place}" if names[1:] else "", *name.span()).is_key = place == 1
        for part in PART.finditer(self._text, label.end(), end):
            text = part[0].strip(" .")
            if text:
                start = part.start() + part[0].index(text)
                cell = record.add("", start, start + len(text))
                words = [
                    word for word in WORD.findall(text) if word.isalpha() and len(word) > 1 and not unit_named(word)
                ]
                has_number = any(value.kind == "number" for value in cell.values)
                cell.field = (
                    " ".join(word for word in words if word not in SMALL_WORDS) if has_number else "description"
                )
                cell.is_field_guessed = True

    def _read_fields(self, lines: list[tuple[re.Match[str], int]], heading: Stretch | None) -> None:
        first = lines[0][0][1]
        table = self._table(f"fields {first}")
        record, previous = None, first
        for label, end in lines:
            if record is None or (label[1] == first != previous):
                record = table.add_record(self._parent)
                if heading and len(table.records) and label is lines[0][0]:
                    record.add("", heading[0], heading[1] - self._text.endswith(":", *heading)).is_key = True
            if len(AMOUNT.findall(self._text, label.end(), end)) > 1:
                read_prose(self._source, record, label.end(), end)
                continue
            cell, previous = record.add(label[1], label.end(), end), label[1]
            if label[1].casefold() in ("unit", "units"):
                self._unit = unit_named(cell.text)


def _shape(text: str) -> str:
    """Return a text up to the end of its first number and the sign after it, with the number blanked."""
    found = re.match(r"(\D{0,12}?)-?\d[\d.,]*( ?[^\w\s,(]?)", text)
    return f"{found[1]}#{found[2].strip()}" if found else ""
