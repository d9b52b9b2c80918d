"""Comparing a sheet's own totals with what its rows add up to."""

from bisect import bisect_left
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, permutations

from toolglass.sheets.dataset import Mismatch
from toolglass.sheets.total_scores import REACH

MAX_MISMATCHES = 20
ZERO, CENT = Decimal(0), Decimal("0.011")


@dataclass(frozen=True)
class OwnTotals:
    """Where a table's totals and data are. Rows go by their positions."""

    row_numbers: list[int]
    totals: list[int]
    breaks: list[int]
    """Where a group of rows may begin or end, in order."""
    used: list[bool]
    hidden: list[bool]
    labels: list[tuple[str, ...]]

    def compare(self, values: list[Decimal | None]) -> tuple[int, list[Mismatch]]:
        """Return how many totals of a column agree with its rows, and those that don't."""
        stated = [(at, value) for at in self.totals if (value := values[at]) is not None]
        data = [(at, value) for at, value in enumerate(values) if value is not None and self.used[at]] if stated else []
        if not data:
            return 0, []
        before = self._running(values, self.used)
        if len(stated) > 1 and sum(value for _, value in stated) == before[-1] and not self._lie_among_data():
            return len(stated), []
        shown = self._running(values, [a and not b for a, b in zip(self.used, self.hidden, strict=True)])
        by_label: dict[str, Decimal] = {}
        for at, value in data:
            for label in self.labels[at]:
                by_label[label] = by_label.get(label, ZERO) + value
        # Rows that don't lie together can have a total too, which names their label.
        scattered: dict[Decimal, list[str]] = {}
        for label, total in by_label.items():
            scattered.setdefault(total, []).append(label.casefold())
        agreeing, mismatches = 0, list[Mismatch]()
        for index, (at, value) in enumerate(stated):
            near = bisect_left(self.breaks, at)
            ends = [0, len(values), *self.breaks[max(near - REACH, 0) : near + REACH]]
            sums = [sums[max(at, end)] - sums[min(at, end)] for sums in (before, shown) for end in ends]
            earlier = [each for _, each in stated[max(index - 4, 0) : index]]
            derived = [a - b for a, b in permutations(earlier, 2)]
            slack = 1 if value == value.to_integral() else CENT * 5
            own_label = " ".join(self.labels[at]).casefold()
            is_of_a_label = any(label in own_label for label in scattered.get(value, [])[:REACH])
            if is_of_a_label or any(abs(value - each) < slack for each in (before[-1], *sums, *derived)):
                agreeing += 1
            elif len(mismatches) < MAX_MISMATCHES:
                above = before[at] - before[self.breaks[near - 1] if near else 0]
                below = before[self.breaks[near + 1] if near + 1 < len(self.breaks) else -1] - before[at]
                is_outermost = not data[0][0] < at < data[-1][0]
                choices = [
                    above or (below if not is_outermost or at < data[0][0] else ZERO),
                    before[-1] if is_outermost else ZERO,
                ]
                added = min(filter(None, choices), key=lambda each: abs(each - value), default=ZERO)
                mismatches.append(Mismatch(row=self.row_numbers[at], stated=f"{value:,f}", added=f"{added:,f}"))
        return agreeing, mismatches

    def _lie_among_data(self) -> bool:
        """Say whether data stands between the totals. If not, nothing shows which rows each belongs to."""
        return any(self.used[self.totals[0] : self.totals[-1]])

    def _running(self, values: list[Decimal | None], counts: list[bool]) -> list[Decimal]:
        return [
            ZERO,
            *accumulate(value if value and used else ZERO for value, used in zip(values, counts, strict=True)),
        ]
