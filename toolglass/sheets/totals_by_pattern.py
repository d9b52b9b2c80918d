"""Finding the totals that a whole table's arithmetic shows: groups with subtotals, running results and profits."""

from collections import defaultdict
from itertools import pairwise, permutations, product

from toolglass.sheets import total_words
from toolglass.sheets.total_evidence import (
    headed_groups,
    is_near,
    pieces_of,
    significant_digits,
    summed_groups,
)
from toolglass.sheets.total_scores import CERTAIN, DOUBTFUL, LIKELY, REACH, Scores

MAX_CHAINED_COLUMNS = 6
# A budget or a statement, whose groups are found by trying every row, is no longer than this.
MAX_REPORT_ROWS = 1_000
ROUNDED_SHARE = 0.001


def take_chain(scores: Scores) -> None:
    """Take the subtotals if all rows fall into groups that each end, or each begin, with their own sum."""
    data = scores.data_rows()
    for column in range(scores.width)[::-1][:MAX_CHAINED_COLUMNS]:
        for places in (data, data[::-1]):
            values = [scores.rows[at].numbers[column] for at in places]
            # A grand total, at either end, is a third of everything.
            whole = sum(values)
            ends = [end for end in (len(values) - 1, 0) if values and is_near(values[end] * 3, whole, 3)]
            for end in [*ends, None]:
                rest = [index for index in range(len(values)) if index != end]
                groups = [[places[rest[i]] for i in group] for group in summed_groups([values[i] for i in rest])]
                if len(groups) < 2 or sum(len(group) > 2 for group in groups) * 2 < len(groups):
                    continue
                totals = [group[-1] for group in groups] + ([] if end is None else [places[end]])
                if scores.judge(totals, _points_for_chain(scores, groups, column, has_grand_total=end is not None)):
                    scores.vouch_for_summed(sorted(scores.roles))
                    return


def _points_for_chain(scores: Scores, groups: list[list[int]], column: int, *, has_grand_total: bool) -> int:
    totals, full = [scores.rows[group[-1]] for group in groups], [group for group in groups if len(group) > 2]
    digits = sum(scores.agreement(group[-1], scores.sums(group[:-1])) for group in full)
    points = digits + sum(min(len(group) - 2, 2) for group in full)
    marks = min(scores.hint(group[-1]) for group in groups)
    whole = sum(row.numbers[column] for row in totals)
    if has_grand_total or any(is_near(scores.rows[at].numbers[column], whole) for at in scores.roles):
        marks += 3
    shared = set.intersection(*(pieces_of(row.words) for row in totals))
    if shared and not any(shared <= pieces_of(scores.rows[at].words) for group in groups for at in group[:-1]):
        marks += 3
    elif all(row.is_sparse for row in totals):
        marks += 2
    if marks:
        return points + marks
    # With only arithmetic to go by, round figures fall into such groups by chance, above all if some are negative.
    if scores.usual_labels > 2 or not scores.is_unsigned:
        return points if digits >= len(full) * 3 else min(digits - len(full), DOUBTFUL)
    return points if digits >= len(full) * 2 else min(points, LIKELY)


def take_running_results(scores: Scores) -> None:
    """Take the rows that each give the result so far, as a statement's gross, operating and net profit do.

    Its costs may be written with a minus or without.
    """
    data = scores.data_rows()
    for column, sign in product(range(scores.width)[:MAX_CHAINED_COLUMNS] if data else (), (1, -1)):
        running, results = scores.rows[data[0]].numbers[column], list[int]()
        for above, at in pairwise(data):
            value = scores.rows[at].numbers[column]
            if value and is_near(value, running) and above != data[0] and above not in results[-1:]:
                results.append(at)
            else:
                running += sign * value
        digits = sum(significant_digits(scores.rows[at].numbers[column]) - 1 for at in results)
        is_chain = len(results) > 1 and results[-1] == data[-1] and digits >= len(results)
        points = min(digits + len(results) - 1, CERTAIN if len(results) > 2 else LIKELY)
        if is_chain and scores.usual_labels <= 2 and scores.judge(results, points):
            return


def take_label_for_all(scores: Scores, column: int) -> None:
    """Take the rows of a label, such as “All regions”, that come to as much as all the others together."""
    data = scores.data_rows()
    if not (whole := sum(scores.rows[at].numbers[column] for at in data)):
        return
    sums: defaultdict[str, float] = defaultdict(float)
    for at in data:
        for word in set(scores.rows[at].words):
            sums[word] += scores.rows[at].numbers[column]
    for word in [word for word, total in sums.items() if is_near(total * 2, whole)][:REACH]:
        places = [at for at in data if word in scores.rows[at].words]
        others, hint = len(data) - len(places), scores.hints.get(word, 0)
        is_repeated = sum(is_near(scores.rows[at].numbers[column], sums[word]) for at in data) > 1
        if others >= len(places) * 2 and not is_repeated and (hint or scores.usual_labels <= 2 or len(places) > 1):
            points = significant_digits(sums[word]) - 1 + (hint + 2 if hint else 0)
            points += sum([others >= len(places) * 3, len(places) > 1])
            if scores.judge(places, points):
                return
    # Published figures are rounded one by one, so their total is a little off.
    nearly = [word for word, total in sums.items() if abs(total * 2 - whole) < abs(total) * ROUNDED_SHARE]
    for word in nearly[:REACH] if scores.usual_labels <= 2 else ():
        places = [at for at in data if word in scores.rows[at].words]
        if len(data) >= len(places) * 3 and significant_digits(sums[word]) > 3:
            scores.judge(places, DOUBTFUL)


def take_derived(scores: Scores) -> None:
    """Take the rows that follow a total and are worked out from others: a profit, an average or a maximum."""
    data = scores.data_rows()
    for at in data if scores.roles else ():
        if scores.roles.get(at - 1) != "total":
            continue
        row, is_closing = scores.rows[at], at + 1 == len(scores.rows) or at + 1 in scores.roles
        is_closing = is_closing or scores.rows[at + 1].follows_break
        earlier = [scores.rows[each].numbers for each in range(max(at - REACH * 5, 0), at) if each in scores.roles]
        differences = (tuple(map(float.__sub__, *pair)) for pair in permutations(earlier[-4:], 2))
        agreeing = [
            each for each in differences if any(a and is_near(a, b) for a, b in zip(row.numbers, each, strict=True))
        ]
        if agreeing:
            scores.judge([at], scores.agreement(at, agreeing[0]) + (CERTAIN if is_closing else DOUBTFUL - 1))
        elif any(map(total_words.IS_STATISTIC.fullmatch, row.words)) and (row.is_sparse or is_closing):
            scores.judge([at], LIKELY)


def take_groups_among_single_rows(scores: Scores) -> None:
    """Judge the totals above groups that make up most of a report, whose other lines have no breakdown."""
    data = scores.data_rows()
    if scores.usual_labels > 2 or not scores.is_unsigned or len(data) > MAX_REPORT_ROWS:
        return
    data = [at for at in data if at not in scores.summed]
    for column in range(scores.width)[::-1][:MAX_CHAINED_COLUMNS]:
        groups = headed_groups([scores.rows[at].numbers[column] for at in data], REACH)
        totals = [data[group[0]] for group in groups]
        digits = sum(significant_digits(scores.rows[at].numbers[column]) - 1 for at in totals)
        if len(groups) > 1 and digits >= len(groups) and sum(map(len, groups)) * 3 >= len(data) * 2:
            scores.judge(totals, LIKELY if digits > 3 else DOUBTFUL)
            return
