"""The answer check as HTML: marks in the answer's text, the line below it, and a card of evidence for each mark.

Every page, report and share link shows this. A card is the browser's own popover, so it needs no script.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape

from toolglass.conversation.log import Log
from toolglass.marked_markdown import MarkedMarkdown, Marking
from toolglass.review.check.result import (
    OUTCOME_WORDS,
    STANDING_WORDS,
    Check,
    Evidence,
    InputOrigin,
    Opinion,
    Place,
    Standing,
)
from toolglass.review.citation_marks import Citations, OpensPassage
from toolglass.review.evidence import EvidenceTable, Exhibit, Exhibits, Piece, Quotation
from toolglass.text import duration, shorten, well_formed

StepButton = Callable[[Place], str]
"""Renders a button that opens a place, on pages that can."""

# A link or a formula has room for one mark, and takes the first of these that it holds.
MARKED: tuple[Standing, ...] = ("problem", "worked_out", "supported")
LIMITS = "A match means that the data has this value for this thing. The answer can still be wrong."
OPINION_LIMITS = "A model can be wrong. Code made sure only that each quotation is in the results."
MAX_UNCHECKED_LISTED = 20
MAX_UNBROKEN_CHARACTERS = 18
ROLE_WORDS = {"instead": "What the data has", "elsewhere": "Where this value belongs"}


@dataclass(frozen=True)
class MarkedFinding:
    """Something that can be marked, and that opens a card."""

    id: str
    standing: Standing
    written: str
    reason: str
    evidence: Sequence[Evidence] = ()
    number: int | None = None
    """Its place among the things to check."""
    heading: str = ""
    """What its card calls it, if not by its standing."""

    def mark_html(self, content: str, is_last: bool = True) -> str:
        """Wrap a piece of text. It is a label for the last piece's button, as a button can't run on to another line."""
        name = f"{STANDING_WORDS[self.standing]}: {self.written}"
        button = (
            f'<button type="button" id="{self.id}-mark" popovertarget="{self.id}" aria-label="{escape(name)}" '
            f'aria-describedby="{self.id}-reason" data-number="{self.number or "!"}"></button>'
        )
        content += button if is_last else ""
        unbroken = " rv-unbroken" if len(self.written) <= MAX_UNBROKEN_CHARACTERS else ""
        return f'<label class="rv-mark rv-{self.standing}{unbroken}" for="{self.id}-mark">{content}</label>'

    def row_html(self) -> str:
        """Render it as an item of a list."""
        written = f"<b><bdi>{escape(self.written)}</bdi></b> " if self.written else ""
        content = f"{_sign(self)}<span>{written}{escape(self.reason)}</span>"
        if not self.evidence:
            return f'<li><div class="rv-finding">{content}</div></li>'
        return f'<li><button type="button" class="rv-finding" popovertarget="{self.id}">{content}</button></li>'

    def card_html(self, exhibits: Exhibits, step_button: StepButton | None) -> str:
        words = f'<span class="rv-faint">{self.heading or STANDING_WORDS[self.standing]}</span>'
        close = (
            f'<button type="button" class="rv-close" popovertarget="{self.id}" popovertargetaction="hide" '
            'aria-label="Close the evidence"></button>'
        )
        written = f"<b><bdi>{escape(self.written)}</bdi></b>" if self.written else ""
        shown = "".join(_exhibit_html(each, step_button) for each in exhibits.of(self.evidence))
        roles = {each.role for each in self.evidence}
        key = " ".join(_piece_html(Piece(text, role)) for role, text in ROLE_WORDS.items() if role in roles)
        shown += f'<div class="rv-key">{key}</div>' if "elsewhere" in roles else ""
        return (
            f'<div popover class="rv-card" id="{self.id}" role="dialog" aria-label="Evidence">'
            f'<div class="rv-card-top">{_sign(self)}<span>{written} {words}</span>{close}</div>'
            f'<div id="{self.id}-reason" dir="auto">{escape(self.reason)}</div>{shown}</div>'
        )


class MarkedAnswer:
    """One answer with its check. `name` sets its elements' ids apart from those of other answers on the page."""

    def __init__(
        self,
        log: Log,
        answer: str,
        check: Check,
        name: str,
        step_button: StepButton | None = None,
        opens_passage: OpensPassage | None = None,
    ) -> None:
        self._log, self._answer, self.check, self._name, self._step_button = log, answer, check, name, step_button
        self._text = MarkedMarkdown(answer)
        self._citations = Citations(log, check.citations, name, opens_passage)

    def text_html(self, differences: Sequence[tuple[int, int]] = ()) -> str:
        """Render the answer with its marks and their cards. `differences` are spans that another answer lacks."""
        if not self._answer:
            return ""
        markings = [Marking(start, end, finding.mark_html) for start, end, finding in self._claims]
        markings += [Marking(start, end, _differing) for start, end in differences]
        markings += self._citations.markings
        exhibits = Exhibits(self._log)
        cards = "".join(finding.card_html(exhibits, self._step_button) for _, _, finding in self._claims)
        prose = f'<div class="tg-prose" dir="auto">{self._text.html(markings)}</div>'
        return well_formed(f'<div class="rv-marked">{prose}{self._citations.html()}{cards}</div>')

    def findings_html(self, *, is_open: bool = False, beside: str = "", below: str = "", in_opinion: str = "") -> str:
        """Render the line below the answer, which unfolds into everything that was found.

        `beside` is markup for the end of the line, such as a button, and `below` for under it, such as its progress.
        `in_opinion` is for the end of a model's opinion.
        """
        check = self.check
        if not check.summary:
            return ""
        warnings = [
            MarkedFinding("", "problem", "", each.reason, number=number)
            for number, each in enumerate(check.warnings, len(check.problems) + 1)
        ]
        claims = [finding for _, _, finding in self._claims]
        problems = [*claims[: len(check.problems)], *warnings]
        unchecked = [
            MarkedFinding("", "not_checked", "", f"Not checked: “{self._words(each.start, each.end, 120)}”")
            for each in check.unchecked[:MAX_UNCHECKED_LISTED]
            if not (check.opinion and any(judgement.span == each for judgement in check.opinion.judgements))
        ]
        others = _list_html([*claims[len(check.problems) :], *unchecked])
        others += f'<div class="rv-faint">{LIMITS}</div>' if claims[len(check.problems) :] else ""
        if problems and others:
            others = f'<details class="rv-rest"><summary>The rest of the answer</summary>{others}</details>'
        # A warning about the whole answer has no mark in the text, so it must not be folded away.
        opened = " open" if is_open or warnings else ""
        return well_formed(
            f'<div class="rv-check"><details{opened}><summary class="rv-line{" rv-alarm" if problems else ""}">'
            f"{escape(check.summary)}</summary>{_list_html(problems)}{others}</details>{beside}</div>"
            f"{self._opinion_html(check.opinion, is_open, in_opinion) if check.opinion else ''}{below}"
        )

    def _opinion_html(self, opinion: Opinion, is_open: bool, buttons: str) -> str:
        """Render a model's opinion. Only a contradiction is marked in the text, as its support is no proof."""
        numbered = {start: finding for start, _, finding in self._claims if finding.standing == "problem"}
        others = [
            MarkedFinding(
                f"{self._name}-opinion-{each.start}",
                "not_checked",
                self._words(each.start, each.end, 60),
                each.reason,
                each.evidence,
                heading="A model's opinion",
            )
            for outcome in OUTCOME_WORDS
            for each in opinion.judgements
            if each.outcome == outcome != "contradicted"
        ]
        # An open list of the things to check shows the contradictions already.
        contradicted = [] if is_open else [each for each in opinion.judgements if each.outcome == "contradicted"]
        against = [numbered[each.start] for each in contradicted]
        exhibits = Exhibits(self._log)
        cards = "".join(each.card_html(exhibits, self._step_button) for each in others if each.evidence)
        about = " · ".join(filter(None, [f"By {opinion.judge}", duration(opinion.seconds), opinion.cost]))
        return (
            f'<div class="rv-check"><details{" open" if is_open else ""}><summary class="rv-line">'
            f"{escape(opinion.summary)}</summary>{_list_html([*against, *others])}"
            f'<div class="rv-faint">{escape(about)}. {OPINION_LIMITS}</div>{buttons}</details>{cards}</div>'
        )

    @cached_property
    def _claims(self) -> list[tuple[int, int, MarkedFinding]]:
        """The claims that get a mark, with their spans. Problems come first."""
        claims = [each for standing in MARKED for each in self.check.claims if each.standing == standing]
        return [
            (
                each.start,
                each.end,
                MarkedFinding(
                    f"{self._name}-{number}",
                    each.standing,
                    self._words(each.start, each.end, 60),
                    each.reason,
                    each.evidence,
                    number if each.standing == "problem" else None,
                ),
            )
            for number, each in enumerate(claims, 1)
        ]

    def _words(self, start: int, end: int, length: int) -> str:
        return shorten(self._text.text_between(start, end), length)


