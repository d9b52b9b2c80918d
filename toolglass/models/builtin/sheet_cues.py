"""The form of query that a question's English wording calls for, where the built-in model would miss it."""

import re

from toolglass.sheets.dataset import Dataset
from toolglass.sheets.mentions import Mention, words_in
from toolglass.sheets.query import main_date

CALCULATES = re.compile(r" (how (many|much)|number of|total|sum|average|most|least|[a-z]{3,}est|top|each|per|all) ")
RANKS = re.compile(r"^ (?:which|who|what) .*(?<! at) (most|least|fewest|(?:high|low|larg|bigg|small|long|short)est) ")
DIFFERENCE = re.compile(r" (difference|how (many|much) (more|less|fewer|[a-z]+er) ).*(than|between) ")
# “Last year” is a period, and “the last 3” several rows.
END = re.compile(r" (?:the|[a-z]+ was|[a-z]+ is|listed|came|finished) (first|last)(?! (?:\d+|two|three|five|name) ) ")
PERIOD = re.compile(r" (in|for|over|during|of) the (first|last) (year|month|week|quarter|half) ")
QUARTERS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
QUARTER = re.compile(rf"\b(?:the )?({'|'.join(QUARTERS)}) quarter\b(?: of(?= \d{{4}}))?", re.IGNORECASE)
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


def with_short_quarters(question: str, dataset: Dataset) -> str:
    """Write “the second quarter” as Q2. Otherwise the model works out its days, and gets them wrong."""
    has_own_quarters = any("quarter" in words_in(column.name) for column in dataset.columns)
    if has_own_quarters or main_date(dataset) is None:
        return question
    return QUARTER.sub(lambda found: f"Q{QUARTERS[found[1].lower()]}", question)
