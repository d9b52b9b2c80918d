"""What is known so far about which rows are totals. Each rule in `totals.py` reads this and adds to it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from toolglass.sheets import total_words
from toolglass.sheets.dataset import Role
from toolglass.sheets.total_evidence import (
    Row,
    holds_sums,
    is_near,
    points_for_word,
    significant_digits,
)

# From DOUBTFUL points a row is data with a doubt, from LIKELY a total with a doubt, and from CERTAIN a total.
DOUBTFUL, LIKELY, CERTAIN = 3, 4, 6
# How many earlier totals a higher one may reach back over, as a year's does over its weeks.
REACH = 60
MAX_STATISTICS = 8


@dataclass
class Scores:
    """Rows go by their positions in `rows`."""

    rows: list[Row]
    usual_labels: int
    ends_in_zero: bool = False
    """Whether the last row has a written 0, and not only empty cells."""
    roles: dict[int, Role] = field(default_factory=dict)
    doubtful: set[int] = field(default_factory=set)
    """The rows that could also be read the other way, whether they were taken for totals or not."""
    opening: int | None = None
    """A row among them that was counted, but may be an opening balance."""

    def __post_init__(self) -> None:
        self.width = len(self.rows[0].numbers) if self.rows else 0
        self.word_uses = Counter(word for row in self.rows for word in row.words)
        self.hints = {word: points for word in self.word_uses if (points := points_for_word(word))}
        for word in [word for word, points in self.hints.items() if points == 2]:
            # “Total North” isn't a name if other rows are labelled North.
            if (rest := total_words.HAS_TOTAL.sub("", word).strip(" :-–")) != word and rest in self.word_uses:
                self.hints[word] = 3
        self.hinted_cells = sum(self.word_uses[word] for word in self.hints)
        self.balance_words = {word for word in self.hints if total_words.NAMES_A_BALANCE.search(word)}
        if all(map(total_words.MAY_BE_A_NAME.search, self.balance_words)):
            for name in self.balance_words - {word for row in self.rows[-2:] for word in row.words}:
                del self.hints[name]
        self.is_unsigned = all(min(row.numbers, default=0) >= 0 for row in self.rows)
        self.summed: set[int] = set()
        """The rows that are certainly data, as a total is exactly their sum."""

    def data_rows(self) -> list[int]:
        return [at for at in range(len(self.rows)) if at not in self.roles]

    def hint(self, at: int) -> int:
        """Return the points that a row earns for its words alone."""
        hints = self.hints
        return max([hints.get(word, 0) for word in self.rows[at].words], default=0) if hints else 0

    def judge(self, places: list[int], points: int, role: Role = "total") -> bool:
        """Act on the points that rows earned, and return whether they were left out."""
        if not self.summed.isdisjoint(places):
            return False
        if points >= LIKELY:
            self.roles |= dict.fromkeys(places, role)
        if points >= CERTAIN:
            self.doubtful.difference_update(places)
        elif points >= DOUBTFUL:
            self.doubtful.update(places)
        return points >= LIKELY

    def vouch_for_summed(self, totals: list[int]) -> None:
        """Settle that rows are data if the total above or below them is exactly their sum."""
        for above, below in pairwise([-1, *totals, len(self.rows)]) if totals else ():
            added = self.sums(group := list(range(above + 1, below)))
            for at in (above, below):
                if 0 <= at < len(self.rows) and holds_sums(self.rows[at], added):
                    self.summed.update(each for each in group if not self.hint(each))
                    if len(group) > 1 and self.hint(at) and self.roles.get(at) == "total":
                        self.doubtful.discard(at)

    @cached_property
    def figure_uses(self) -> Counter[float]:
        return Counter(figure for row in self.rows for figure in row.numbers)

    def is_ordinary(self, row: Row) -> bool:
        """Say whether a row is as fully described as any, or only has labels that other rows have too."""
        return self.usual_labels > 2 or (bool(row.words) and all(self.word_uses[word] > 1 for word in row.words))

    def agreement(self, at: int, added: tuple[float, ...]) -> int:
        """Return a point for each digit that agrees after the first, less one for each column that doesn't."""
        pairs = [(own, total) for own, total in zip(self.rows[at].numbers, added, strict=True) if own and total]
        agreeing = {own for own, total in pairs if is_near(own, total)}
        differing = sum(own not in agreeing for own, _ in pairs)
        digits = sum(map(significant_digits, agreeing)) - (0 if len(agreeing) > 1 and not differing else 1)
        return max(min(digits - min(differing, 3), CERTAIN), 0)

    def sums(self, places: list[int]) -> tuple[float, ...]:
        return tuple(map(sum, zip(*(self.rows[at].numbers for at in places), strict=True))) or (0.0,) * self.width
