"""Finding a value that the data has, but for something else than the words around it say.

One test serves fields, records and running text. A value is mixed up if another of its kind fits the sentence better
in some word, and worse in none.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from toolglass.review.check.answer import Answer, evidence_instead, gives
from toolglass.review.check.dates import dates_matching
from toolglass.review.check.descriptions import (
    MAX_CELLS,
    Described,
    Descriptions,
    Stretch,
    Words,
    field_terms,
    is_running_text,
    kind_of,
    names_in,
    reach_of,
    terms,
    terms_around,
)
from toolglass.review.check.figures import ABOVE, BELOW, RATE, figures_of
from toolglass.review.check.lookups import SMALL_TALK
from toolglass.review.check.passages import says
from toolglass.review.check.records import INPUTS, Cell, Fact, Record
from toolglass.review.check.result import ClaimKind
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.units import converted, unit_of_field, units_agree
from toolglass.review.check.values import Value
from toolglass.review.check.words import NEGATION, content_words, is_like

# These may be said of anything, so they pick nothing out.
PLAIN_VERBS = content_words(
    "cost take get need use make come go give allow include set stand please contact took got gave came"
)
PLAIN = PLAIN_VERBS | content_words(
    "currently right still usually day week month year hour time date number amount value total within after before "
    "least new one every"
)
# After one of these, a sentence may name one thing and give another's value.
TURNS_ASIDE = re.compile(
    r"\b(?:than|unlike|compared|versus|vs|same|instead|other\w*|besides|apart|rest|respectively|too|as well|either"
    r"|plus|top of|(?:in|ex)cluding|whichever|the (?:next|leader|winner)|another|depending"
    r"|(?:(?:up|down)grad|switch)\w* from)\b",
    re.IGNORECASE,
)
NAMED_AS = re.compile(r"\b(?:is|are|was|were|be|by)\b|^ to $|^[\s:,(–-]*$")
OWN_LABEL = re.compile(r"\s*(?:(?:for|of|in|as|on|per|an?) (?:the |your )?)?([^\W\d]+)")
STILL_TO_BE = re.compile(r" (?:still )?(?:needs|has(?: yet)?|is (?:yet|waiting|due)) to be\b")
COMPOUND = re.compile(r"\w+(?:-\w+)*")
MAX_MATCHES = 20


@dataclass
class _Said:
    """A value or a name in a sentence, with the facts that it could be."""

    sentence: Sentence
    span: Stretch
    kind: str
    facts: list[Fact]
    in_text: list[Described]
    phrase: Stretch = (0, 0)
    sure: Words = frozenset()
    every: Words = frozenset()
    is_from_the_question: bool = False


class MixUps:
    def __init__(self, answer: Answer) -> None:
        self._answer, self._data = answer, answer.data
        self._descriptions = Descriptions(answer.data)
        self._asked = terms(" ".join(each.text for each in answer.question))

    def check(self, sentence: Sentence) -> None:
        if sentence.is_heading or sentence.is_question or not self._answer.is_english:
            return
        stated = list(self._stated(sentence))
        # Where a name and a number don't go together, the number is marked.
        for said in sorted(stated, key=lambda each: (each.kind in ("name", "id"), -each.span[0])):
            claims = self._answer.claims_in(*said.span)
            if (
                not 0 < len(said.facts) <= MAX_MATCHES
                or any(each.standing == "worked_out" and len(each.evidence) != 1 for each in claims)
                or any(each.standing == "problem" for each in self._answer.claims_in(*sentence.phrase_at(said.span[0])))
                or sentence.is_denied(said.span[0])
                or (not claims and sentence.answer[said.span[0]].islower() and said.kind.endswith("number"))
                or sentence.is_intended(said.span[0])
                or (said.kind in ("id", "code") and STILL_TO_BE.match(sentence.after(said.span[1])))
            ):
                continue
            self._describe(said, [each.span for each in stated if each.kind == said.kind])
            if TURNS_ASIDE.search(sentence.answer, sentence.start, said.phrase[1]) or NEGATION.search(
                sentence.answer, *said.phrase
            ):
                continue
            if not self._object(said, stated) and self._is_the_reply(said):
                said.sure, said.is_from_the_question = said.sure | self._asked, True
                said.every |= self._asked | terms(sentence.answer[:2_000])
                self._object(said, stated)

    def _stated(self, sentence: Sentence) -> Iterator[_Said]:
        mentions, in_text = self._answer.subjects.mentions(sentence), self._descriptions.in_text
        figures = {id(each.value): each for each in figures_of(sentence, mentions)}
        for value in sentence.values:
            if figure := figures.get(id(value)):
                near = (
                    []
                    if value.is_word and value.number == 1
                    else self._data.numbers_near(value.number, figure.tolerance)
                )
                facts = [each for each in near if units_agree(each.value.unit, value.unit)]
                facts = (
                    [each for each in facts if each.value.unit == value.unit]
                    if any(each.value.unit and value.unit for each in facts)
                    else facts
                )
                # A number that the user gave may be said of anything.
                facts = [] if figure.partner or not all(each.source.is_evidence for each in facts) else facts
            elif value.key:
                facts = self._data.codes.get(value.key, [])
            else:
                facts = dates_matching(self._answer, value)[: MAX_MATCHES + 1]
                facts = (
                    facts
                    if value.when.day or value.kind == "time" or all(kind_of(each.value) == "weekday" for each in facts)
                    else []
                )
            facts = [each for each in facts[: MAX_MATCHES + 1] if each.source.is_evidence]
            places = {id(each.value) for each in facts}
            described = [each for each in in_text if id(each.fact.value) in places] if facts else []
            yield _Said(sentence, (value.start, value.end), kind_of(value), facts, described)
        for span in names_in(sentence.answer, sentence.start, sentence.end, sentence.values):
            name = terms(sentence.answer[slice(*span)])
            described = [each for each in in_text if each.name and (name <= each.name or each.name <= name)]
            most = max((len(each.name & name) for each in described), default=0)
            described = [each for each in described if len(each.name & name) == most]
            cells = [
                cell for each in mentions if each.start < span[1] and span[0] < each.end for cell in each.cells[:50]
            ]
            cells = [each for each in cells if not each.record.table.is_prose]
            facts = [Fact.of(each) for each in cells if each.source.is_evidence] + [each.fact for each in described]
            is_a_name = span[0] > sentence.start or any(each.name <= name for each in described) or cells
            if facts and is_a_name:
                yield _Said(sentence, span, "name", facts, described)
        for mention in mentions:
            is_plain_name = (
                mention.written.islower()
                and " " in mention.written
                and mention.cells
                and mention.cells[0].text.islower()
            )
            if mention.is_whole and mention.cells and (mention.cells[0].is_id or is_plain_name):
                facts = [Fact.of(each) for each in mention.cells[:50] if each.source.is_evidence]
                yield _Said(sentence, (mention.start, mention.end), "name" if is_plain_name else "id", facts, [])

    def _describe(self, said: _Said, alike: list[Stretch]) -> None:
        sentence, text = said.sentence, said.sentence.answer
        if said.kind in ("name", "time"):
            # In “Ann's doctor is Bo”, the other name is the subject.
            first, last = sentence.phrase_at(said.span[0])
            alike = [each for each in alike if not first <= each[0] < last]
        sure, wide = reach_of(text, (sentence.start, sentence.end), said.span, alike)
        said.phrase = max(sure[0], sentence.clause_at(said.span[0])[0]), sure[1]
        said.sure = terms_around(text, said.phrase, said.span)
        above = [terms(each.text) for each in sentence.above[:14]]
        if sentence.is_cell:
            said.sure = said.sure.union(*above[:2])
        said.every = said.sure.union(terms_around(text, wide, said.span), *above)
        said.every |= {word.text for word in sentence.words if word.text.isdigit() and word.start != said.span[0]}
        if sentence.previous and sentence.starts_with_pronoun:
            said.every |= terms(sentence.previous.text)

    def _is_the_reply(self, said: _Said) -> bool:
        """Say whether a value is the bare reply to the question, whose words then describe it."""
        sentences = self._answer.sentences
        is_alone = said.kind == "name" or [kind_of(each) for each in said.sentence.values].count(said.kind) == 1
        return (
            said.sentence is sentences[0]
            and is_alone
            and not SMALL_TALK.match(said.sentence.text)
            and said.sure - PLAIN <= self._asked
        )

    def _object(self, said: _Said, stated: list[_Said]) -> bool:
        """Object if every place that has the value has a better rival, and say whether that is so."""
        is_near = [
            each
            for each in stated
            if each is not said and (said.is_from_the_question or said.phrase[0] <= each.span[0] < said.phrase[1])
        ]
        taken = {(fact.cell, fact.value.start) for each in [said, *is_near] for fact in each.facts}
        described = {each.fact.cell: each for each in said.in_text}
        rivals = []
        for fact in said.facts:
            if any(each.has_sections for each in fact.source.tables):
                # The parts of one thing repeat its figures under many names.
                return False
            if fact.cell in described:
                found = self._in_text(said, described[fact.cell])
            elif fact.record.table.name == INPUTS and said.facts[1:]:
                continue
            elif (
                is_running_text(fact.cell)
                or (
                    fact.record.table.is_series
                    and (said.kind == "date" or len(fact.record.table.records) > MAX_MATCHES // 2)
                )
                or fact.source.is_calculation
            ):
                return False
            else:
                found = (each for search in (self._in_record, self._in_column) for each in search(said, fact))
            rival = next((each for each in found if (each.cell, each.value.start) not in taken), None)
            if rival is None or (said.is_from_the_question and rival.written in self._answer.text):
                return False
            rivals.append((rival, fact))
        if rivals:
            rival, fact = rivals[0]
            kind: ClaimKind = (
                "name"
                if said.kind in ("name", "id", "code", "address")
                else "date"
                if any(fact.value.when)
                else "number"
            )
            reason = says(rival) if rival.record.table.is_prose else gives([rival])
            self._answer.add(*said.span, kind, "problem", reason, evidence_instead([rival], fact))
        return bool(rivals)

    def _in_text(self, said: _Said, match: Described) -> Iterator[Fact]:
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

    def _context(self, said: _Said) -> Words:
        previous = said.sentence.previous
        return said.every | self._asked | terms(previous.text if previous else "")

    def _in_record(self, said: _Said, fact: Fact) -> Iterator[Fact]:
        """Return the record's other fields that the sentence names."""
        if not fact.cell.field or (
            fact.cell.is_key and not re.search(r"\b(?:is|was|by) $", said.sentence.before(said.span[0]))
        ):
            return
        own = field_terms(fact.cell.field)
        for cell in fact.record.cells[:MAX_CELLS]:
            if cell.field != fact.cell.field and (rival := _like(fact, cell, said.kind)):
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
                    and self._is_tied(said, better, own, theirs, cell)
                ):
                    yield rival

    def _is_tied(self, said: _Said, better: Words, own: Words, field: Words, cell: Cell) -> bool:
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
        # In “£5 a bottle”, the figure is no number of bottles.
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

    def _in_column(self, said: _Said, fact: Fact) -> Iterator[Fact]:
        """Return the same field of the other records that the sentence describes."""
        describe = self._descriptions
        cells = describe.cells_by_field.get(fact.cell.field, [])
        if fact.cell.is_field_guessed and len(fact.record.table.records) <= MAX_CELLS:
            # With no names for the fields, a place in the line stands for one.
            place = fact.record.cells.index(fact.cell)
            cells = [cell for each in fact.record.table.records for cell in each.cells[place : place + 1]]
        for cell in cells if len(cells) <= MAX_CELLS else ():
            if cell.record is fact.record or not (rival := _like(fact, cell, said.kind)):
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


