"""Telling a table's totals and balances from its data.

Sums agree by chance, and a customer may be called Total, so no one sign decides. A row earns points for adding up
other rows (more for each digit that agrees), for its position, for lacking what other rows have, and for its words.
The points say whether it is data, a total, or in doubt.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, permutations, product
from math import log10
from statistics import fmean, median

from toolglass.sheets import total_words
from toolglass.sheets.dataset import Role
from toolglass.sheets.total_evidence import (
    ROUNDING,
    Row,
    headed_groups,
    holds_sums,
    is_near,
    pieces_of,
    points_for_word,
    shared_end,
    significant_digits,
    summed_groups,
)

# From DOUBTFUL points a row is data with a doubt, from LIKELY a total with a doubt, and from CERTAIN a total.
DOUBTFUL, LIKELY, CERTAIN = 3, 4, 6
# How many earlier totals a higher one may reach back over, as a year's does over its weeks.
REACH = 60
ROUNDED_SHARE = 0.001
COMMON_USES = 2
MAX_STATISTICS = 8
MAX_CHAINED_COLUMNS = 6
# A budget or a statement, whose groups are found by trying every row, is no longer than this.
MAX_REPORT_ROWS = 1_000


@dataclass
class Totals:
    """Finds the totals among rows. Rows go by their positions in `rows`."""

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
        self._width = len(self.rows[0].numbers) if self.rows else 0
        self._uses = Counter(word for row in self.rows for word in row.words)
        self._hints = {word: points for word in self._uses if (points := points_for_word(word))}
        for word in [word for word, points in self._hints.items() if points == 2]:
            # “Total North” is no name if other rows are labelled North.
            if (rest := total_words.HAS_TOTAL.sub("", word).strip(" :-–")) != word and rest in self._uses:
                self._hints[word] = 3
        self._hinted_cells = sum(self._uses[word] for word in self._hints)
        self._balance_words = {word for word in self._hints if total_words.NAMES_A_BALANCE.search(word)}
        if all(map(total_words.MAY_BE_A_NAME.search, self._balance_words)):
            for name in self._balance_words - {word for row in self.rows[-2:] for word in row.words}:
                del self._hints[name]
        if not self._width:
            return
        self._is_unsigned = all(min(row.numbers) >= 0 for row in self.rows)
        self._summed: set[int] = set()
        self._take_named()
        self._vouch_for_summed([at for at in range(len(self.rows)) if at in self.roles or self._hint(at) >= 3])
        self._take_statistics()
        self._take_chain()
        self._take_running_results()
        for places in (range(len(self.rows)), range(len(self.rows))[::-1]):
            self._take_sums(places)
        for column in range(self._width)[::-1][:MAX_CHAINED_COLUMNS]:
            self._take_label_for_all(column)
        self._take_derived()
        self._take_groups_among_single_rows()
        self._take_closing_lines()
        self._weigh_remaining_words()
        self._doubt_lookalikes()
        self._weigh_near_sum()
        self._weigh_unnamed_zero()
        self._weigh_unnamed_mean()
        self._doubt_opening()
        self._confirm_grand_total()
        self._weigh_rows_below_the_end()

    def _data(self) -> list[int]:
        return [at for at in range(len(self.rows)) if at not in self.roles]

    def _hint(self, at: int) -> int:
        hints = self._hints
        return max([hints.get(word, 0) for word in self.rows[at].words], default=0) if hints else 0

    def _judge(self, places: list[int], points: int, role: Role = "total") -> bool:
        """Act on the points that rows earned, and return whether they were left out."""
        if not self._summed.isdisjoint(places):
            return False
        if points >= LIKELY:
            self.roles |= dict.fromkeys(places, role)
        if points >= CERTAIN:
            self.doubtful.difference_update(places)
        elif points >= DOUBTFUL:
            self.doubtful.update(places)
        return points >= LIKELY

    def _take_named(self) -> None:
        """Take the rows that say what they are, even if their figures are wrong."""
        for at, row in enumerate(self.rows):
            hint, is_bare = self._hint(at), row.is_sparse and len(row.words) == 1
            if row.has_formula:
                self._judge([at], CERTAIN)
            elif hint and self._balance_words.intersection(row.words):
                self._judge([at], LIKELY, "balance")
            elif is_bare and hint >= 3:
                is_undated = row.labels <= 1
                self._judge([at], CERTAIN if is_undated else LIKELY)
            elif is_bare and hint and row.labels <= 1 and self.usual_labels > 2:
                self._judge([at], LIKELY)
        self._confirm_balances()

    def _vouch_for_summed(self, totals: list[int]) -> None:
        """Settle that rows are data if the total above or below them is exactly their sum."""
        for above, below in pairwise([-1, *totals, len(self.rows)]) if totals else ():
            added = self._sums(group := list(range(above + 1, below)))
            for at in (above, below):
                if 0 <= at < len(self.rows) and holds_sums(self.rows[at], added):
                    self._summed.update(each for each in group if not self._hint(each))
                    if len(group) > 1 and self._hint(at) and self.roles.get(at) == "total":
                        self.doubtful.discard(at)

    def _take_statistics(self) -> None:
        """Take the last rows if they are named for a mean, a maximum or the like, and hold it. Max is a name too."""
        data, named = self._data(), {}
        last_break = max((at for at in data[-MAX_STATISTICS:] if self.rows[at].follows_break), default=len(self.rows))
        for at in data[-MAX_STATISTICS:][::-1]:
            row = self.rows[at]
            word = next(filter(total_words.IS_STATISTIC.fullmatch, row.words), None)
            if word and (row.is_sparse or self.usual_labels <= 1):
                named[at] = word.casefold()
            elif not (self._hint(at) or row.is_sparse or at >= last_break):
                break
        first = min(named, default=0)
        columns = zip(*(self.rows[at].numbers for at in data if at < first), strict=True)
        filled = [[value for value in column if value] or [0] for column in columns]
        for at, word in sorted(named.items()) if filled else ():
            row = self.rows[at]
            statistics: list[Callable[[list[float]], float]] = (
                [max] if "max" in word else [min] if "min" in word else [fmean, median, len]
            )
            agrees = any(
                own and abs(own - statistic(column)) <= abs(own) / 100
                for own, column in zip(row.numbers, filled, strict=True)
                for statistic in statistics
            )
            is_apart = row.is_sparse or row.follows_break or at - 1 in self.roles
            if agrees:
                self._judge([at], CERTAIN if is_apart else LIKELY)
            elif is_apart:
                self._judge([at], DOUBTFUL)

    def _confirm_balances(self) -> None:
        """Settle the balances that the rows between them lead from one to the other."""
        balances = [at for at, role in self.roles.items() if role == "balance"]
        for first, last in pairwise(balances):
            moved = self._sums([at for at in range(first + 1, last) if at not in self.roles])
            opening, closing = self.rows[first].numbers, self.rows[last].numbers
            # The balance may have a column of its own, beside one of amounts or two of money in and out.
            changes = [*moved, *(a - b for a, b in permutations(moved, 2))]
            if any(b and is_near(b - a, change) for a, b in zip(opening, closing, strict=True) for change in changes):
                self.doubtful -= {first, last}

    def _take_chain(self) -> None:
        """Take the subtotals if all rows fall into groups that each end, or each begin, with their own sum."""
        data = self._data()
        for column in range(self._width)[::-1][:MAX_CHAINED_COLUMNS]:
            for places in (data, data[::-1]):
                values = [self.rows[at].numbers[column] for at in places]
                # A grand total, at either end, is a third of everything.
                whole = sum(values)
                ends = [end for end in (len(values) - 1, 0) if values and is_near(values[end] * 3, whole, 3)]
                for end in [*ends, None]:
                    rest = [index for index in range(len(values)) if index != end]
                    groups = [[places[rest[i]] for i in group] for group in summed_groups([values[i] for i in rest])]
                    if len(groups) < 2 or sum(len(group) > 2 for group in groups) * 2 < len(groups):
                        continue
                    totals = [group[-1] for group in groups] + ([] if end is None else [places[end]])
                    if self._judge(totals, self._points_for_chain(groups, column, has_grand_total=end is not None)):
                        self._vouch_for_summed(sorted(self.roles))
                        return

    def _points_for_chain(self, groups: list[list[int]], column: int, *, has_grand_total: bool) -> int:
        totals, full = [self.rows[group[-1]] for group in groups], [group for group in groups if len(group) > 2]
        digits = sum(self._agreement(group[-1], self._sums(group[:-1])) for group in full)
        points = digits + sum(min(len(group) - 2, 2) for group in full)
        marks = min(self._hint(group[-1]) for group in groups)
        whole = sum(row.numbers[column] for row in totals)
        if has_grand_total or any(is_near(self.rows[at].numbers[column], whole) for at in self.roles):
            marks += 3
        shared = set.intersection(*(pieces_of(row.words) for row in totals))
        if shared and not any(shared <= pieces_of(self.rows[at].words) for group in groups for at in group[:-1]):
            marks += 3
        elif all(row.is_sparse for row in totals):
            marks += 2
        if marks:
            return points + marks
        # With only arithmetic to go by, round figures fall into such groups by chance, above all if some are negative.
        if self.usual_labels > 2 or not self._is_unsigned:
            return points if digits >= len(full) * 3 else min(digits - len(full), DOUBTFUL)
        return points if digits >= len(full) * 2 else min(points, LIKELY)

    def _take_running_results(self) -> None:
        """Take the rows that each give the result so far, as a statement's gross, operating and net profit do.

        Its costs may be written with a minus or without.
        """
        data = self._data()
        for column, sign in product(range(self._width)[:MAX_CHAINED_COLUMNS] if data else (), (1, -1)):
            running, results = self.rows[data[0]].numbers[column], list[int]()
            for above, at in pairwise(data):
                value = self.rows[at].numbers[column]
                if value and is_near(value, running) and above != data[0] and above not in results[-1:]:
                    results.append(at)
                else:
                    running += sign * value
            digits = sum(significant_digits(self.rows[at].numbers[column]) - 1 for at in results)
            is_chain = len(results) > 1 and results[-1] == data[-1] and digits >= len(results)
            points = min(digits + len(results) - 1, CERTAIN if len(results) > 2 else LIKELY)
            if is_chain and self.usual_labels <= 2 and self._judge(results, points):
                return

    def _take_sums(self, places: range) -> None:
        """Take each row that adds up the data before it, back to the start, a break or an earlier total."""
        sums, count = (0.0,) * self._width, 0
        starts: list[tuple[tuple[float, ...], int, int]] = [(sums, 0, places[0])]
        is_downwards = places.step > 0
        for at in places:
            row = self.rows[at]
            if at in self.roles:
                starts.append((sums, count, at + places.step))
                continue
            hint = self._hint(at)
            is_marked = hint > 0 or row.is_sparse
            for index in (*range(len(starts) - 1, max(len(starts) - (REACH if is_marked else 3), 0), -1), 0):
                before, counted, first = starts[index]
                if count == counted or not any(
                    own and -ROUNDING * 2 < own - now + then < ROUNDING * 2
                    for own, now, then in zip(row.numbers, sums, before, strict=True)
                ):
                    continue
                added = tuple(now - then for now, then in zip(sums, before, strict=True))
                # Rows that cancel out, such as a payment and its refund, leave a sum of one term.
                is_copy = not row.is_sparse and row.numbers == self.rows[at - places.step].numbers
                points = self._points_for_sum(at, added, 1 if is_copy else count - counted, is_at_end=at == places[-1])
                if not is_downwards and at != places[-1] and self._may_be_a_name(at, added):
                    points = min(points, DOUBTFUL)
                if is_downwards and count - counted > 1 and points >= DOUBTFUL and self._opens_balance(first, at):
                    self._judge([first, at], points + 2, "balance")
                elif not self._judge([at], points):
                    continue
                del starts[index + 1 :]
                starts.append((sums, count, at + places.step))
                break
            else:
                if is_downwards and row.follows_break:
                    starts.append((sums, count, at))
                sums, count = tuple(map(float.__add__, sums, row.numbers)), count + 1
                if not is_downwards and row.follows_break:
                    starts.append((sums, count, at - 1))

    def _points_for_sum(self, at: int, added: tuple[float, ...], terms: int, *, is_at_end: bool) -> int:
        row, hint = self.rows[at], self._hint(at)
        is_bare = self.usual_labels > 0 and row.labels == 0
        if terms == 1:
            # Two equal rows are common, so the figure is no evidence.
            if hint >= 3:
                return CERTAIN if self.roles else LIKELY
            if hint and any(map(self._hint, self.roles)) and len(self._hints) > 2 and self.rows[at - 1].follows_break:
                return CERTAIN
            return DOUBTFUL if is_bare and not row.words else 0
        agreement = self._agreement(at, added)
        # With nothing negative to cancel out, one row is seldom as large as five others together.
        is_too_large = is_at_end and terms >= 5 and self._is_unsigned
        points = agreement + hint + sum([terms >= 3, is_too_large or (terms >= 6 and agreement > 1)])
        if is_at_end and terms >= 3 and not agreement:
            # Round figures say little, but a last row that adds up several is worth a doubt.
            points += 1
        points += 3 if is_bare else 1 if row.is_sparse else 0
        if is_at_end:
            points += 2 if hint or row.is_sparse else 1
        elif not (hint or row.is_sparse or self._is_unsigned):
            # Money in and out adds up to little, so some row is often equal to it.
            points -= 3
        elif not (hint or is_bare or (terms >= 3 and agreement > 1 and self._is_unsigned)):
            points -= 1
        if not (hint or row.is_sparse or is_at_end):
            points -= self._points_by_chance(at, added)
        if hint >= 3:
            points += 3
        elif hint:
            # “Total Expenses” may be a name, but hardly beside “Total Income”.
            points = points + 4 if len(self._hints) > 1 else max(points, DOUBTFUL)
        elif not row.is_sparse and self._is_ordinary(row):
            points -= 2
        return points

    def _points_by_chance(self, at: int, added: tuple[float, ...]) -> int:
        """Return how much of a row's agreement luck explains: in a long table, or with a figure that many rows have."""
        agreeing = [own for own, total in zip(self.rows[at].numbers, added, strict=True) if own and is_near(own, total)]
        is_common = all(self._figure_uses[own] > COMMON_USES for own in agreeing)
        return max(int(log10(len(self.rows))) - 1, self._agreement(at, added) if is_common else 0)

    @cached_property
    def _figure_uses(self) -> Counter[float]:
        return Counter(figure for row in self.rows for figure in row.numbers)

    def _may_be_a_name(self, at: int, added: tuple[float, ...]) -> bool:
        """Say whether a row is described like the others, is the only one with its hint, and has a round figure."""
        row, is_alone = self.rows[at], self._hinted_cells == 1
        return self.usual_labels > 1 and not row.is_sparse and is_alone and not self._agreement(at, added)

    def _is_ordinary(self, row: Row) -> bool:
        """Say whether a row is as fully described as any, or only has labels that other rows have too."""
        return self.usual_labels > 2 or (bool(row.words) and all(self._uses[word] > 1 for word in row.words))

    def _agreement(self, at: int, added: tuple[float, ...]) -> int:
        """Return a point for each digit that agrees after the first, less one for each column that doesn't."""
        pairs = [(own, total) for own, total in zip(self.rows[at].numbers, added, strict=True) if own and total]
        agreeing = {own for own, total in pairs if is_near(own, total)}
        differing = sum(own not in agreeing for own, _ in pairs)
        digits = sum(map(significant_digits, agreeing)) - (0 if len(agreeing) > 1 and not differing else 1)
        return max(min(digits - min(differing, 3), CERTAIN), 0)

    def _opens_balance(self, first: int, last: int) -> bool:
        """Say whether a sum's first term is named like the sum, and unlike the rest, as two balances are."""
        if first in self.roles or self._hint(last):
            return False
        opening, closing = (" ".join(self.rows[at].words).casefold() for at in (first, last))
        if not opening or opening in closing:
            return False
        shared = shared_end(opening, closing)
        between = (" ".join(self.rows[at].words).casefold() for at in range(first + 1, last))
        return len(shared) >= (4 if shared.isascii() else 2) and not any(shared in each for each in between)

    def _take_label_for_all(self, column: int) -> None:
        """Take the rows of a label, such as “All regions”, that come to as much as all the others together."""
        data = self._data()
        if not (whole := sum(self.rows[at].numbers[column] for at in data)):
            return
        sums: defaultdict[str, float] = defaultdict(float)
        for at in data:
            for word in set(self.rows[at].words):
                sums[word] += self.rows[at].numbers[column]
        for word in [word for word, total in sums.items() if is_near(total * 2, whole)][:REACH]:
            places = [at for at in data if word in self.rows[at].words]
            others, hint = len(data) - len(places), self._hints.get(word, 0)
            is_repeated = sum(is_near(self.rows[at].numbers[column], sums[word]) for at in data) > 1
            if others >= len(places) * 2 and not is_repeated and (hint or self.usual_labels <= 2 or len(places) > 1):
                points = significant_digits(sums[word]) - 1 + (hint + 2 if hint else 0)
                points += sum([others >= len(places) * 3, len(places) > 1])
                if self._judge(places, points):
                    return
        # Published figures are rounded one by one, so their total is a little off.
        nearly = [word for word, total in sums.items() if abs(total * 2 - whole) < abs(total) * ROUNDED_SHARE]
        for word in nearly[:REACH] if self.usual_labels <= 2 else ():
            places = [at for at in data if word in self.rows[at].words]
            if len(data) >= len(places) * 3 and significant_digits(sums[word]) > 3:
                self._judge(places, DOUBTFUL)

    def _take_derived(self) -> None:
        """Take the rows that follow a total and are worked out from others: a profit, an average or a maximum."""
        data = self._data()
        for at in data if self.roles else ():
            if self.roles.get(at - 1) != "total":
                continue
            row, is_closing = self.rows[at], at + 1 == len(self.rows) or at + 1 in self.roles
            is_closing = is_closing or self.rows[at + 1].follows_break
            earlier = [self.rows[each].numbers for each in range(max(at - REACH * 5, 0), at) if each in self.roles]
            differences = (tuple(map(float.__sub__, *pair)) for pair in permutations(earlier[-4:], 2))
            agreeing = [
                each for each in differences if any(a and is_near(a, b) for a, b in zip(row.numbers, each, strict=True))
            ]
            if agreeing:
                self._judge([at], self._agreement(at, agreeing[0]) + (CERTAIN if is_closing else DOUBTFUL - 1))
            elif any(map(total_words.IS_STATISTIC.fullmatch, row.words)) and (row.is_sparse or is_closing):
                self._judge([at], LIKELY)

    def _take_groups_among_single_rows(self) -> None:
        """Judge the totals above groups that make up most of a report, whose other lines have no breakdown."""
        data = self._data()
        if self.usual_labels > 2 or not self._is_unsigned or len(data) > MAX_REPORT_ROWS:
            return
        data = [at for at in data if at not in self._summed]
        for column in range(self._width)[::-1][:MAX_CHAINED_COLUMNS]:
            groups = headed_groups([self.rows[at].numbers[column] for at in data], REACH)
            totals = [data[group[0]] for group in groups]
            digits = sum(significant_digits(self.rows[at].numbers[column]) - 1 for at in totals)
            if len(groups) > 1 and digits >= len(groups) and sum(map(len, groups)) * 3 >= len(data) * 2:
                self._judge(totals, LIKELY if digits > 3 else DOUBTFUL)
                return

    def _take_closing_lines(self) -> None:
        """Take the line that ends each section under one name and has no labels, as a ledger's “Net movement” does."""
        ends = [
            at
            for at in self._data()
            if self.usual_labels
            and not self.rows[at].labels
            and (at + 1 == len(self.rows) or self.rows[at + 1].follows_break)
        ]
        uses = Counter(word for at in ends for word in self.rows[at].words)
        names = {word for word, count in uses.items() if 1 < count == self._uses[word]}
        self._judge([at for at in ends if names.intersection(self.rows[at].words)], LIKELY, "balance")

    def _weigh_rows_below_the_end(self) -> None:
        """Judge a few rows, such as a target, below a mean or the total of all above. They may be late entries."""
        last = max(self.roles, default=0)
        trailing = list(range(last + 1, len(self.rows)))
        if self.roles.get(last) != "total" or not 0 < len(self.rows) - last - 1 <= MAX_STATISTICS:
            return
        above, row = [at for at in self._data() if at < last], self.rows[last]
        is_statistic = any(map(total_words.IS_STATISTIC.fullmatch, row.words))
        is_grand_total = any(map(total_words.IS_TOTAL.fullmatch, row.words)) and holds_sums(row, self._sums(above))
        if len(above) > 1 and last not in self.doubtful and (is_statistic or is_grand_total):
            # A target and the gap to it add up to the total too.
            self._summed.difference_update(trailing)
            self._judge(trailing, LIKELY if self.usual_labels <= 1 else DOUBTFUL, "note")

    def _weigh_remaining_words(self) -> None:
        """Judge the rows that are called totals but add nothing up: stale totals, or names."""
        data = self._data()
        hinted = [at for at in data if self._hint(at) >= 2]
        plain = sorted(set(data).difference(hinted))
        whole, has_totals = self._sums(plain), "total" in self.roles.values()
        largest = [max(each) for each in zip(*(self.rows[at].numbers for at in plain), strict=True)]
        for at in hinted if plain else ():
            row, hint = self.rows[at], self._hint(at)
            is_at_end = at < plain[0] or at > plain[-1]
            is_large = any(own and own >= most for own, most in zip(row.numbers, largest, strict=True))
            shares = [own / total for own, total in zip(row.numbers, whole, strict=True) if own and total]
            if self.usual_labels > 1 and not row.is_sparse:
                is_alone = any(self._hints.get(word, 0) >= 3 and self._uses[word] == 1 for word in row.words)
                points = (
                    (LIKELY if is_at_end and is_large and hint == 4 else DOUBTFUL)
                    if is_alone and (is_large or has_totals)
                    else 0
                )
            elif is_at_end and hint >= 3 and any(abs(share - 1) < 0.02 for share in shares):
                points = CERTAIN
            elif (is_at_end and is_large and (hint >= 3 or any(0.5 <= share <= 1.5 for share in shares))) or (
                hint >= 3 and (has_totals or not any(row.numbers))
            ):
                points = LIKELY
            else:
                points = DOUBTFUL if is_large or row.is_sparse or hint >= 3 else 0
            self._judge([at], points)
        # What lacks labels and comes after the rows' total is seldom data, even if another total follows, as tax does.
        last_whole = max((at for at in self._data() if not self.rows[at].is_sparse), default=None)
        closing = [at for at in self.roles if last_whole is not None and at > last_whole]
        last = min(closing, default=max(self.roles, default=len(self.rows)))
        trailing = [at for at in data if at > last and at not in self.roles]
        if all(self.rows[at].is_sparse for at in trailing):
            self.doubtful.update(set(trailing) - self._summed)

    def _doubt_lookalikes(self) -> None:
        """Doubt the rows that add nothing up, but are named like the totals or lack nearly every label."""
        names = [pieces_of(self.rows[at].words) for at, role in self.roles.items() if role == "total"]
        shared = set.intersection(*names) if len(names) > 1 else set()
        alike = {word for word in self._uses if shared <= pieces_of((word,))} if shared else set()
        if len(alike) > len(names) * 2:
            # Ordinary rows are named like that too.
            alike = set()
        for at in set(self._data()) - self._summed:
            row = self.rows[at]
            is_bare = self.usual_labels > 2 and row.labels <= 1 and all(self._uses[word] == 1 for word in row.words)
            if (is_bare and (row.words or not row.labels)) or any(
                word in alike and self._uses[word] == 1 for word in row.words
            ):
                self.doubtful.add(at)

    def _weigh_near_sum(self) -> None:
        """Judge a last row that is close to the sum of all the others, as a total that was typed in and left is."""
        last, others = len(self.rows) - 1, self._data()[:-1]
        if last in self.roles or len(others) < 3:
            return
        row = self.rows[last]
        columns = zip(*(self.rows[at].numbers for at in others), strict=True)
        gaps = [
            abs(own / total - 1)
            for own, column in zip(row.numbers, columns, strict=True)
            if (total := sum(column)) and own > max(column) > 0 <= min(column)
        ]
        gap = min(gaps, default=1.0)
        if row.is_sparse and gap < 0.05 and (row.follows_break or not row.labels):
            self._judge([last], LIKELY)
        elif gap < (0.1 if row.is_sparse else 0.01) and (row.is_sparse or not self._is_ordinary(row)):
            self._judge([last], DOUBTFUL)

    def _weigh_unnamed_zero(self) -> None:
        """Judge a last row of zeros below rows that cancel out, as a trial balance's do."""
        last, others = len(self.rows) - 1, self._data()[:-1]
        if last in self.roles or not self.ends_in_zero or self._is_unsigned or any(self.rows[last].numbers):
            return
        columns = zip(*(self.rows[at].numbers for at in others), strict=True)
        if any(any(column) and is_near(sum(column), 0) for column in columns):
            is_like_the_rest = self.usual_labels > 1 and not self.rows[last].is_sparse
            self._judge([last], DOUBTFUL if is_like_the_rest or len(others) < 3 else LIKELY)

    def _weigh_unnamed_mean(self) -> None:
        """Judge a last row that holds the mean of all the others, whatever it is called."""
        *others, last = self._data() or [0]
        row = self.rows[last]
        if len(others) < 3 or (self.usual_labels > 1 and not row.is_sparse):
            return
        for own, column in zip(row.numbers, zip(*(self.rows[at].numbers for at in others), strict=True), strict=True):
            is_only_fraction = not own.is_integer() and all(value.is_integer() for value in column)
            is_mean = abs(own - fmean(column)) <= (0.05 if is_only_fraction else ROUNDING)
            if is_mean and own not in column and (is_only_fraction or significant_digits(own) > 2):
                self._judge([last], LIKELY if is_only_fraction else DOUBTFUL)

    def _doubt_opening(self) -> None:
        """Doubt the first row of money in and out whose only total looks like any entry, as a closing balance does."""
        last = len(self.rows) - 1
        is_like_an_entry = self.usual_labels > 1 and not (self.rows[last].is_sparse or self._hint(last))
        if self.roles == {last: "total"} and is_like_an_entry and not self._is_unsigned:
            self.opening = 0
            self.doubtful.add(0)

    def _confirm_grand_total(self) -> None:
        """Settle a total that is named as one, and adds up all the data."""
        data = self._data()
        whole = self._sums(data)
        for at in [at for at in self.doubtful if self.roles.get(at) == "total" and self._hint(at) and len(data) > 1]:
            if holds_sums(self.rows[at], whole):
                self.doubtful.discard(at)

    def _sums(self, places: list[int]) -> tuple[float, ...]:
        return tuple(map(sum, zip(*(self.rows[at].numbers for at in places), strict=True))) or (0.0,) * self._width
