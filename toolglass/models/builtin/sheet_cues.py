"""The form of query that a question's English wording calls for, where the built-in model would miss it."""

import re

from toolglass.sheets.dataset import Dataset
from toolglass.sheets.mentions import Mention, words_in
from toolglass.sheets.query import ROW_PICKS, Arguments, naming_column

CALCULATES = re.compile(r" (how (many|much)|number of|total|sum|average|most|least|[a-z]{3,}est|top|each|per|all) ")
RANKS = re.compile(r"^ (?:which|who|what) .*(?<! at) (most|least|fewest|(?:high|low|larg|bigg|small|long|short)est) ")
DIFFERENCE = re.compile(r" (difference|how (many|much) (more|less|fewer|[a-z]+er) ).*(than|between) ")
# “Last year” is a period, and “the last 3” several rows.
END = re.compile(r" (?:the|[a-z]+ was|[a-z]+ is|listed|came|finished) (first|last)(?! (?:\d+|two|three|five|name) ) ")
PERIOD = re.compile(r" (in|for|over|during|of) the (first|last) (year|month|week|quarter|half) ")
ADDED_UP = frozenset(words_in("revenue sales amount units quantity total cost profit income spend hours"))
ROWS_OF_A_GROUP = 4
NEIGHBOURS = {
    "NEXT": re.compile(r" (after|below|following|under|next) "),
    "PREVIOUS": re.compile(r" (before|above|previou|preceding|prior to) "),
}


def form_for(question: str, mentions: list[Mention], dataset: Dataset) -> str | None:
    """Return the grammar's rule that the query must follow, or None if the model may choose."""
    words = words_in(question)
    headings = {word for column in dataset.columns for word in words_in(column.name)}
    text = f" {' '.join(words)} "
    if DIFFERENCE.search(text) and len({each.words for each in mentions}) > 1:
        return "DIFFERENCE"
    if (ranks := RANKS.search(text)) and ranks[1] not in headings:
        return "RANKING"
    if CALCULATES.search(text) or " or " in text:
        return None
    starts = [each.words.start for each in mentions if each.column.kind == "text"]
    for form, cue in NEIGHBOURS.items():
        before = (f" {' '.join(words[max(start - 3, 0) : start])} " for start in starts)
        if any(cue.search(each) and " next to " not in each for each in before):
            return form
    end = END.search(text)
    return end[1].upper() if end and end[1] not in headings and not PERIOD.search(text) else None


def with_likely_column(given: Arguments, question: str, dataset: Dataset) -> Arguments:
    """Look up a row's name in place of a number that the question doesn't speak of, as in “What was the last one?”."""
    column = next((each for each in dataset.columns if each.name == given.get("column")), None)
    words = set(words_in(question))
    if (
        column is None
        or column.kind == "text"
        or given["calculate"] not in ROW_PICKS
        or given["calculate"] == "look_up"
    ):
        return given
    is_meant = words & {*words_in(column.name), "when", "how", "year", "date"} or not words & {"what", "which", "who"}
    return given if is_meant else given | {"column": naming_column(dataset).name}


def with_likely_ranking(given: Arguments, question: str, dataset: Dataset) -> Arguments:
    """Mend a query for the highest or lowest: “Which region had the highest revenue?” asks for sums, not one sale."""
    if given["calculate"] not in ("maximum", "minimum") or "group_by" in given:
        return given
    # The model begins `WHERE x = (SELECT MAX(x))`, which the grammar turns into a filter that nobody gave.
    filters = [each for each in given.get("filters", []) if (each["column"], each["test"]) != (given["column"], "=")]
    given = {key: value for key, value in (given | {"filters": filters}).items() if value}
    text = f" {' '.join(words_in(question))} "
    kinds = (
        each for each in dataset.columns if each.kind == "text" and each.distinct * ROWS_OF_A_GROUP <= dataset.rows
    )
    group = next((each for each in kinds if f" which {' '.join(words_in(each.name))} " in text), None)
    if group is None or " single " in text or ADDED_UP.isdisjoint(words_in(given["column"])):
        return given
    order = {"order": "lowest first"} if given["calculate"] == "minimum" else {}
    return given | {"calculate": "sum", "group_by": group.name, **order}
