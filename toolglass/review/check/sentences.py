"""Splitting an answer's Markdown into sentences, each of which knows the heading, list item or table row above it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from toolglass.fields.months import months_in_prose
from toolglass.mathematics import formula_at
from toolglass.review.check.values import MONTHS, Value, values_in
from toolglass.review.check.words import NEGATION, SMALL_WORDS, SUPPOSITION, WORD, stem

Stretch = tuple[int, int]
"""Where a part of a text starts and ends."""

# It stands where markup was taken out of a number, so that the number's span still covers all of it.
FILLER = "\x1f"
CODE_BLOCK = re.compile(r"^ *```[\w+-]+\n.*?(?:^ *```|\Z)", re.DOTALL | re.MULTILINE)
MARKUP = re.compile(r"[*`]+|(?<!\w)_+|_+(?!\w)|~~|(?<!\w)\[\^?\d{1,2}\]|【[^】\n]{0,40}】|\\(?=[$%#&])|<br ?/?>")
LATEX_NUMBER = re.compile(r"\d+(?:(?:\{[,.]\}|\\,)\d+)+(?:\.\d+)?")
LATEX_SIGNS = {"times": "×", "cdot": "×", "div": "÷", "approx": "≈"}
LINE_START = re.compile(
    r"[ \t>]*(?:(#{1,6}) +)?([-+•*] +)?[* _]*(?:(?:Step|Option|Part) \d{1,2}[.:)]|(\(?\d{1,2}[.)])(?=[*_]*\s))?"
)
TABLE_RULE = re.compile(r"[ |:]*-[-| :]*")
SENTENCE_END = re.compile(
    r"(?<!\b(?:Mr|Ms|Dr|St|Rs|No|vs))(?<!\bMrs)(?<!\be\.g)(?<!\bi\.e)(?<!approx)[.!?]+[\"”')]*"
    r"(?=\s+(?:[^\sa-z]|[a-z]+[-_]\d)|\s*$)|[。！？]"
)
CLAUSE_BREAK = re.compile(
    r";|,(?!\d)|\s[-–—]\s|—|\b(?:and|but|while|whereas|although|though|followed by|compared (?:to|with)|versus|vs"
    r"|than|then)\b"
    r"|(?<= )(?:y|et|und|e|pero|mais|aber|während|mientras|tandis)(?= )"
)
STRONG_BREAK = re.compile(
    r";|\b(?:but|while|whereas|although|though|however|so|because)\b|, and (?=it|the|there|I|you|has|is)\b"
    r"|, and (?=\w+ (?:is|are|was|were|has)\b)"
)
STATEMENT_BREAK = re.compile(r";|\b(?:but|while|whereas|although|though|however|and|or)\b")
CONDITION = re.compile(r"\b(?:if|unless|whether|for example|e\.g|such as|I (?:can|could))\b", re.IGNORECASE)
INTENTION = re.compile(r"\b(?:request\w*|ask\w*|tr(?:y|ied)|attempt\w*|like|want\w*)(?: me)? to\b")
MAX_ROW_CELLS = 12
# The depth of a line that is neither a heading nor indented.
TEXT_DEPTH = 10
# These deny nothing that follows.
ASIDE = re.compile(
    r"^\W*(?:no|not quite|no (?:problem|worries)|don['’]t worry)\s*[,!:–—-]|\b(?:at no \w+(?: \w+)?|no later than)",
    re.IGNORECASE,
)
PRONOUN = re.compile(r"(?:It|Its|This|That|He|She|His|Her|They|Their)\b")


class Word(NamedTuple):
    start: int
    end: int
    text: str
    stem: str


@dataclass(eq=False)
class Sentence:
    """A sentence, a heading or a table's cell. Its places count from the start of the whole answer."""

    answer: str
    """The whole answer, with its markup blanked."""
    start: int
    end: int
    above: list["Sentence"] = field(default_factory=list)
    """What it stands under, nearest first: its column's heading and its row, its list item, and its heading."""
    previous: "Sentence | None" = None
    """The sentence before it in its paragraph."""
    is_heading: bool = False
    is_cell: bool = False

    @cached_property
    def text(self) -> str:
        return self.answer[self.start : self.end]

    @cached_property
    def values(self) -> list[Value]:
        values = values_in(self.answer, self.start, self.end)
        for value in values:
            while self.answer.startswith(FILLER, value.end):
                value.end += 1
        return values

    @cached_property
    def words(self) -> list[Word]:
        found = WORD.finditer(self.answer, self.start, self.end)
        return [Word(*each.span(), each[0], stem(each[0])) for each in found]

    @cached_property
    def breaks(self) -> list[Stretch]:
        """The commas and conjunctions between its phrases."""
        found = CLAUSE_BREAK.finditer(self.answer, self.start, self.end)
        return [
            each.span() for each in found if not any(value.start <= each.start() < value.end for value in self.values)
        ]

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("\"”') ").endswith("?")

    def phrase_at(self, place: int) -> Stretch:
        """Return the stretch between the commas or conjunctions on each side of a place."""
        return self._between(self.breaks, place)

    @property
    def starts_with_pronoun(self) -> bool:
        return bool(PRONOUN.match(self.text))

    def clause_at(self, place: int) -> Stretch:
        """Return the stretch around a place that makes one statement."""
        breaks = [each.span() for each in STATEMENT_BREAK.finditer(self.answer, self.start, self.end)]
        return self._between(breaks, place)

    def _between(self, breaks: list[Stretch], place: int) -> Stretch:
        start = max((end for _, end in breaks if end <= place), default=self.start)
        return start, min((start for start, _ in breaks if start > place), default=self.end)

    def clause_before(self, place: int) -> str:
        """Return the text from the start of a place's clause up to the place."""
        ends = (each.end() for each in STRONG_BREAK.finditer(self.answer, self.start, self.end))
        return self.answer[max((end for end in ends if end <= place), default=self.start) : place]

    def before(self, place: int, length: int = 40) -> str:
        return self.answer[max(self.start, place - length) : place]

    def after(self, place: int, length: int = 40) -> str:
        return self.answer[place : min(self.end, place + length)]

    def words_in(self, start: int, end: int) -> list[Word]:
        return [word for word in self.words if start <= word.start < end]

    def is_denied(self, place: int) -> bool:
        return bool(NEGATION.search(ASIDE.sub("", self.clause_before(place))))

    def is_intended(self, place: int) -> bool:
        """Say whether a place is in a wish or an attempt, as in “you asked to move it to Friday”."""
        return bool(INTENTION.search(self.clause_before(place)))

    def is_conditional(self, place: int) -> bool:
        """Say whether a place is in a question or a condition. “It should arrive on Monday” is neither."""
        return self.is_question or bool(CONDITION.search(self.answer, self.start, place))

    def is_supposed(self, place: int) -> bool:
        """Say whether a place is in a question, an offer or a condition, and so isn't stated as a fact."""
        return self.is_question or bool(SUPPOSITION.search(self.answer, self.start, place))


