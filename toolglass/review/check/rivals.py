"""Finding a value's rivals: others of its kind that fit the sentence better in some word, and worse in none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from toolglass.review.check.answer import Answer
from toolglass.review.check.descriptions import (
    MAX_CELLS,
    Described,
    Descriptions,
    Words,
    field_terms,
    is_running_text,
    kind_of,
    terms,
)
from toolglass.review.check.figures import ABOVE, BELOW, RATE
from toolglass.review.check.records import Cell, Fact, Record
from toolglass.review.check.sentences import Sentence, Stretch
from toolglass.review.check.units import converted, unit_of_field
from toolglass.review.check.words import content_words, is_like

# These may be said of anything, so they pick nothing out.
PLAIN_VERBS = content_words(
    "cost take get need use make come go give allow include set stand please contact took got gave came"
)
PLAIN = PLAIN_VERBS | content_words(
    "currently right still usually day week month year hour time date number amount value total within after before "
    "least new one every"
)
NAMED_AS = re.compile(r"\b(?:is|are|was|were|be|by)\b|^ to $|^[\s:,(–-]*$")
OWN_LABEL = re.compile(r"\s*(?:(?:for|of|in|as|on|per|an?) (?:the |your )?)?([^\W\d]+)")
COMPOUND = re.compile(r"\w+(?:-\w+)*")


@dataclass
class Said:
    """A value or a name in a sentence, with the facts that it could be."""

    sentence: Sentence
    span: Stretch
    kind: str
    facts: list[Fact]
    in_text: list[Described]
    phrase: Stretch = (0, 0)
    sure: Words = frozenset()
    """The words that are clearly about it."""
    every: Words = frozenset()
    """Those, and any others that may be about it."""
    is_from_the_question: bool = False
    """Whether the question's words describe it too, as they do a bare reply."""


class Rivals:
    """Finds the values that fit a sentence better than the one that it states."""

    def __init__(self, answer: Answer, descriptions: Descriptions, asked: Words) -> None:
        self._answer, self._descriptions, self._asked = answer, descriptions, asked

    def in_records(self, said: Said, fact: Fact) -> Iterator[Fact]:
        """Return the values that fit better in a fact's own record, and then in its column."""
        yield from self._in_record(said, fact)
        yield from self._in_column(said, fact)

    def in_text(self, said: Said, match: Described) -> Iterator[Fact]:
        """Return the values in running text that fit better."""
        rivals = [each for each in self._descriptions.in_text if each.kind == match.kind and each.sure & said.sure]
        for rival in sorted(rivals, key=lambda each: -len(each.sure & said.sure)):
            if self._depends_on_the_question(rival.fact) or not (
                better := said.sure & rival.sure - match.own - PLAIN - match.name
            ):
                continue
            if _fits(said.every - PLAIN_VERBS, match.every - rival.every - rival.name, rival.every) or not _are_alike(
                match, rival
            ):
                continue
            is_in_context = not self._context(said).isdisjoint(match.own - rival.every - PLAIN)
            if better <= match.opening & match.every and len(match.sure - PLAIN) < 3:
                # The value's own clause may go on from the words that fit, as in “and £5 at most”.
                is_better = (
                    bool(match.name or rival.sure - PLAIN <= said.sure)
                    and not is_in_context
                    and bool(match.own - PLAIN - rival.own)
                )
            else:
                is_telling = len(better) * 2 >= len(said.sure - PLAIN - rival.name) and (
                    better <= self._asked or not is_in_context
                )
                is_better = (
                    len(better) > 1
                    or is_telling
                    or _are_parallel(match, rival)
                    or bool(said.sure & match.every & rival.every - PLAIN)
                )
            if is_better:
                yield rival.fact

    def _depends_on_the_question(self, fact: Fact) -> bool:
        """Say whether a value holds only beyond a limit, which a number in the question doesn't reach."""
        asked = [value for each in self._answer.question for value in each.values if value.unit]
        return any(
            limit is not fact.value
            and limit.unit == value.unit
            and (ABOVE if value.number < limit.number else BELOW).search(
                fact.cell.text[: limit.start - (fact.cell.start or 0)]
            )
            for limit in fact.cell.values
            for value in asked
        )

    def _context(self, said: Said) -> Words:
        previous = said.sentence.previous
        return said.every | self._asked | terms(previous.text if previous else "")

    def _in_record(self, said: Said, fact: Fact) -> Iterator[Fact]:
        """Return the record's other fields that the sentence names."""
        if not fact.cell.field or (
            fact.cell.is_key and not re.search(r"\b(?:is|was|by) $", said.sentence.before(said.span[0]))
        ):
            return
        own = field_terms(fact.cell.field)
        for cell in fact.record.cells[:MAX_CELLS]:
            if cell.field != fact.cell.field and (rival := _alternative(fact, cell, said.kind)):
                theirs = field_terms(cell.field)
                telling = theirs - own - PLAIN or (frozenset() if said.kind == "name" else theirs - own)
                # “Assigned” names the field “assignee”.
                better = frozenset(
                    each
                    for each in said.sure - own
                    if each in telling or (len(each) > 4 and any(word.startswith(each) for word in telling))
                )
                if said.kind == "name" and len(better) * 2 <= len(telling) > 1 and not said.is_from_the_question:
                    # One word of “country of birth” doesn't name that field.
                    continue
                # With no other word, “the price” isn't the “old price”.
                if (
                    theirs < own
                    and theirs <= said.sure <= theirs | self._descriptions.of_record(cell)
                    and own - theirs - PLAIN
                    and not unit_of_field(fact.cell.field)
                    and rival.written not in self._answer.text
                ):
                    better = theirs - PLAIN
                if (
                    better
                    and not _fits(said.every, own - theirs, theirs)
                    and self._is_its_label(said, better, own, theirs, cell)
                ):
                    yield rival

    def _is_its_label(self, said: Said, better: Words, own: Words, field: Words, cell: Cell) -> bool:
        """Say whether a field's word is the value's label: nothing else stands between the two, or labels it."""
        text, (start, end) = said.sentence.answer, said.span
        if said.is_from_the_question or said.sentence.is_cell:
            return field - own - PLAIN <= said.sure
        known = (
            field
            | PLAIN
            | self._descriptions.of_record(cell)
            | (self._asked if cell.record.table.records[1:] else frozenset())
        )
        # In “£5 a bottle”, the figure isn't a number of bottles.
        if (rate := RATE.match(text, end)) and field == terms(rate[1]):
            return False
        label = OWN_LABEL.match(text, end, said.phrase[1])
        if label and said.kind != "name" and not content_words(label[1]) <= known:
            return False
        for word in COMPOUND.finditer(text, *said.phrase):
            if any(each.end == word.start() - 1 and each.start != start for each in said.sentence.values):
                continue
            between = text[word.end() : start] if word.start() < start else text[end : word.start()]
            if (
                not better.isdisjoint(terms(word[0]))
                and all(
                    _fits(known, frozenset([each]), frozenset()) or _fits(frozenset([each]), known, frozenset())
                    for each in terms(between)
                )
                and (said.kind != "name" or NAMED_AS.search(between))
            ):
                return True
        return False

    def _in_column(self, said: Said, fact: Fact) -> Iterator[Fact]:
        """Return the same field of the other records that the sentence describes."""
        describe = self._descriptions
        cells = describe.cells_by_field.get(fact.cell.field, [])
        if fact.cell.is_field_guessed and len(fact.record.table.records) <= MAX_CELLS:
            # With no names for the fields, a place in the line stands for one.
            place = fact.record.cells.index(fact.cell)
            cells = [cell for each in fact.record.table.records for cell in each.cells[place : place + 1]]
        for cell in cells if len(cells) <= MAX_CELLS else ():
            if cell.record is fact.record or not (rival := _alternative(fact, cell, said.kind)):
                continue
            own, theirs = describe.of_record(fact.cell, cell.record), describe.of_record(cell, fact.record)
            fields = {each.field for each in fact.record.cells}
            is_described = any(
                each is not cell
                and (each.field in fields or each.is_field_guessed)
                and (words := describe.of_cell(each)) & said.sure - own - PLAIN
                and len(words & said.sure) >= len(words) * (1 / 2 if each.is_key else 2 / 3)
                for each in cell.record.cells[:MAX_CELLS]
            ) or (
                self._is_in_band(cell.record)
                and self._is_in_band(fact.record) is False
                and said.sentence is self._answer.sentences[0]
                and rival.written not in self._answer.text
            )
            if is_described and not _fits(said.every, own - theirs, theirs):
                yield rival

    def _is_in_band(self, record: Record) -> bool | None:
        """Say whether the question's one number is in the range that a record begins with, if it has one."""
        asked = [value for each in self._answer.question for value in each.values if value.kind == "number"]
        cell = record.cells[0]
        ends = [each for each in cell.values if each.kind == "number"]
        if len(asked) != 1 or not ends or (asked[0].unit and ends[-1].unit and kind_of(asked[0]) != kind_of(ends[-1])):
            return None
        number = converted(asked[0].number, asked[0].unit, ends[-1].unit) or asked[0].number
        before = cell.text[: ends[0].start - (cell.start or 0)]
        if len(ends) == 2:
            return ends[0].number <= number <= ends[1].number
        if ABOVE.search(before) or cell.text.endswith("+"):
            return number >= ends[0].number
        return number <= ends[0].number if BELOW.search(before) or before.casefold() == "up to " else None


