"""Choosing which of a sentence's mentions, or of those before it, a value belongs to."""

import itertools
import re
from dataclasses import dataclass
from functools import cached_property

from toolglass.review.check.data import Data
from toolglass.review.check.mentions import DATE, NAME, TIME, DataMention, Mentions
from toolglass.review.check.records import Key, Record
from toolglass.review.check.sentence_dates import JOINED
from toolglass.review.check.sentences import Sentence

POINTS_BACK = re.compile(
    r"\W*(?:\w+ ){0,3}?\(?(?:on|in|for|at|by|from|of|during|as of|is|was|goes to|to) (?:the |early |late |mid-?"
    r"|order |#)*$|\s*\(\s*$"
)
# A sentence with one of these has moved on from the subject of the one before.
MOVES_ON = re.compile(
    r"\b(?:overall|in all|altogether|together|combined|across"
    r"|throughout(?! the (?:day|night)\b)|all(?! day)|both|every|others?|another|rest|remaining"
    r"|next|following|later|earlier|previous|then|afterwards?|subsequently|since|days|week|weekend|period|one|option"
    r"|alternative"
    r"|(?!\w*west|interest|request|suggest)[a-z]{3,}est|most|least|cheaper|average)\b",
    re.IGNORECASE,
)
COMPARES = re.compile(r"\b(?:than|versus|vs|against|compared|unlike|twice|half|as (?:much|many))\b", re.IGNORECASE)
SETS_AGAINST = re.compile(rf"{COMPARES.pattern}|\b(?:behind|ahead|above|below|after|only to|next to|same as)\b")
NEW_STATEMENT = re.compile(r"(?:, (?:and|but|so|with)|;) (?:the )?$")
VERSUS = re.compile(r"\d\S* (?:versus|vs|against|compared)\b")


@dataclass(eq=False)
class Subject:
    """One or more rival mentions that a value belongs to."""

    mentions: list[DataMention]
    is_carried: bool = False
    """Whether it comes from an earlier sentence."""

    @cached_property
    def keys(self) -> set[Key]:
        return set().union(*(each.keys for each in self.mentions))

    @property
    def field(self) -> str:
        return self.mentions[0].field

    @property
    def written(self) -> str:
        return " and ".join(each.written for each in self.mentions)

    def holds(self, record: Record) -> bool:
        return not self.keys.isdisjoint(record.keys)


class Subjects:
    """What the parts of one answer are about."""

    def __init__(self, data: Data, is_english: bool, question: list[Sentence], first: Sentence | None) -> None:
        self._data, self._question, self._first = data, question, first
        self.mentions = Mentions(data, is_english).of
        self._carried: dict[Sentence, dict[str, Subject]] = {}

    def of(self, sentence: Sentence, start: int, end: int) -> list[Subject]:
        """Return what a stretch of a sentence belongs to: at most one subject for each field."""
        groups = self._groups(sentence, start, end)
        own = {name: subject for name, each in groups.items() if (subject := _nearest(sentence, each, start, end))}
        inherited = self._inherited(sentence)
        if any(name not in (DATE, TIME) and each.mentions[0].is_key for name, each in own.items()):
            inherited = {name: each for name, each in inherited.items() if not each.is_carried or name == DATE}
        return list((inherited | own).values())

    def carried_into(self, sentence: Sentence, rival: DataMention | None) -> DataMention | None:
        """Return the one thing of a rival's kind that a sentence is still about."""
        subject = self._inherited(sentence).get(rival.field) if rival else None
        return subject.mentions[0] if subject and len(subject.mentions) == 1 else None

    def records_of(self, subjects: list[Subject]) -> list[Record]:
        """Return the records that all the subjects hold."""
        if not subjects:
            return []
        index = self._data.records_with
        narrowest = min(subjects, key=lambda each: sum(len(index.get(key, ())) for key in each.keys))
        records = dict.fromkeys(record for key in sorted(narrowest.keys, key=str) for record in index.get(key, ()))
        return [record for record in records if all(each.holds(record) for each in subjects)]

    def _groups(self, sentence: Sentence, start: int = 0, end: int = 0) -> dict[str, list[list[DataMention]]]:
        """Return a sentence's subjects by field. Those in a list, such as “A and B”, stay together."""
        groups: dict[str, list[list[DataMention]]] = {}
        for mention in self.mentions(sentence):
            if mention.is_subject and not (mention.start < end and start < mention.end):
                rivals = groups.setdefault(mention.field, [])
                if (
                    rivals
                    and JOINED.fullmatch(sentence.answer, rivals[-1][-1].end, mention.start)
                    and not _has_own_values(sentence, rivals[-1], mention)
                ):
                    rivals[-1].append(mention)
                else:
                    rivals.append([mention])
        return groups

    def _inherited(self, sentence: Sentence) -> dict[str, Subject]:
        if sentence not in self._carried:
            subjects: dict[str, Subject] = {}
            if sentence is self._first and not MOVES_ON.search(sentence.text):
                subjects = self._asked_about()
            for above in reversed(sentence.above):
                for name, groups in self._groups(above).items():
                    if len(groups) == 1 and (above.is_cell or above.is_heading or not MOVES_ON.search(above.text)):
                        subjects[name] = Subject(groups[0], is_carried=above.text.count(" ") > 8)
            previous = sentence.previous
            if previous and (sentence.starts_with_pronoun or not MOVES_ON.search(sentence.text)):
                subjects |= self._inherited(previous)
                for name, groups in self._groups(previous).items():
                    subjects[name] = Subject([each for group in groups for each in group], is_carried=True)
                    # A date that only says when one value was isn't what the next sentence is about.
                    if name == DATE and (groups[1:] or _trails_a_value(previous, groups[0][0])):
                        del subjects[name]
                subjects.pop(TIME, None)
                if (
                    NAME in subjects
                    and not sentence.starts_with_pronoun
                    and self._hints_at_another(sentence, subjects[NAME])
                ):
                    del subjects[NAME]
            if re.match(r"(?:Grand )?(?:Total|Overall|Sum|Average)\b", sentence.text) and not sentence.above[1:]:
                subjects = {name: each for name, each in subjects.items() if not each.is_carried}
            self._carried[sentence] = subjects
        return self._carried[sentence]

    def _hints_at_another(self, sentence: Sentence, subject: Subject) -> bool:
        """Say whether a sentence calls another thing by a word of its name, as in “the glass one”."""
        own = {word for key in subject.keys for word in key}
        return subject.is_carried and any(
            before.text.casefold() == "the" and word.stem in self._data.key_name_words and word.stem not in own
            for before, word in itertools.pairwise(sentence.words)
        )

    def _asked_about(self) -> dict[str, Subject]:
        """Return the one thing that the question names, which an answer needn't name again."""
        named = [each for part in self._question for each in self.mentions(part) if each.is_key and each.is_subject]
        is_plain = not any(
            MOVES_ON.search(part.text) or re.search(r"\b(?:than|instead|like|similar|else)\b", part.text)
            for part in self._question
        )
        return {named[0].field: Subject(named, is_carried=True)} if len(named) == 1 and is_plain else {}