def sentences_of(answer: str) -> list[Sentence]:
    text = _without_markup(answer)
    sentences: list[Sentence] = []
    # The headings and list items that are open, each with its depth. Headings have the smallest depths.
    open_parts: list[tuple[int, Sentence]] = []
    columns: list[Sentence] = []
    previous = None
    for line in re.finditer(r"^.*$", text, re.MULTILINE):
        raw = answer[line.start() : line.end()]
        if not line[0].strip() or TABLE_RULE.fullmatch(line[0]):
            previous, columns = None, columns if line[0].strip() else []
            continue
        if line[0].count("|") > 1 or (columns and "|" in line[0]):
            is_header = (
                bool(TABLE_RULE.match(text, line.end() + 1))
                and not columns
                and "--" in text[line.end() : line.end() + 12].replace(":", "-")
            )
            cells = _cells(text, line, columns, [part for _, part in reversed(open_parts)], is_header)
            columns = cells if is_header else columns
            sentences += [cell for cell in cells if cell.text]
            continue
        marker = LINE_START.match(raw)
        assert marker
        own = _split(text, line.start() + marker.end(), line.end())
        if not own:
            continue
        is_item = bool(marker[2] or marker[3]) and not marker[1]
        is_title = not is_item and bool(marker[1] or re.fullmatch(r"\s*\*\*[^*]+[^*.]\*\*:?\s*", raw))
        if is_title:
            # A line in bold ranks below the six levels of headings.
            depth = len(marker[1]) if marker[1] else 7
        else:
            depth = TEXT_DEPTH + len(raw) - len(raw.lstrip())
            if is_item:
                # Bullets go under a numbered item even if they aren't indented.
                depth += 1 if marker[3] else 2
        while open_parts and open_parts[-1][0] >= depth and not (depth == open_parts[-1][0] == TEXT_DEPTH and previous):
            open_parts.pop()
        if is_item or is_title:
            previous = None
        for sentence in own:
            sentence.above = [part for _, part in reversed(open_parts)]
            sentence.previous, sentence.is_heading, previous = previous, is_title, sentence
        if is_title or is_item:
            open_parts.append((depth, own[0]))
        elif own[-1].text.endswith(":"):
            open_parts = [*(part for part in open_parts if part[0] < depth), (depth, own[-1])]
        sentences += own
    return sentences


