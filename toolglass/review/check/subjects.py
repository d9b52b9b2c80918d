"""What each part of an answer speaks of: the names and dates that it mentions, and which of them a value belongs to."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from toolglass.review.check.data import Data
from toolglass.review.check.records import Cell, Key, Name, Record
from toolglass.review.check.sentences import Sentence, Word
from toolglass.review.check.values import Value, When, dated
from toolglass.review.check.words import ORDINALS, SMALL_WORDS, key_words

NAME, DATE, TIME = "(name)", "(date)", "(time)"
JOINED = re.compile(r"\s*(?:,|,? ?(?:and|or|&|/|y|et|und))\s*(?:the |on |in |order |#)*", re.IGNORECASE)
THROUGH = re.compile(r"\s*(?:to|through|until|till|into|[-–—])\s*(?:the |early |late |mid-?)*")
POINTS_BACK = re.compile(
    r"\W*(?:\w+ ){0,3}?\(?(?:on|in|for|at|by|from|of|during|as of|is|was|goes to|to) (?:the |early |late |mid-?"
    r"|order |#)*$|\s*\(\s*$"
)
# A sentence with one of these has moved on from the subject of the one before.
MOVES_ON = re.compile(
    r"\b(?:overall|in all|altogether|together|combined|across|throughout|all|both|every|others?|another|rest|remaining"
    r"|next|following|later|earlier|previous|then|afterwards?|subsequently|since|days|week|weekend|period|one|option"
    r"|alternative"
    r"|[a-z]{3,}est|most|least|cheaper|average)\b",
    re.IGNORECASE,
)
COMPARES = re.compile(r"\b(?:than|versus|vs|against|compared|unlike|twice|half|as (?:much|many))\b", re.IGNORECASE)
SETS_AGAINST = re.compile(rf"{COMPARES.pattern}|\b(?:behind|ahead|above|below|after|only to|next to|same as)\b")
VERSUS = re.compile(r"\d\S* (?:versus|vs|against|compared)\b")
NUMBERED_DAY = re.compile(rf"\b[Tt]he ({'|'.join(ORDINALS)}) day\b(?! of)")


@dataclass(eq=False)
class Mention:
    """A name, category or date of the data, as an answer writes it."""

    start: int
    end: int
    written: str
    keys: set[Key]
    field: str
    """The field that it is a value of. Two mentions with the same field are rivals."""
    cells: Sequence[Cell] = ()
    is_whole: bool = True
    is_key: bool = False
    is_proper: bool = False
    is_span: bool = False
    has_rivals: bool = True
    """Whether other records have its field."""

    @property
    def tells_apart(self) -> bool:
        """Whether it is a category in a table whose records have no names of their own."""
        return self.is_whole and bool(self.cells) and self.cells[0].record.table.lacks_names

    @property
    def is_subject(self) -> bool:
        """Whether values can belong to it."""
        return self.field in (DATE, TIME) or (
            (self.is_key or ((self.is_proper or self.tells_apart) and self.has_rivals))
            and (self.is_whole or len(self.keys) == 1)
        )


@dataclass(eq=False)
class Subject:
    """One or more rival mentions that a value belongs to."""

    mentions: list[Mention]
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
    """The mentions in one answer."""

    def __init__(self, data: Data, is_english: bool, question: list[Sentence], first: Sentence | None) -> None:
        self._question, self._first = question, first
        self._data, self._is_english = data, is_english
        self._mentions: dict[Sentence, list[Mention]] = {}
        self._carried: dict[Sentence, dict[str, Subject]] = {}

    def mentions(self, sentence: Sentence) -> list[Mention]:
        if sentence not in self._mentions:
            found = [*self._names(sentence), *self._dates(sentence), *self._numbered_days(sentence)]
            self._mentions[sentence] = sorted(found, key=lambda each: each.start)
        return self._mentions[sentence]

    def of(self, sentence: Sentence, start: int, end: int) -> list[Subject]:
        """Return what a stretch of a sentence belongs to: at most one subject for each field."""
        groups = self._groups(sentence, start, end)
        own = {name: subject for name, each in groups.items() if (subject := _nearest(sentence, each, start, end))}
        inherited = self._inherited(sentence)
        if any(name not in (DATE, TIME) and each.mentions[0].is_key for name, each in own.items()):
            inherited = {name: each for name, each in inherited.items() if not each.is_carried or name == DATE}
        return list((inherited | own).values())

    def carried_into(self, sentence: Sentence, rival: Mention | None) -> Mention | None:
        """Return the one thing of a rival's kind that a sentence goes on speaking of."""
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

    def _groups(self, sentence: Sentence, start: int = 0, end: int = 0) -> dict[str, list[list[Mention]]]:
        """Return a sentence's subjects by field. Those in a list, such as “A and B”, stay together."""
        groups: dict[str, list[list[Mention]]] = {}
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

    def _names(self, sentence: Sentence) -> Iterable[Mention]:
        words, at = sentence.words, 0
        dates = [value for value in sentence.values if value.kind in ("date", "time")]
        while at < len(words):
            names: set[Name] = self._data.names_with.get(words[at].stem, set())
            run, best = 1, None if names else self._translated(words[at])
            while names:
                best = self._name(sentence, words[at : at + run], names) or best
                if at + run == len(words) or re.search(
                    r"[,;:|(]", sentence.answer[words[at + run - 1].end : words[at + run].start]
                ):
                    break
                names = names & self._data.names_with.get(words[at + run].stem, set())
                run += 1
            if best and not any(
                each.start <= best.start
                and best.end <= each.end
                and (self._data.dated_records > 1 or each.when.day or not best.is_whole)
                for each in dates
            ):
                yield best
                at += len(sentence.words_in(best.start, best.end))
            else:
                at += 1

    def _translated(self, word: Word) -> Mention | None:
        """Return the mention that another language's form of a name makes, as Londres does of London."""
        names = (
            self._data.names_beginning.get(word.stem[:4], []) if not self._is_english and word.text[0].isupper() else []
        )
        if len(names) != 1:
            return None
        return Mention(
            word.start,
            word.end,
            word.text,
            {names[0]},
            NAME,
            self._data.cells_named[names[0]],
            is_key=True,
            is_proper=True,
        )

    def _name(self, sentence: Sentence, words: list[Word], names: set[Name]) -> Mention | None:
        """Return the mention that some words make, if they are a name or a telling part of one."""
        said = tuple(word.stem for word in words)
        start, end = words[0].start, words[-1].end
        is_whole = said in names
        is_capital = words[0].text[0].isupper() and (
            start > sentence.start or is_whole or len(words) > 1 or self._begins_a_name(words[0], names)
        )
        if all(word.text.casefold() in SMALL_WORDS for word in words) and not (
            is_whole and words[0].text.isupper() and start > sentence.start
        ):
            return None
        if all(word.text.isdigit() for word in words):
            if len(words) > 1 and not is_whole:
                return None
            if not self._is_an_id(sentence, words[0], names):
                return None
        elif not is_whole:
            is_plain = words[0].text.casefold() in SMALL_WORDS or words[-1].text.casefold() in SMALL_WORDS
            if is_plain or len(names) > 50 or all(word in self._data.field_words or word.isdigit() for word in said):
                return None
            if not is_capital and len(words) == 1:
                names = {name for name in names if said[0] == name[-1]}
        if not names:
            return None
        cells = self._data.cells_named[said if is_whole else min(names)]
        if (
            is_whole
            and cells[0].text.isupper()
            and words[0].text.islower()
            and len(cells[0].text) < 5
            and words[0].text.isalpha()
        ):
            return None
        main = next((cell for cell in cells[:50] if cell.is_key), cells[0])
        # A name of several words is one even if the answer writes it without its capital.
        is_proper = (is_capital or (is_whole and len(words) > 1 and len(cells) == 1)) and main.text[:1].isupper()
        keys: set[Key] = {said} if is_whole and (main.is_key or is_proper or len(names) > 50) else set(names)
        field = (
            main.field
            if not main.is_key
            else f"(part) {main.record.table.name}"
            if main.record.parent_is_named
            else NAME
        )
        return Mention(
            start,
            end,
            sentence.answer[start:end],
            keys,
            field,
            cells,
            is_whole,
            main.is_key,
            is_proper,
            has_rivals=main.field in self._data.recurring_fields,
        )

    def _begins_a_name(self, word: Word, names: set[Name]) -> bool:
        name = next(iter(names))
        return (
            len(names) == 1 and (name[0] == word.stem or len(name[0]) == 1) and self._data.cells_named[name][0].is_key
        )

    def _is_an_id(self, sentence: Sentence, word: Word, names: set[Name]) -> bool:
        """Say whether digits name a record, as in “order 104”, as opposed to being an amount."""
        value = next((each for each in sentence.values if each.start <= word.start < each.end), None)
        if value is None or value.unit or (value.start, value.end) != (word.start, word.end) or len(names) > 50:
            return False
        cells = [self._data.cells_named[name][0] for name in names]
        before = sentence.before(word.start, 16)
        labels = {label for cell in cells for label in (*key_words(cell.field), *cell.name) if not label.isdigit()}
        is_labelled = before.endswith("#") or not labels.isdisjoint(key_words(before)[-1:])
        return any(cell.is_key for cell in cells) and (
            is_labelled
            or (len(word.text) > 2 and any(cell.name[-1] == word.stem and len(cell.name) < 3 for cell in cells))
        )

    def _dates(self, sentence: Sentence) -> Iterable[Mention]:
        if self._data.dated_records < 2:
            return
        dates = dates_of(sentence, self._data)
        at = 0
        while at < len(dates):
            value, last = dates[at], dates[at]
            keys = self._data.whens_in(value.when) | (
                self._data.whens_in(value.other_when) if value.other_when else set()
            )
            before = sentence.before(value.start).casefold()
            following = dates[at + 1] if at + 1 < len(dates) else None
            gap = sentence.answer[value.end : following.start] if following else ""
            is_span = True
            if (
                following
                and following.kind == value.kind
                and (THROUGH.fullmatch(gap) or (gap.strip(" ,") == "and" and before.endswith("between ")))
            ):
                last, at = following, at + 1
                keys = self._between(keys, self._data.whens_in(last.when))
            elif re.search(r"\b(?:since|after|starting(?: from| in| on)?) (?:\w+[ -])?$", before):
                keys = self._between(keys, set())
            elif re.search(r"\b(?:before|until|through|into) (?:\w+[ -])?$", before):
                keys = self._between(set(), keys)
            else:
                is_span = False
            at += 1
            if keys or (value.kind == "date" and value.when.month):
                written = sentence.answer[value.start : last.end]
                yield Mention(
                    value.start, last.end, written, set(keys), DATE if value.kind == "date" else TIME, is_span=is_span
                )

    def _numbered_days(self, sentence: Sentence) -> Iterable[Mention]:
        """Read “the third day” as the third date that the records have."""
        for found in NUMBERED_DAY.finditer(sentence.answer, sentence.start, sentence.end):
            days = sorted({when[:3] for when in self._data.whens if all(when[:3])})
            for day in days[ORDINALS.index(found[1]) :][:1] if len(days) <= 31 else ():
                yield Mention(*found.span(), found[0], set(self._data.whens_in(When(*day))), DATE)

    def _between(self, first: set[When], last: set[When]) -> set[When]:
        """Return the dates from one period to another. An end that the data doesn't have is left open."""
        start, end = min(map(order, first), default=(0,)), max(map(order, last), default=(9999,))
        return {when for when in self._data.whens if start <= order(when) <= end} | first | last


