"""Finding where a sentence mentions the data's names, categories and dates."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from toolglass.review.check.data import Data
from toolglass.review.check.records import MAX_TITLE_WORDS, Cell, Key, Name
from toolglass.review.check.sentence_dates import THROUGH, dates_of, order
from toolglass.review.check.sentences import Sentence, Word
from toolglass.review.check.values import When
from toolglass.review.check.words import ORDINALS, SMALL_WORDS, key_words

# These stand in for a field's name. A part is a record inside a named one, as a line is in an order.
NAME, PART, DATE, TIME = "(name)", "(part)", "(date)", "(time)"
PUNCTUATION = re.compile(r"[,;:|(]")
NUMBERED_DAY = re.compile(rf"\b[Tt]he ({'|'.join(ORDINALS)}) day\b(?! of)")


@dataclass(eq=False)
class DataMention:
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


class Mentions:
    """The mentions in one answer and its question."""

    def __init__(self, data: Data, is_english: bool) -> None:
        self._data, self._is_english = data, is_english
        self._mentions: dict[Sentence, list[DataMention]] = {}

    def of(self, sentence: Sentence) -> list[DataMention]:
        if sentence not in self._mentions:
            found = [*self._names(sentence), *self._dates(sentence), *self._numbered_days(sentence)]
            self._mentions[sentence] = sorted(found, key=lambda each: each.start)
        return self._mentions[sentence]

    def _names(self, sentence: Sentence) -> Iterable[DataMention]:
        words, at = sentence.words, 0
        dates = [value for value in sentence.values if value.kind in ("date", "time")]
        while at < len(words):
            names: set[Name] = self._data.names_with.get(words[at].stem, set())
            run, best = 1, None if names else self._translated(words[at])
            has_punctuation = False
            while names:
                if not has_punctuation or self._is_written_out(sentence, words[at : at + run]):
                    best = self._name(sentence, words[at : at + run], names) or best
                if at + run == len(words) or run > MAX_TITLE_WORDS:
                    break
                if PUNCTUATION.search(sentence.answer, words[at + run - 1].end, words[at + run].start):
                    has_punctuation = True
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

    def _is_written_out(self, sentence: Sentence, words: list[Word]) -> bool:
        """Say whether words are a whole name with its own punctuation. Any other comma or bracket ends a name."""
        cells = self._data.cells_named.get(tuple(word.stem for word in words), [])
        written = sentence.answer[words[0].start : words[-1].end].casefold()
        return any(written in cell.text.casefold() for cell in cells[:5])

    def _translated(self, word: Word) -> DataMention | None:
        """Return the mention that another language's form of a name makes, as Londres does of London."""
        names = (
            self._data.names_beginning.get(word.stem[:4], []) if not self._is_english and word.text[0].isupper() else []
        )
        if len(names) != 1:
            return None
        return DataMention(
            word.start,
            word.end,
            word.text,
            {names[0]},
            NAME,
            self._data.cells_named[names[0]],
            is_key=True,
            is_proper=True,
        )

    def _name(self, sentence: Sentence, words: list[Word], names: set[Name]) -> DataMention | None:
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
        if is_whole and len(names) <= 50:
            # A category stands for the longer names beside it, and not for those of another result.
            names = {name for name in names if self._is_beside(name, main)} | {said}
        keys: set[Key] = {said} if is_whole and (main.is_key or is_proper or len(names) > 50) else set(names)
        field = main.field
        if main.is_key:
            field = f"{PART} {main.record.table.name}" if main.record.parent_is_named else NAME
        return DataMention(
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

    def _is_beside(self, name: Name, cell: Cell) -> bool:
        return any(each.source is cell.source for each in self._data.cells_named[name][:50])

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

    def _dates(self, sentence: Sentence) -> Iterable[DataMention]:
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
                yield DataMention(
                    value.start, last.end, written, set(keys), DATE if value.kind == "date" else TIME, is_span=is_span
                )

    def _numbered_days(self, sentence: Sentence) -> Iterable[DataMention]:
        """Read “the third day” as the third date that the records have."""
        for found in NUMBERED_DAY.finditer(sentence.answer, sentence.start, sentence.end):
            days = sorted({when[:3] for when in self._data.whens if all(when[:3])})
            for day in days[ORDINALS.index(found[1]) :][:1] if len(days) <= 31 else ():
                yield DataMention(*found.span(), found[0], set(self._data.whens_in(When(*day))), DATE)

    def _between(self, first: set[When], last: set[When]) -> set[When]:
        """Return the dates from one period to another. An end that the data doesn't have is left open."""
        start, end = min(map(order, first), default=(0,)), max(map(order, last), default=(9999,))
        return {when for when in self._data.whens if start <= order(when) <= end} | first | last
