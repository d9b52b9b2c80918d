"""The form of query that a question's English wording calls for, where the built-in model would miss it."""

import re

from toolglass.models.builtin.sheet_amounts import can_be_added, is_money
from toolglass.models.builtin.sheet_periods import compares_periods
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.models.builtin.sheet_shares import asks_for_a_share
from toolglass.models.builtin.sheet_sql import Form
from toolglass.sheets.column_uses import DATE_PARTS
from toolglass.sheets.mentions import words_in

CALCULATES = "how (many|much)|number of|total|sum|average|most|least|[a-z]{3,}est|top|each|per|all|or"
RANKS = re.compile(
    r"^(?: (?:which|who|what) .*(?<! at) (most|least|fewest)"
    r"|(?! how ).* ((?:high|low|larg|bigg|small|long|short|heavi|light|cheap|prici|dear)est)) "
)
DIFFERENCE = "(difference|how (many|much) (more|less|fewer|[a-z]+er) ).*(than|between)"
DIVIDES = "divided?|ratio|(what|as a) (share|proportion|fraction|percent|percentage)"
# “Last year” is a period, and “the last 3” several rows.
END = re.compile(r" (?:the|[a-z]+ was|[a-z]+ is|listed|came|finished) (first|last)(?! (?:\d+|two|three|five|name) ) ")
PERIOD = "(in|for|over|during|of) the (first|last) (year|month|week|quarter|half)"
NEIGHBOURS = {
    "NEXT": re.compile(r" (after|below|following|under|next) "),
    "PREVIOUS": re.compile(r" (before|above|previou|preceding|prior to) "),
}
AVERAGE = "(?<! above )(?<! below )(?<! than )(?<! above the )(?<! below the )(?<! than the )(average|avg)"
EARNS = "(we|i) (make|made|take|took|earn|earned|bring in) (more|less|the most|the least|in)|revenue|income|money"
BY_NUMBER = "(?<! at )(most(?! (recent|recently|expensive))|fewest|least(?! expensive)|busiest|quietest)"
SUPERLATIVE = f"{BY_NUMBER}|best|worst|top|(?!latest|earliest|interest|request|harvest|contest)[a-z]{{3,}}est"
OFTEN = r"(most|least) (\w+ed|popular|common|frequent|frequently|often)"
BEFORE_A_GROUP = f"which|what|best|worst|top|busiest|quietest|slowest|{OFTEN}"
# “The biggest sale” is one row, whereas “the biggest revenue” can be a group's.
OF_ONE_ROW = re.compile(r" (?:single|individual|(?:larg|bigg|small|long|short|cheap)est|most expensive) (\w+)")
HAS_A_THRESHOLD = r"over|under|above|below|than \d+|at least|at most|with|without|no"
ROWS_OF_A_GROUP = 4


def form_for(question: SheetQuestion) -> Form:
    """Return what the grammar holds the query to."""
    has_numbers = any(each.kind == "number" for each in question.dataset.columns)
    is_average = has_numbers and question.has(AVERAGE) and question.headings.isdisjoint(("average", "avg"))
    is_ranked = question.has(SUPERLATIVE)
    group = group_asked_for(question) if is_ranked and not OF_ONE_ROW.search(question.text) else None
    if is_average:
        is_for_a_group = group or (is_ranked and question.has("which|who"))
        return Form("RANKED_GROUPS" if is_for_a_group else "TOTAL SOURCE | GROUPS", "AVERAGE", group=group)
    added = _columns_to_add(question)
    is_by_date = all(group != each.name for each in question.dataset.columns)
    if group and (is_by_date or question.has(BY_NUMBER)):
        # A rating or a speed has a highest, but no sum.
        total = "SUM" if added else "COUNT" if question.has(OFTEN) else "SUM | COUNT | EXTREME"
        return Form("RANKED_GROUPS", total, added, group)
    if question.has("(most|least) (often|frequently)") and question.has("what|which|who") and not question.mentions:
        return Form("RANKED_GROUPS", "COUNT")
    if compares_periods(question) and not is_ranked:
        return Form("TOTAL SOURCE", "SUM" if added else "SUM | COUNT", added)
    return Form(_rule_for(question) or "ANY")


def _columns_to_add(question: SheetQuestion) -> tuple[str, ...]:
    """Return the columns that groups may be compared by, if the question shows that they aren't compared by count."""
    columns = [each for each in question.dataset.columns if can_be_added(each)]
    if question.has(f"{HAS_A_THRESHOLD}|number of|count"):
        return ()
    earned = [each for each in columns if is_money(each) and question.has(EARNS)]
    return tuple(each.name for each in [each for each in columns if question.speaks_of(each)] or earned)


def group_asked_for(question: SheetQuestion) -> str | None:
    """Return the grouping that a question asks for one of, as in “which region” and “our best month”."""
    dataset = question.dataset
    repeated = (each for each in dataset.columns if each.distinct * ROWS_OF_A_GROUP <= dataset.rows)
    groups = {" ".join(words_in(each.name)): each.name for each in repeated if each.kind == "text"}
    if dated := question.date_column:
        groups |= {part: f"{dated.name} ({part})" for part in DATE_PARTS if part not in question.headings}
        groups |= {} if "weekday" in question.headings else {"day of (the )?week": f"{dated.name} (weekday)"}
    leads = (f"({BEFORE_A_GROUP}) (type|kind|sort) of", f"({BEFORE_A_GROUP})")
    return next((group for lead in leads for words, group in groups.items() if question.has(f"{lead} {words}")), None)


def _rule_for(question: SheetQuestion) -> str | None:
    if question.has(DIFFERENCE) and len({each.words for each in question.mentions}) > 1:
        return "DIFFERENCE"
    if (ranks := RANKS.search(question.text)) and (ranks[1] or ranks[2]) not in question.headings:
        return "RANKING"
    numbers = [each for each in question.dataset.columns if each.kind == "number" and question.speaks_of(each)]
    if question.has(DIVIDES) and len(numbers) == 2:
        return "RATIO"
    if asks_for_a_share(question):
        return "SHARE"
    if question.has(CALCULATES):
        return None
    before = [question.words_before(each) for each in question.mentions if each.column.kind == "text"]
    for form, cue in NEIGHBOURS.items():
        if any(cue.search(each) and " next to " not in each for each in before):
            return form
    end = END.search(question.text)
    return end[1].upper() if end and end[1] not in question.headings and not question.has(PERIOD) else None
