"""A text to look values up in."""

import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

import regex

from toolglass.extraction.habits import Habits, habits_of
from toolglass.fields.dates import WrittenDate, dates_in
from toolglass.fields.numbers import WrittenNumber, numbers_in

# Scripts without capitals may not put spaces between words, so each of their letters is a piece of its own.
PIECE = regex.compile(r"\d+|[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]*|[\p{L}\p{N}]\p{M}*")
SORTED_LETTERS = 100

Place = tuple[int, int]


@dataclass
class SourceText:
    text: str
    wider_habits: Habits | None = None
    """The habits of the whole document or sheet, where the text is only a part of it."""
    has_pictures: bool = False
    """The model was also shown the scan, so it may have read what the text lacks."""
    _places: dict[str, list[Place]] = field(default_factory=dict)

    @cached_property
    def dates(self) -> list[WrittenDate]:
        return dates_in(self.text)

    @cached_property
    def days_in_words(self) -> set[date]:
        """The days that are written so that they can be read in only one order."""
        return {each.readings[""] for each in self.dates if "" in each.readings}

    @cached_property
    def numbers(self) -> list[WrittenNumber]:
        """The numbers in the text. Within a date, only the year counts as one."""
        pieces, done = [], 0
        for day in self.dates:
            year = regex.sub(r"\d{4}(*SKIP)(*FAIL)|.", "_", self.text[day.start : day.end], flags=regex.DOTALL)
            pieces += [self.text[done : day.start], self.text[day.start : day.end] if year.isdigit() else year]
            done = day.end
        return numbers_in("".join(pieces) + self.text[done:])

    @cached_property
    def habits(self) -> Habits:
        return habits_of(self.text, self.dates, self.numbers).within(self.wider_habits)

    def numbers_of(self, size: Decimal) -> list[WrittenNumber]:
        """Return the numbers that can be read as this unsigned value."""
        return self._numbers_by_size.get(size, [])

    def places_of(self, words: str) -> list[Place]:
        """Find `words` in the text, ignoring case, spacing and punctuation, but not inside a longer word or number."""
        if not (wanted := plain(words)):
            return [found.span() for found in regex.finditer(regex.escape(words), self.text)]
        joined, first_pieces, last_pieces = self._index
        if wanted not in self._places:
            beginning = wanted[:SORTED_LETTERS]

            def letters_at(start: int) -> str:
                return joined[start : start + len(beginning)]

            starts = self._sorted_starts
            alike = starts[
                bisect_left(starts, beginning, key=letters_at) : bisect_right(starts, beginning, key=letters_at)
            ]
            self._places[wanted] = [
                (first_pieces[start], last_pieces[start + len(wanted)])
                for start in sorted(alike)
                if start + len(wanted) in last_pieces and joined.startswith(wanted, start)
            ]
        return list(self._places[wanted])

    @cached_property
    def _numbers_by_size(self) -> dict[Decimal, list[WrittenNumber]]:
        by_size: dict[Decimal, list[WrittenNumber]] = {}
        for number in self.numbers:
            for size in set(number.readings.values()):
                by_size.setdefault(size, []).append(number)
        return by_size

    @cached_property
    def _sorted_starts(self) -> list[int]:
        """Where each piece starts, in the order of the letters from there on, so that no search reads all the text."""
        joined, first_pieces, _ = self._index
        return sorted(first_pieces, key=lambda start: joined[start : start + SORTED_LETTERS])

    @cached_property
    def _index(self) -> tuple[str, dict[int, int], dict[int, int]]:
        """The text's letters and digits, and where in the text each piece of them starts and ends."""
        found = list(PIECE.finditer(self.text))
        pieces = [_folded(piece[0]) for piece in found]
        edges = list(accumulate(map(len, pieces), initial=0))
        starts = {edge: piece.start() for edge, piece in zip(edges, found, strict=False)}
        ends = {edge: piece.end() for edge, piece in zip(edges[1:], found, strict=True)}
        return "".join(pieces), starts, ends


def plain(words: str) -> str:
    """Return only the letters and digits, in one case."""
    return "".join(map(_folded, PIECE.findall(words)))


def single_spaced_lines(text: str) -> list[str]:
    """Return the lines that aren't empty, with one space between words."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def _folded(piece: str) -> str:
    return unicodedata.normalize("NFKC", piece).casefold()
