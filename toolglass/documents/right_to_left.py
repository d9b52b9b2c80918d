"""Putting Hebrew and Arabic, which a page holds as shapes from left to right, into the order in which it is read."""

import regex

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
# These work on a letter for each shape: R and L for its direction, 0 for a digit, and otherwise the shape itself.
FORWARD_RUN = regex.compile(r"L(?:[^R]*L)?0*|[$€£₪]?0+(?:[-.,:/]0+)*%?")
BACKWARD_RUN = regex.compile(r"R(?:[^L]*R)?")
BRACKET = regex.compile(r"[()\[\]]")
MIRRORED = str.maketrans("()[]", ")(][")


def is_right_to_left(text: str) -> bool:
    return bool(RIGHT_TO_LEFT.search(text)) and 2 * len(RIGHT_TO_LEFT.findall(text)) >= len(LEFT_TO_RIGHT.findall(text))


def as_read(shapes: list[str]) -> str:
    """Join a line's shapes, given from left to right. A shape can stand for several letters."""
    if is_right_to_left("".join(shapes)):
        text = "".join(_with_forward_runs_reversed(shapes)[::-1])
        # Some programs store a bracket as it looks and others as it is meant, but the first one should open.
        bracket = BRACKET.search(text)
        return text.translate(MIRRORED) if bracket and bracket[0] in ")]" else text
    ordered = list(shapes)
    for run in BACKWARD_RUN.finditer(_kinds(shapes)):
        ordered[run.start() : run.end()] = _with_forward_runs_reversed(shapes[run.start() : run.end()])[::-1]
    return "".join(ordered)


def _with_forward_runs_reversed(shapes: list[str]) -> list[str]:
    ordered = list(shapes)
    for run in FORWARD_RUN.finditer(_kinds(shapes)):
        ordered[run.start() : run.end()] = shapes[run.start() : run.end()][::-1]
    return ordered


def _kinds(shapes: list[str]) -> str:
    return "".join(map(_kind, shapes))


def _kind(shape: str) -> str:
    if shape[0].isdigit():
        return "0"
    if RIGHT_TO_LEFT.search(shape):
        return "R"
    return "L" if LEFT_TO_RIGHT.search(shape) else shape[0]