def order(when: When) -> tuple[int, ...]:
    return when.year or 0, when.month or 0, when.day or when.weekday or 0, when.minute or 0


def dates_of(sentence: Sentence, data: Data) -> list[Value]:
    """Return a sentence's dates and times, after settling the values that only their neighbours show to be dates."""
    values, text = sentence.values, sentence.answer
    has_years = any(fact.value.when.year for fact in data.dates[:200])
    for place, value in enumerate(values):
        if value.kind != "number" or value.unit or value.is_word or value.precision != 1:
            continue
        hours = {fact.value.when.minute for fact in data.dates[:200] if fact.value.when.minute is not None}
        minute = next((each for each in (value.number * 60, value.number * 60 + 720) if each in hours), None)
        if (
            minute
            and re.search(r"\b(?:at|from|until|till|or) $", sentence.before(value.start))
            and re.match(r"\s*(?:[.,;)]|$|(?:and|to|on|in|at|until|o['’]clock)\b)", sentence.after(value.end))
            and not data.numbers_near(value.number, 0)
        ):
            value.kind, value.when = "time", When(minute=int(minute))
            continue
        neighbours = [
            other
            for other in values[max(place - 1, 0) : place + 2]
            if other.kind == "date"
            and other.when.day
            and re.fullmatch(
                r" ?(?:,|,? ?and|to|through|or|[-–]) ?(?:the )?",
                text[min(other.end, value.end) : max(other.start, value.start)],
            )
        ]
        ends_phrase = re.match(r"\s*(?:[.,;:)]|$|(?:and|to|with|at|will|of)\b)", sentence.after(value.end))
        if (
            1 <= value.number <= 31
            and neighbours
            and (value.is_ordinal or (ends_phrase and "," not in sentence.before(value.start, 2)))
        ):
            value.kind, value.when = "date", dated(neighbours[0].when.year, neighbours[0].when.month, int(value.number))
        elif value.is_ordinal and value.number <= 31 and ends_phrase and sentence.before(value.start).endswith("the "):
            value.kind, value.when = "date", When(day=int(value.number))
        elif (
            has_years
            and 1800 <= value.number <= 2100
            and value.end - value.start == 4
            and (
                data.whens_in(When(int(value.number)))
                or re.search(
                    r"\b(?:in|since|by|until|from|to|year|early|late|of) $", sentence.before(value.start), re.IGNORECASE
                )
            )
        ):
            is_figure = any(fact.source.is_data for fact in data.numbers_near(value.number, 0))
            value.kind, value.when = ("number", When()) if is_figure else ("date", When(int(value.number)))
    dates = [
        each
        for each in values
        if each.kind in ("date", "time")
        and not (text.startswith("May ", each.start) and each.start == sentence.start and each.end - each.start == 3)
    ]
    for value, following in itertools.pairwise(dates):
        gap = text[value.end : following.start]
        if (
            value.when.month
            and not value.when.year
            and following.when.year
            and (JOINED.fullmatch(gap) or THROUGH.fullmatch(gap))
            and value.when.month <= (following.when.month or 0)
        ):
            value.when = dated(following.when.year, value.when.month, value.when.day)
    # In “Friday, 6 May”, the date says it all.
    return [
        each
        for each in dates
        if not (each.when[:3] == (None, None, None) and each.kind == "date" and date_after(sentence, each))
    ]