def _split(text: str, start: int, end: int) -> list[Sentence]:
    sentences = []
    stops = [found.end() for found in SENTENCE_END.finditer(text, start, end) if not _follows_an_initial(text, found)]
    for stop in [*stops, end]:
        if WORD.search(text, start, stop):
            sentences.append(_trimmed(text, start, stop))
        start = stop
    return sentences


def _follows_an_initial(text: str, stop: re.Match[str]) -> bool:
    following = WORD.search(text, stop.end())
    if (
        following
        and text[stop.start() - 1 : stop.start()].isdigit()
        and following[0] in months_in_prose().keys() - MONTHS
    ):
        # German writes “8. Januar”.
        return True
    is_letter = re.search(r"(?:[^\d°] |\.|^)[A-Z]$", text[max(stop.start() - 3, 0) : stop.start()])
    return bool(is_letter and following and following[0].casefold() not in SMALL_WORDS)


def _trimmed(text: str, start: int, end: int) -> Sentence:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return Sentence(text, start, start + len(piece.lstrip().rstrip(" \t\r")))


def _cells(
    text: str, line: re.Match[str], columns: list[Sentence], above: list[Sentence], is_header: bool
) -> list[Sentence]:
    start = line.start() + (line[0].index("|") + 1 if line[0].lstrip().startswith("|") else 0)
    cells = [_trimmed(text, *found.span()) for found in re.compile(r"[^|]+").finditer(text, start, line.end())]
    for place, cell in enumerate(cells):
        row = [] if is_header else [other for other in cells[:MAX_ROW_CELLS] if other is not cell]
        cell.above = [*columns[place : place + 1], *row, *above]
        cell.is_cell, cell.is_heading = True, is_header
    return cells


def _without_markup(answer: str) -> str:
    """Blank Markdown, code and LaTeX commands. Every character keeps its place."""
    text = CODE_BLOCK.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), answer)
    pieces, done = [], 0
    for opening in re.finditer(r"\\[\[(]|\$", text):
        if opening.start() >= done and (formula := formula_at(text, opening.start())):
            pieces += [text[done : opening.start()], _plain_formula(text[opening.start() : formula.end])]
            done = formula.end
    text = "".join([*pieces, text[done:]])
    text = LATEX_NUMBER.sub(lambda found: re.sub(r"[{}\\]", "", found[0]).ljust(len(found[0]), FILLER), text)
    text = re.sub(r"(?<=\d )\*(?= \d)|(?<=\d)\*(?=\d)", "×", text)
    return MARKUP.sub(lambda found: " " * len(found[0]), text)


def _plain_formula(latex: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return found[0] if found[1] else LATEX_SIGNS.get(found[0][1:], "").ljust(len(found[0]))

    return re.sub(rf"({LATEX_NUMBER.pattern}|\\[$%])|\\[A-Za-z]+|\\.|\^\{{?\d\}}?|[${{}}\n]", plain, latex)
