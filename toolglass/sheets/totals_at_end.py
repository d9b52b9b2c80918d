"""Judging a table's last rows, which may be a total or a mean without saying so."""

from statistics import fmean

from toolglass.sheets import total_words
from toolglass.sheets.total_evidence import (
    ROUNDING,
    holds_sums,
    is_near,
    significant_digits,
)
from toolglass.sheets.total_scores import DOUBTFUL, LIKELY, MAX_STATISTICS, Scores


def weigh_near_sum(scores: Scores) -> None:
    """Judge a last row that is close to the sum of all the others, as a total that was typed in and left is."""
    last, others = len(scores.rows) - 1, scores.data_rows()[:-1]
    if last in scores.roles or len(others) < 3:
        return
    row = scores.rows[last]
    columns = zip(*(scores.rows[at].numbers for at in others), strict=True)
    gaps = [
        abs(own / total - 1)
        for own, column in zip(row.numbers, columns, strict=True)
        if (total := sum(column)) and own > max(column) > 0 <= min(column)
    ]
    gap = min(gaps, default=1.0)
    if row.is_sparse and gap < 0.05 and (row.follows_break or not row.labels):
        scores.judge([last], LIKELY)
    elif gap < (0.1 if row.is_sparse else 0.01) and (row.is_sparse or not scores.is_ordinary(row)):
        scores.judge([last], DOUBTFUL)


def weigh_unnamed_zero(scores: Scores) -> None:
    """Judge a last row of zeros below rows that cancel out, as a trial balance's do."""
    last, others = len(scores.rows) - 1, scores.data_rows()[:-1]
    if last in scores.roles or not scores.ends_in_zero or scores.is_unsigned or any(scores.rows[last].numbers):
        return
    columns = zip(*(scores.rows[at].numbers for at in others), strict=True)
    if any(any(column) and is_near(sum(column), 0) for column in columns):
        is_like_the_rest = scores.usual_labels > 1 and not scores.rows[last].is_sparse
        scores.judge([last], DOUBTFUL if is_like_the_rest or len(others) < 3 else LIKELY)


def weigh_unnamed_mean(scores: Scores) -> None:
    """Judge a last row that holds the mean of all the others, whatever it is called."""
    *others, last = scores.data_rows() or [0]
    row = scores.rows[last]
    if len(others) < 3 or (scores.usual_labels > 1 and not row.is_sparse):
        return
    for own, column in zip(row.numbers, zip(*(scores.rows[at].numbers for at in others), strict=True), strict=True):
        is_only_fraction = not own.is_integer() and all(value.is_integer() for value in column)
        is_mean = abs(own - fmean(column)) <= (0.05 if is_only_fraction else ROUNDING)
        if is_mean and own not in column and (is_only_fraction or significant_digits(own) > 2):
            scores.judge([last], LIKELY if is_only_fraction else DOUBTFUL)


def doubt_opening(scores: Scores) -> None:
    """Doubt the first row of money in and out whose only total looks like any entry, as a closing balance does."""
    last = len(scores.rows) - 1
    is_like_an_entry = scores.usual_labels > 1 and not (scores.rows[last].is_sparse or scores.hint(last))
    if scores.roles == {last: "total"} and is_like_an_entry and not scores.is_unsigned:
        scores.opening = 0
        scores.doubtful.add(0)


def weigh_rows_below_the_end(scores: Scores) -> None:
    """Judge a few rows, such as a target, below a mean or the total of all above. They may be late entries."""
    last = max(scores.roles, default=0)
    trailing = list(range(last + 1, len(scores.rows)))
    if scores.roles.get(last) != "total" or not 0 < len(scores.rows) - last - 1 <= MAX_STATISTICS:
        return
    above, row = [at for at in scores.data_rows() if at < last], scores.rows[last]
    is_statistic = any(map(total_words.IS_STATISTIC.fullmatch, row.words))
    is_grand_total = any(map(total_words.IS_TOTAL.fullmatch, row.words)) and holds_sums(row, scores.sums(above))
    if len(above) > 1 and last not in scores.doubtful and (is_statistic or is_grand_total):
        # A target and the gap to it add up to the total too.
        scores.summed.difference_update(trailing)
        scores.judge(trailing, LIKELY if scores.usual_labels <= 1 else DOUBTFUL, "note")