def inputs_html(origins: Sequence[InputOrigin], exhibits: Exhibits, step_button: StepButton | None = None) -> str:
    """Render where a waiting call's inputs came from, problems first."""
    findings = []
    for number, each in enumerate(sorted(origins, key=lambda each: each.standing != "problem")):
        name = shorten(each.name.replace("_", " "), 40)
        reason = each.reason.removeprefix(f"{name} ")
        findings.append(MarkedFinding(f"input-{number}", each.standing, name, reason, each.evidence))
    cards = "".join(each.card_html(exhibits, step_button) for each in findings if each.evidence)
    title = '<div class="rv-caption">Where the inputs came from</div>'
    return well_formed(f'<div class="rv-origins">{title}{_list_html(findings)}{cards}</div>') if findings else ""


def _differing(content: str, _is_last: bool) -> str:
    return f'<mark class="rv-difference">{content}</mark>'


def _sign(finding: MarkedFinding) -> str:
    return (
        f'<i class="rv-sign rv-{finding.standing}" role="img" aria-label="{STANDING_WORDS[finding.standing]}" '
        f'data-number="{finding.number or "!"}"></i>'
    )


def _list_html(findings: Iterable[MarkedFinding]) -> str:
    rows = "".join(each.row_html() for each in findings)
    return f'<ul class="rv-findings">{rows}</ul>' if rows else ""


