"""Finding the rows that add up the rows next to them."""

from math import log10

from toolglass.sheets.total_evidence import (
    ROUNDING,
    is_near,
    shared_end,
)
from toolglass.sheets.total_scores import CERTAIN, DOUBTFUL, LIKELY, REACH, Scores

# A figure that more rows than this have may agree with a sum by chance.
COMMON_USES = 2


def take_sums(scores: Scores, places: range) -> None:
    """Take each row that adds up the data before it, back to the start, a break or an earlier total."""
    sums, count = (0.0,) * scores.width, 0
    starts: list[tuple[tuple[float, ...], int, int]] = [(sums, 0, places[0])]
    is_downwards = places.step > 0
    for at in places:
        row = scores.rows[at]
        if at in scores.roles:
            starts.append((sums, count, at + places.step))
            continue
        hint = scores.hint(at)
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
            is_copy = not row.is_sparse and row.numbers == scores.rows[at - places.step].numbers
            points = _points_for_sum(scores, at, added, 1 if is_copy else count - counted, is_at_end=at == places[-1])
            if not is_downwards and at != places[-1] and _may_be_a_name(scores, at, added):
                points = min(points, DOUBTFUL)
            if is_downwards and count - counted > 1 and points >= DOUBTFUL and _opens_balance(scores, first, at):
                scores.judge([first, at], points + 2, "balance")
            elif not scores.judge([at], points):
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


def _points_for_sum(scores: Scores, at: int, added: tuple[float, ...], terms: int, *, is_at_end: bool) -> int:
    row, hint = scores.rows[at], scores.hint(at)
    is_bare = scores.usual_labels > 0 and row.labels == 0
    if terms == 1:
        # Two equal rows are common, so the figure is no evidence.
        if hint >= 3:
            return CERTAIN if scores.roles else LIKELY
        if hint and any(map(scores.hint, scores.roles)) and len(scores.hints) > 2 and scores.rows[at - 1].follows_break:
            return CERTAIN
        return DOUBTFUL if is_bare and not row.words else 0
    agreement = scores.agreement(at, added)
    # With nothing negative to cancel out, one row is seldom as large as five others together.
    is_too_large = is_at_end and terms >= 5 and scores.is_unsigned
    points = agreement + hint + sum([terms >= 3, is_too_large or (terms >= 6 and agreement > 1)])
    if is_at_end and terms >= 3 and not agreement:
        # Round figures say little, but a last row that adds up several is worth a doubt.
        points += 1
    points += 3 if is_bare else 1 if row.is_sparse else 0
    if is_at_end:
        points += 2 if hint or row.is_sparse else 1
    elif not (hint or row.is_sparse or scores.is_unsigned):
        # Money in and out adds up to little, so some row is often equal to it.
        points -= 3
    elif not (hint or is_bare or (terms >= 3 and agreement > 1 and scores.is_unsigned)):
        points -= 1
    if not (hint or row.is_sparse or is_at_end):
        points -= _points_by_chance(scores, at, added)
    if hint >= 3:
        points += 3
    elif hint:
        # “Total Expenses” may be a name, but hardly beside “Total Income”.
        points = points + 4 if len(scores.hints) > 1 else max(points, DOUBTFUL)
    elif not row.is_sparse and scores.is_ordinary(row):
        points -= 2
    return points


def _points_by_chance(scores: Scores, at: int, added: tuple[float, ...]) -> int:
    """Return how much of a row's agreement luck explains: in a long table, or with a figure that many rows have."""
    agreeing = [own for own, total in zip(scores.rows[at].numbers, added, strict=True) if own and is_near(own, total)]
    is_common = all(scores.figure_uses[own] > COMMON_USES for own in agreeing)
    return max(int(log10(len(scores.rows))) - 1, scores.agreement(at, added) if is_common else 0)


def _may_be_a_name(scores: Scores, at: int, added: tuple[float, ...]) -> bool:
    """Say whether a row is described like the others, is the only one with its hint, and has a round figure."""
    row, is_alone = scores.rows[at], scores.hinted_cells == 1
    return scores.usual_labels > 1 and not row.is_sparse and is_alone and not scores.agreement(at, added)


def _opens_balance(scores: Scores, first: int, last: int) -> bool:
    """Say whether a sum's first term is named like the sum, and unlike the rest, as two balances are."""
    if first in scores.roles or scores.hint(last):
        return False
    opening, closing = (" ".join(scores.rows[at].words).casefold() for at in (first, last))
    if not opening or opening in closing:
        return False
    shared = shared_end(opening, closing)
    between = (" ".join(scores.rows[at].words).casefold() for at in range(first + 1, last))
    return len(shared) >= (4 if shared.isascii() else 2) and not any(shared in each for each in between)
