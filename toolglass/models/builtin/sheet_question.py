"""A question about a sheet, as the rules that correct the built-in model's query read it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from toolglass.sheets.column_uses import main_date
from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.mentions import COMMON_WORDS, Mention, words_in
from toolglass.sheets.query import Arguments

ENGLISH = frozenset(("the", "what", "whats", "which", "who", "how", "our", "with", "and", "average", "best", "biggest"))
FOLLOW_UP = re.compile(r"\(Asked before: (.*)\) (.*)")


def follow_up(earlier: str, question: str) -> str:
    """Write a question after the one that it needs to be understood."""
    return f"(Asked before: {earlier}) {question}"


@dataclass
class SheetQuestion:
    written: str
    dataset: Dataset
    mentions: Sequence[Mention] = ()

    @property
    def parts(self) -> list[str]:
        """The question before this one, if this follows it up, and then this one."""
        both = FOLLOW_UP.fullmatch(self.written)
        return list(both.groups()) if both else [self.written]

    @cached_property
    def words(self) -> list[str]:
        return words_in(self.written)

    @cached_property
    def text(self) -> str:
        """The words, with a space on both sides of each."""
        return f" {' '.join(self.words)} "

    @cached_property
    def headings(self) -> set[str]:
        return {word for column in self.dataset.columns for word in words_in(column.name)}

    @cached_property
    def date_column(self) -> Column | None:
        """The column of dates that the question speaks of, or else the first."""
        dates = (each for each in self.dataset.columns if each.kind == "date" and each.values)
        return next((each for each in dates if self.speaks_of(each)), main_date(self.dataset))

    @cached_property
    def is_english(self) -> bool:
        return not ENGLISH.isdisjoint(self.words)

    def has(self, pattern: str) -> bool:
        """Say whether a regular expression matches some whole words."""
        return bool(re.search(f" (?:{pattern}) ", self.text))

    def words_before(self, mention: Mention) -> str:
        start = mention.words.start
        return f" {' '.join(self.words[max(start - 3, 0) : start])} "

    def speaks_of(self, column: Column) -> bool:
        """Say whether the question has a word that is in this column's heading and in no other."""
        others = {word for each in self.dataset.columns if each is not column for word in words_in(each.name)}
        return not (set(words_in(column.name)) - others - COMMON_WORDS).isdisjoint(self.words)

    def column_of(self, given: Arguments) -> Column | None:
        """Return the column of a query, or of one of its filters."""
        return next((each for each in self.dataset.columns if each.name == given.get("column")), None)
