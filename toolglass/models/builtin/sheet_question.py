"""A question about a sheet, as the rules that correct the built-in model's query read it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.mentions import COMMON_WORDS, Mention, words_in
from toolglass.sheets.query import Arguments


@dataclass
class SheetQuestion:
    written: str
    dataset: Dataset
    mentions: Sequence[Mention] = ()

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
