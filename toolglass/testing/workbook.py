"""A scorecard as a workbook. Its first sheet can be read back as questions."""

from decimal import Decimal

from toolglass.extraction.export import workbook_of
from toolglass.extraction.tables import RecordColumn, RecordTable
from toolglass.testing.harder import VARIANTS
from toolglass.testing.question_sheets import COLUMNS, SWITCHES, to_cells
from toolglass.testing.scorecard import STANDINGS, Result, Scorecard

RESULT_COLUMNS = ("Status", "Cause", "Actual answer", "Reason", "Marked by", "Times right", "Seconds", "Dollars")


def as_workbook(scorecard: Scorecard) -> bytes:
    plan, (first, *others) = scorecard.plan, (*COLUMNS, *SWITCHES)
    titles = [first, *RESULT_COLUMNS, *others, *(["Made harder"] if plan.is_harder else [])]
    rows = [_row(result)[: len(titles)] for group in scorecard.groups().values() for result in group]
    summary = [f"{plan.agent_title}, on {plan.model}", scorecard.headline, *scorecard.findings]
    summary += [scorecard.markers, scorecard.time_and_cost]
    return workbook_of(
        [
            RecordTable("Results", list(map(RecordColumn, titles)), rows),
            RecordTable("Score", [RecordColumn("Summary")], [[line] for line in summary if line]),
        ]
    )


def _row(result: Result) -> list[object]:
    attempt, (_, *expected) = result.shown, to_cells(result.test).values()
    is_marked = result.standing in ("right", "wrong")
    return [
        result.question,
        STANDINGS[result.standing],
        result.group if result.standing == "wrong" else None,
        attempt.outcome.answer or None,
        result.reason,
        attempt.marked_by if is_marked else None,
        result.times_right,
        Decimal(str(attempt.outcome.seconds)) if is_marked else None,
        attempt.outcome.dollars,
        *(cell or None for cell in expected),
        VARIANTS.get(result.variant),
    ]
