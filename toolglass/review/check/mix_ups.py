"""Marking a value that the data has, but for something other than what the words around it say."""

import re
from collections.abc import Iterator

from toolglass.review.check.answer import Answer, evidence_instead, gives
from toolglass.review.check.dates import dates_matching
from toolglass.review.check.descriptions import (
    Descriptions,
    is_running_text,
    kind_of,
    names_in,
    reach_of,
    terms,
    terms_around,
)
from toolglass.review.check.figures import Figure, figures_of
from toolglass.review.check.lookups import SMALL_TALK
from toolglass.review.check.passages import says
from toolglass.review.check.records import INPUTS, Fact
from toolglass.review.check.result import ClaimKind
from toolglass.review.check.rivals import PLAIN, Rivals, Said
from toolglass.review.check.sentences import Sentence, Stretch
from toolglass.review.check.units import units_agree
from toolglass.review.check.values import Value
from toolglass.review.check.words import NEGATION

# After one of these, a sentence may name one thing and give another's value.
TURNS_ASIDE = re.compile(
    r"\b(?:than|unlike|compared|versus|vs|same|instead|other\w*|besides|apart|rest|respectively|too|as well|either"
    r"|plus|top of|(?:in|ex)cluding|whichever|the (?:next|leader|winner)|another|depending"
    r"|(?:(?:up|down)grad|switch)\w* from)\b",
    re.IGNORECASE,
)
STILL_TO_BE = re.compile(r" (?:still )?(?:needs|has(?: yet)?|is (?:yet|waiting|due)) to be\b")
MAX_MATCHES = 20


class MixUps:
    def __init__(self, answer: Answer) -> None:
        self._answer, self._data = answer, answer.data
        self._descriptions = Descriptions(answer.data)
        self._asked = terms(" ".join(each.text for each in answer.question))
        self._rivals = Rivals(answer, self._descriptions, self._asked)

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

    def _stated(self, sentence: Sentence) -> Iterator[Said]:
        mentions, in_text = self._answer.subjects.mentions(sentence), self._descriptions.in_text
        figures = {id(each.value): each for each in figures_of(sentence, mentions)}
        for value in sentence.values:
            facts = self._facts_for(value, figures.get(id(value)))
            facts = [each for each in facts[: MAX_MATCHES + 1] if each.source.is_evidence]
            places = {id(each.value) for each in facts}
            described = [each for each in in_text if id(each.fact.value) in places] if facts else []
            yield Said(sentence, (value.start, value.end), kind_of(value), facts, described)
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
                yield Said(sentence, span, "name", facts, described)
        for mention in mentions:
            is_plain_name = (
                mention.written.islower()
                and " " in mention.written
                and mention.cells
                and mention.cells[0].text.islower()
            )
            if mention.is_whole and mention.cells and (mention.cells[0].is_id or is_plain_name):
                facts = [Fact.of(each) for each in mention.cells[:50] if each.source.is_evidence]
                yield Said(sentence, (mention.start, mention.end), "name" if is_plain_name else "id", facts, [])

    def _facts_for(self, value: Value, figure: Figure | None) -> list[Fact]:
        """Return the facts that a value may have been taken from."""
        if figure:
            if figure.partner or (value.is_word and value.number == 1):
                return []
            near = self._data.numbers_near(value.number, figure.tolerance)
            facts = [each for each in near if units_agree(each.value.unit, value.unit)]
            if value.unit and any(each.value.unit for each in facts):
                facts = [each for each in facts if each.value.unit == value.unit]
            # A number that the user gave may be said of anything.
            return facts if all(each.source.is_evidence for each in facts) else []
        if value.key:
            return self._data.codes.get(value.key, [])
        facts = dates_matching(self._answer, value)[: MAX_MATCHES + 1]
        return facts if value.when.day or value.kind == "time" or all(each.value.is_weekday for each in facts) else []

    def _describe(self, said: Said, alike: list[Stretch]) -> None:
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

    def _is_the_reply(self, said: Said) -> bool:
        """Say whether a value is the bare reply to the question, whose words then describe it."""
        sentences = self._answer.sentences
        is_alone = said.kind == "name" or [kind_of(each) for each in said.sentence.values].count(said.kind) == 1
        return (
            said.sentence is sentences[0]
            and is_alone
            and not SMALL_TALK.match(said.sentence.text)
            and said.sure - PLAIN <= self._asked
        )

    def _object(self, said: Said, stated: list[Said]) -> bool:
        """Object if every place that has the value has a better rival, and say whether that is so."""
        nearby = [
            each
            for each in stated
            if each is not said and (said.is_from_the_question or said.phrase[0] <= each.span[0] < said.phrase[1])
        ]
        taken = {(fact.cell, fact.value.start) for each in [said, *nearby] for fact in each.facts}
        described = {each.fact.cell: each for each in said.in_text}
        rivals = []
        for fact in said.facts:
            if any(each.has_sections for each in fact.source.tables):
                # The parts of one thing repeat its figures under many names.
                return False
            if fact.cell in described:
                found = self._rivals.in_text(said, described[fact.cell])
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
                found = self._rivals.in_records(said, fact)
            rival = next((each for each in found if (each.cell, each.value.start) not in taken), None)
            if rival is None or (said.is_from_the_question and rival.written in self._answer.text):
                return False
            rivals.append((rival, fact))
        if rivals:
            rival, fact = rivals[0]
            kind: ClaimKind = "date" if any(fact.value.when) else "number"
            if said.kind in ("name", "id", "code", "address"):
                kind = "name"
            reason = says(rival) if rival.record.table.is_prose else gives([rival])
            self._answer.add(*said.span, kind, "problem", reason, evidence_instead([rival], fact))
        return bool(rivals)