def _fits(said: Words, words: Words, rivals: Words) -> bool:
    """Say whether any of some words is said, in full or as the start of a word that isn't the rival's."""
    return not said.isdisjoint(words) or any(
        is_like(word, each) or (len(word) == 3 and each.startswith(word)) for each in said - rivals for word in words
    )


def _alternative(fact: Fact, cell: Cell, kind: str) -> Fact | None:
    """Return a cell's value, if it is of a fact's kind and differs from it."""
    if cell.text == fact.cell.text or is_running_text(cell):
        return None
    if kind == "id":
        return Fact.of(cell) if cell.is_id else None
    if kind == "name":
        has_same_case = cell.text[:1].isupper() == fact.cell.text[:1].isupper()
        return Fact.of(cell) if cell.name and has_same_case and not cell.only_value else None
    if not cell.values or (cell.is_id and kind not in ("code", "address")):
        return None
    value = cell.values[0]
    return Fact(cell, value) if kind_of(value) == kind_of(fact.value) and value.meaning != fact.value.meaning else None


def _are_parallel(one: Described, other: Described) -> bool:
    """Say whether two values stand in one sentence, or in sentences that are mostly the same."""
    cell, theirs = one.fact.cell, other.fact.cell
    is_one_sentence = cell is theirs or cell.text in theirs.record.lead or theirs.text in cell.record.lead
    return is_one_sentence or len(one.own & other.own) * 2 >= max(min(len(one.own), len(other.own)), 3)


def _are_alike(match: Described, rival: Described) -> bool:
    """Say whether one value in running text could be mistaken for another."""
    if match.name:
        is_same_name = match.name <= rival.name or rival.name <= match.name
        return not is_same_name and (len(match.name) > 1) == (len(rival.name) > 1)
    return match.fact.value.meaning != rival.fact.value.meaning and not rival.fact.value.is_ordinal
