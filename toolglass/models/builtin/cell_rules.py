"""Putting a row's cell beside the rule about it, as the built-in model doesn't connect the two."""

import re

from toolglass.sheets.dataset import Column
from toolglass.sheets.mentions import COMMON_WORDS, words_in

MAX_NOTES, WORDS_OF_A_KIND, SENTENCES_OF_A_RULE = 2, 3, 3
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])")


def cells_with_rules(rows: str, columns: list[Column], passages: str) -> list[str]:
    """Return a note for each cell of the rows that has its own sentence, or row of a table, in the passages."""
    lines = (line.strip() for line in passages.splitlines() if not line.startswith("["))
    sentences, notes = [each for line in lines for each in SENTENCE_END.split(line) if each], dict[int, str]()
    for column in (each for each in columns if each.kind == "text"):
        for value in (each for each in column.values if f"{column.name}: {each}" in rows):
            if (place := _place_of_rule(value, sentences)) is not None:
                said = f"Here {column.name.rpartition('.')[2]} is {value}. {_with_header(sentences, place)}"
                notes.setdefault(place, said)
    # The passages that fit the question best come first.
    return [notes[place] for place in sorted(notes)[:MAX_NOTES]]


def _place_of_rule(value: str, sentences: list[str]) -> int | None:
    """Return which sentence is about a cell's value. One that many sentences have is a common word."""
    places = [at for at, each in enumerate(sentences) if each.casefold().startswith(f"| {value.casefold()} |")]
    telling = [word for word in words_in(value) if len(word) > 3 and word not in COMMON_WORDS]
    if not places and len(telling) > 1:
        places = [at for at, each in enumerate(sentences) if value.casefold() in each.casefold()][:1]
    if not places and 0 < len(telling) <= WORDS_OF_A_KIND:
        places = [at for at, each in enumerate(sentences) if telling[-1] in words_in(each)]
    return places[0] if 0 < len(places) <= SENTENCES_OF_A_RULE else None


def _with_header(sentences: list[str], place: int) -> str:
    """Return a sentence, or a table's row with each cell after its column's name."""
    top = place
    while top and all(each.startswith("|") for each in sentences[top - 1 : top + 1]):
        top -= 1
    names, cells = (sentences[at].strip("| ").split(" | ") for at in (top, place))
    if top == place or len(names) != len(cells):
        return sentences[place]
    return "; ".join(map("{}: {}".format, names[1:], cells[1:])) + "."
