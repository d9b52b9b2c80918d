"""Questions such as “What share of the jobs were late?”, which the built-in model would answer with a count."""

import re
from itertools import chain

from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.sheets.mentions import words_in
from toolglass.sheets.query import Arguments

SHARE = "share|proportion|fraction|percent|percentage|per cent"
ASKS_FOR_ONE = re.compile(
    rf"(?:\b(?:what|as an?|['’]s)|^)(?:['’]?s| is| was)?(?: the| our)? ?(?:{SHARE}|%)(?!\w)", re.IGNORECASE
)


def asks_for_a_share(question: SheetQuestion) -> bool:
    """Say whether a question asks for a share, and not for a cell of a column of percentages."""
    has_percentages = any(
        question.speaks_of(each) and ("%" in [*each.units, *each.name] or re.search(SHARE, each.name.lower()))
        for each in question.dataset.columns
    )
    is_a_change = question.has("increase|decrease|change|growth|more than|difference") and not question.has(r"than \d+")
    return bool(ASKS_FOR_ONE.search(question.parts[-1])) and not (has_percentages or is_a_change)


def as_a_share(given: Arguments, question: SheetQuestion) -> Arguments:
    """Turn a count or a sum into a share. What the question names last is the part, and the rest is the whole."""
    if given["calculate"] not in ("count_rows", "sum") or "filters" not in given or not asks_for_a_share(question):
        return given
    return given | {"calculate": "share", "filters": sorted(given["filters"], key=lambda each: _place(each, question))}


def _place(condition: Arguments, question: SheetQuestion) -> int:
    """Return where a question names a filter. One that it puts in other words is most often at its end."""
    words, end = question.words, len(question.words)
    mentions = (each.words for each in question.mentions if each.column.name == condition["column"])
    named = [*words_in(condition["value"])[:1], *words_in(condition["column"])]
    in_words = (range(words.index(each), words.index(each) + 1) for each in named if each in words)
    if (place := next(chain(mentions, in_words), None)) is None:
        return end
    # In “Ann's share of the hospital jobs”, the part comes first.
    return end + 1 if re.match(f"s (?:{SHARE})", " ".join(words[place.stop :])) else place.start