def date_after(sentence: Sentence, weekday: Value) -> Value | None:
    """Return the date that directly follows a weekday."""
    dates = (each for each in sentence.values if each.kind == "date" and each.when.day and each.start >= weekday.end)
    following = next(dates, None)
    return (
        following
        if following and re.fullmatch(r"[ ,(]*(?:the )?", sentence.answer[weekday.end : following.start])
        else None
    )


def _has_own_values(sentence: Sentence, group: list[Mention], mention: Mention) -> bool:
    """Say whether two neighbours each have a value, as in “5 in A and B has 6”, and so are no list."""
    if len(group) == 1 and sentence.answer[group[0].end : mention.start].strip().startswith(", and"):
        return True
    start, _ = sentence.phrase_at(group[0].start)
    _, end = sentence.phrase_at(mention.start)
    numbers = [each for each in sentence.values if each.kind == "number"]
    return any(start <= each.start < group[0].start for each in numbers) and any(
        mention.end <= each.start < end for each in numbers
    )


def _nearest(sentence: Sentence, groups: list[list[Mention]], start: int, end: int) -> Subject | None:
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
        return None if has_own_value or is_aside else Subject(after[0])
    is_past = not is_before_near and before[-1][0].field in (DATE, TIME) and _trails_a_value(sentence, before[-1][0])
    return None if is_past else Subject(before[-1])


def _trails_a_value(sentence: Sentence, mention: Mention) -> bool:
    first, _ = sentence.phrase_at(mention.start)
    return any(each.kind == "number" and first <= each.start < mention.start for each in sentence.values)