def _like(fact: Fact, cell: Cell, kind: str) -> Fact | None:
    """Return a cell's value, if it is of a fact's kind and differs from it."""
    if cell.text == fact.cell.text or is_running_text(cell):
        return None
    if kind == "id":
        return Fact.of(cell) if cell.is_id else None
    if kind == "name":
        return (
            Fact.of(cell)
            if cell.name and cell.text[:1].isupper() == fact.cell.text[:1].isupper() and not cell.only_value
            else None
        )
    value = None if kind not in ("code", "address") and cell.is_id else next(iter(cell.values), None)
    return (
        Fact(cell, value)
        if value and kind_of(value) == kind_of(fact.value) and not _is_same(value, fact.value)
        else None
    )


def _is_same(one: Value, other: Value) -> bool:
    return (one.number, one.when, one.key) == (other.number, other.when, other.key)


def _are_parallel(one: Described, other: Described) -> bool:
    """Say whether two values stand in one sentence, or in sentences that are mostly the same."""
    cell, theirs = one.fact.cell, other.fact.cell
    is_one_sentence = cell is theirs or cell.text in theirs.record.lead or theirs.text in cell.record.lead
    return is_one_sentence or len(one.own & other.own) * 2 >= max(min(len(one.own), len(other.own)), 3)


def _are_alike(match: Described, rival: Described) -> bool:
    """Say whether one value in running text could be mistaken for another."""
    if match.name:
        return not (match.name <= rival.name or rival.name <= match.name) and (len(match.name) > 1) == (
            len(rival.name) > 1
        )
    return not _is_same(match.fact.value, rival.fact.value) and not rival.fact.value.is_ordinal
