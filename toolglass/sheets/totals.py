"""Telling a table's totals and balances from its data.

Sums agree by chance, and a customer may be called Total, so no one sign decides. A row earns points for adding up
other rows (more for each digit that agrees), for its position, for lacking what other rows have, and for its words.
The points say whether it is data, a total, or in doubt.
"""

from toolglass.sheets.total_evidence import Row
from toolglass.sheets.total_scores import Scores
from toolglass.sheets.totals_at_end import (
    doubt_opening,
    weigh_near_sum,
    weigh_rows_below_the_end,
    weigh_unnamed_mean,
    weigh_unnamed_zero,
)
from toolglass.sheets.totals_by_name import (
    confirm_grand_total,
    doubt_lookalikes,
    take_closing_lines,
    take_named,
    take_statistics,
    weigh_remaining_words,
)
from toolglass.sheets.totals_by_pattern import (
    MAX_CHAINED_COLUMNS,
    take_chain,
    take_derived,
    take_groups_among_single_rows,
    take_label_for_all,
    take_running_results,
)
from toolglass.sheets.totals_by_sum import take_sums


def find_totals(rows: list[Row], usual_labels: int, *, ends_in_zero: bool = False) -> Scores:
    """Apply each rule in turn. The order matters, as later rules skip the rows that earlier ones have taken."""
    scores = Scores(rows, usual_labels, ends_in_zero)
    if not scores.width:
        return scores
    take_named(scores)
    scores.vouch_for_summed([at for at in range(len(rows)) if at in scores.roles or scores.hint(at) >= 3])
    take_statistics(scores)
    take_chain(scores)
    take_running_results(scores)
    for places in (range(len(rows)), range(len(rows))[::-1]):
        take_sums(scores, places)
    for column in range(scores.width)[::-1][:MAX_CHAINED_COLUMNS]:
        take_label_for_all(scores, column)
    take_derived(scores)
    take_groups_among_single_rows(scores)
    take_closing_lines(scores)
    weigh_remaining_words(scores)
    doubt_lookalikes(scores)
    weigh_near_sum(scores)
    weigh_unnamed_zero(scores)
    weigh_unnamed_mean(scores)
    doubt_opening(scores)
    confirm_grand_total(scores)
    weigh_rows_below_the_end(scores)
    return scores
