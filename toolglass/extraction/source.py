"""A text to look values up in."""

import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import regex
from pydantic import BaseModel

from toolglass.fields.dates import WrittenDate, dates_in, order_of
from toolglass.fields.numbers import WrittenNumber, decimal_mark_of, numbers_in

# Scripts without capitals may not put spaces between words, so each of their letters is a piece of its own.
PIECE = regex.compile(r"\d+|[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]*|[\p{L}\p{N}]\p{M}*")

Place = tuple[int, int]


class Habits(BaseModel):
    """How a document writes dates and numbers, as far as it shows."""

    date_order: str | None = None
    decimal_mark: str | None = None


@dataclass
class SourceText:
    text: str
    wider_habits: Habits | None = None
    """The habits of the whole document or sheet, where the text is only a part of it."""

    @cached_property
    def dates(self) -> list[WrittenDate]:
        return dates_in(self.text)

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
        wider = self.wider_habits or Habits()
        return Habits(
            date_order=order_of(self.dates) or wider.date_order,
            decimal_mark=decimal_mark_of(self.numbers) or wider.decimal_mark,
        )

    def places_of(self, words: str) -> list[Place]:
        """Find `words` in the text, ignoring case, spacing and punctuation, but not inside a longer word or number."""
        if not (wanted := plain(words)):
            return [found.span() for found in regex.finditer(regex.escape(words), self.text)]
        joined, edges, spans = self._index
        places = []
        for found in regex.finditer(regex.escape(wanted), joined, overlapped=True):
            first, after = bisect_right(edges, found.start()) - 1, bisect_right(edges, found.end()) - 1
            if (edges[first], edges[after]) == found.span():
                places.append((spans[first][0], spans[after - 1][1]))
        return places

    @cached_property
    def _index(self) -> tuple[str, list[int], list[Place]]:
        found = list(PIECE.finditer(self.text))
        pieces = [_folded(piece[0]) for piece in found]
        return "".join(pieces), list(accumulate(map(len, pieces), initial=0)), [piece.span() for piece in found]


def plain(words: str) -> str:
    """Return only the letters and digits, in one case."""
    return "".join(map(_folded, PIECE.findall(words)))


def _folded(piece: str) -> str:
    return unicodedata.normalize("NFKC", piece).casefold()