def _exhibit_html(exhibit: Exhibit, step_button: StepButton | None) -> str:
    labels = "".join(f' <span class="rv-label">{escape(each)}</span>' for each in exhibit.labels)
    button = step_button(exhibit.place) if step_button else ""
    parts = "".join(
        _grid_html(each) if isinstance(each, EvidenceTable) else _quotation_html(each) for each in exhibit.parts
    )
    return f"<figure><figcaption><span>{escape(exhibit.title)}{labels}</span>{button}</figcaption>{parts}</figure>"


def _grid_html(grid: EvidenceTable) -> str:
    used = {at for row in grid.rows for at, piece in enumerate(row) if piece.role}
    head = "".join(f"<th{_used(at in used)}>{escape(name)}</th>" for at, name in enumerate(grid.columns))
    rows = "".join(
        f"<tr{_used(any(piece.role for piece in row))}>"
        + "".join(f'<td dir="auto">{_piece_html(piece)}</td>' for piece in row)
        + "</tr>"
        for row in grid.rows
    )
    note = f'<div class="rv-faint">{grid.note}</div>' if grid.note else ""
    return f'<div class="rv-data"><table>{f"<tr>{head}</tr>" if head else ""}{rows}</table></div>{note}'


def _quotation_html(quotation: Quotation) -> str:
    lines = (
        f'<div dir="auto"{_used(any(piece.role for piece in line))}>{"".join(map(_piece_html, line))}</div>'
        for line in quotation.lines
    )
    return f'<div class="rv-data">{"".join(lines)}</div>'


def _piece_html(piece: Piece) -> str:
    return f'<mark class="rv-{piece.role}">{escape(piece.text)}</mark>' if piece.role else escape(piece.text)


def _used(is_used: bool) -> str:
    return ' class="rv-used"' if is_used else ""
