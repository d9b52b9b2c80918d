"""The form of query that a question's English wording calls for, where the built-in model would miss it."""

import re

from toolglass.models.builtin.sheet_question import SheetQuestion

CALCULATES = "how (many|much)|number of|total|sum|average|most|least|[a-z]{3,}est|top|each|per|all|or"
RANKS = re.compile(
    r"^ (?:which|who|what) .*(?<! at) (most|least|fewest|(?:high|low|larg|bigg|small|long|short|heavi|light|cheap)est) "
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


def form_for(question: SheetQuestion) -> str | None:
    """Return the grammar's rule that the query must follow, or None if the model may choose."""
    if question.has(DIFFERENCE) and len({each.words for each in question.mentions}) > 1:
        return "DIFFERENCE"
    if (ranks := RANKS.search(question.text)) and ranks[1] not in question.headings:
        return "RANKING"
    numbers = [each for each in question.dataset.columns if each.kind == "number" and question.speaks_of(each)]
    if question.has(DIVIDES) and len(numbers) == 2:
        return "RATIO"
    if question.has(CALCULATES):
        return None
    before = [question.words_before(each) for each in question.mentions if each.column.kind == "text"]
    for form, cue in NEIGHBOURS.items():
        if any(cue.search(each) and " next to " not in each for each in before):
            return form
    end = END.search(question.text)
    return end[1].upper() if end and end[1] not in question.headings and not question.has(PERIOD) else None