def _has_own_values(sentence: Sentence, group: list[DataMention], mention: DataMention) -> bool:
    """Say whether two neighbours each have a value, as in “5 in A and B has 6”, and so aren't a list."""
    if len(group) == 1 and sentence.answer[group[0].end : mention.start].strip().startswith(", and"):
        return True
    start, _ = sentence.phrase_at(group[0].start)
    _, end = sentence.phrase_at(mention.start)
    numbers = [each for each in sentence.values if each.kind == "number"]
    return any(start <= each.start < group[0].start for each in numbers) and any(
        mention.end <= each.start < end for each in numbers
    )


def _nearest(sentence: Sentence, groups: list[list[DataMention]], start: int, end: int) -> Subject | None:
    """Choose among rivals the one that a stretch belongs to."""
    if "respectively" in sentence.text:
        mentions = [each for group in groups for each in group]
        numbers = [
            each
            for each in sentence.values
            if each.kind == "number" and not any(other.start <= each.start < other.end for other in mentions)
        ]
        places = [each.start for each in numbers]
        return Subject(
            [mentions[places.index(start)]] if len(places) == len(mentions) and start in places else mentions
        )
    first, last = sentence.phrase_at(start)
    before = [group for group in groups if group[0].start < start]
    after = [group for group in groups if group[0].start >= end]
    is_before_near = bool(before) and before[-1][-1].end > first
    # After a comparison, a value that stands beside neither side may be either's.
    if (
        len(groups) > 1
        and not after
        and COMPARES.search(sentence.answer, sentence.start, start)
        and (not is_before_near or VERSUS.search(sentence.answer, before[-1][-1].end, last + 8))
    ):
        return Subject([each for group in groups for each in group])
    if (
        before
        and after
        and sentence.clause_before(after[0][0].start).endswith(sentence.answer[start : after[0][0].start])
        and ";" in sentence.answer[before[-1][-1].end : start]
    ):
        return Subject(after[0])
    if after and after[0][0].start < last:
        gap = sentence.answer[end : after[0][0].start]
        if not is_before_near or (POINTS_BACK.fullmatch(gap) and not gap.rstrip().endswith(("to", "from"))):
            return Subject(after[0])
    if before and after and not is_before_near and _trails_a_value(sentence, before[-1][0]):
        return Subject(after[0] + before[-1])
    if not before:
        first, last = sentence.phrase_at(after[0][0].start)
        has_own_value = any(
            each.kind == "number"
            and first <= each.start < last
            and not after[0][0].start <= each.start < after[0][0].end
            for each in sentence.values
        )
        # In “5, second only to B”, B isn't what the sentence is about.
        is_aside = first > start and bool(SETS_AGAINST.search(sentence.answer, end, after[0][0].start))
        is_aside = is_aside or bool(NEW_STATEMENT.search(sentence.answer, end, after[0][0].start))
        return None if has_own_value or is_aside else Subject(after[0])
    is_past = not is_before_near and before[-1][0].field in (DATE, TIME) and _trails_a_value(sentence, before[-1][0])
    return None if is_past else Subject(before[-1])


def _trails_a_value(sentence: Sentence, mention: DataMention) -> bool:
    first, _ = sentence.phrase_at(mention.start)
    return any(each.kind == "number" and first <= each.start < mention.start for each in sentence.values)
