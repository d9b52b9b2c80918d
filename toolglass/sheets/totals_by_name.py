"""Finding the totals and balances from their labels."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise, permutations
from statistics import fmean, median

from toolglass.sheets import total_words
from toolglass.sheets.total_evidence import (
    holds_sums,
    is_near,
    pieces_of,
)
from toolglass.sheets.total_scores import CERTAIN, DOUBTFUL, LIKELY, MAX_STATISTICS, Scores


def take_named(scores: Scores) -> None:
    """Take the rows that say what they are, even if their figures are wrong."""
    for at, row in enumerate(scores.rows):
        hint, is_bare = scores.hint(at), row.is_sparse and len(row.words) == 1
        if row.has_formula:
            scores.judge([at], CERTAIN)
        elif hint and scores.balance_words.intersection(row.words):
            scores.judge([at], LIKELY, "balance")
        elif is_bare and hint >= 3:
            is_undated = row.labels <= 1
            scores.judge([at], CERTAIN if is_undated else LIKELY)
        elif is_bare and hint and row.labels <= 1 and scores.usual_labels > 2:
            scores.judge([at], LIKELY)
    _confirm_balances(scores)


def _confirm_balances(scores: Scores) -> None:
    """Settle the balances that the rows between them lead from one to the other."""
    balances = [at for at, role in scores.roles.items() if role == "balance"]
    for first, last in pairwise(balances):
        moved = scores.sums([at for at in range(first + 1, last) if at not in scores.roles])
        opening, closing = scores.rows[first].numbers, scores.rows[last].numbers
        # The balance may have a column of its own, beside one of amounts or two of money in and out.
        changes = [*moved, *(a - b for a, b in permutations(moved, 2))]
        if any(b and is_near(b - a, change) for a, b in zip(opening, closing, strict=True) for change in changes):
            scores.doubtful -= {first, last}


def take_statistics(scores: Scores) -> None:
    """Take the last rows if they are named for a mean, a maximum or the like, and hold it. Max is a name too."""
    data, named = scores.data_rows(), {}
    last_break = max((at for at in data[-MAX_STATISTICS:] if scores.rows[at].follows_break), default=len(scores.rows))
    for at in data[-MAX_STATISTICS:][::-1]:
        row = scores.rows[at]
        word = next(filter(total_words.IS_STATISTIC.fullmatch, row.words), None)
        if word and (row.is_sparse or scores.usual_labels <= 1):
            named[at] = word.casefold()
        elif not (scores.hint(at) or row.is_sparse or at >= last_break):
            break
    first = min(named, default=0)
    columns = zip(*(scores.rows[at].numbers for at in data if at < first), strict=True)
    filled = [[value for value in column if value] or [0] for column in columns]
    for at, word in sorted(named.items()) if filled else ():
        row = scores.rows[at]
        statistics: list[Callable[[list[float]], float]] = (
            [max] if "max" in word else [min] if "min" in word else [fmean, median, len]
        )
        agrees = any(
            own and abs(own - statistic(column)) <= abs(own) / 100
            for own, column in zip(row.numbers, filled, strict=True)
            for statistic in statistics
        )
        is_apart = row.is_sparse or row.follows_break or at - 1 in scores.roles
        if agrees:
            scores.judge([at], CERTAIN if is_apart else LIKELY)
        elif is_apart:
            scores.judge([at], DOUBTFUL)


def take_closing_lines(scores: Scores) -> None:
    """Take the line that ends each section under one name and has no labels, as a ledger's “Net movement” does."""
    ends = [
        at
        for at in scores.data_rows()
        if scores.usual_labels
        and not scores.rows[at].labels
        and (at + 1 == len(scores.rows) or scores.rows[at + 1].follows_break)
    ]
    uses = Counter(word for at in ends for word in scores.rows[at].words)
    names = {word for word, count in uses.items() if 1 < count == scores.word_uses[word]}
    scores.judge([at for at in ends if names.intersection(scores.rows[at].words)], LIKELY, "balance")


def weigh_remaining_words(scores: Scores) -> None:
    """Judge the rows that are called totals but add nothing up: stale totals, or names."""
    data = scores.data_rows()
    hinted = [at for at in data if scores.hint(at) >= 2]
    plain = sorted(set(data).difference(hinted))
    whole, has_totals = scores.sums(plain), "total" in scores.roles.values()
    largest = [max(each) for each in zip(*(scores.rows[at].numbers for at in plain), strict=True)]
    for at in hinted if plain else ():
        row, hint = scores.rows[at], scores.hint(at)
        is_at_end = at < plain[0] or at > plain[-1]
        is_large = any(own and own >= most for own, most in zip(row.numbers, largest, strict=True))
        shares = [own / total for own, total in zip(row.numbers, whole, strict=True) if own and total]
        if scores.usual_labels > 1 and not row.is_sparse:
            is_alone = any(scores.hints.get(word, 0) >= 3 and scores.word_uses[word] == 1 for word in row.words)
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
        scores.judge([at], points)
    # What lacks labels and comes after the rows' total is seldom data, even if another total follows, as tax does.
    last_whole = max((at for at in scores.data_rows() if not scores.rows[at].is_sparse), default=None)
    closing = [at for at in scores.roles if last_whole is not None and at > last_whole]
    last = min(closing, default=max(scores.roles, default=len(scores.rows)))
    trailing = [at for at in data if at > last and at not in scores.roles]
    if all(scores.rows[at].is_sparse for at in trailing):
        scores.doubtful.update(set(trailing) - scores.summed)


def doubt_lookalikes(scores: Scores) -> None:
    """Doubt the rows that add nothing up, but are named like the totals or lack nearly every label."""
    names = [pieces_of(scores.rows[at].words) for at, role in scores.roles.items() if role == "total"]
    shared = set.intersection(*names) if len(names) > 1 else set()
    alike = {word for word in scores.word_uses if shared <= pieces_of((word,))} if shared else set()
    if len(alike) > len(names) * 2:
        # Ordinary rows are named like that too.
        alike = set()
    for at in set(scores.data_rows()) - scores.summed:
        row = scores.rows[at]
        is_bare = scores.usual_labels > 2 and row.labels <= 1 and all(scores.word_uses[word] == 1 for word in row.words)
        if (is_bare and (row.words or not row.labels)) or any(
            word in alike and scores.word_uses[word] == 1 for word in row.words
        ):
            scores.doubtful.add(at)


def confirm_grand_total(scores: Scores) -> None:
    """Settle a total that is named as one, and adds up all the data."""
    data = scores.data_rows()
    whole = scores.sums(data)
    for at in [at for at in scores.doubtful if scores.roles.get(at) == "total" and scores.hint(at) and len(data) > 1]:
        if holds_sums(scores.rows[at], whole):
            scores.doubtful.discard(at)
