"""An answer's citations as HTML: a letter after each cited sentence, and the list of those passages.

They have letters because the things to check in the same answer have numbers.
"""

from collections.abc import Callable, Sequence
from html import escape
from string import ascii_uppercase

from toolglass.conversation.log import Log
from toolglass.knowledge.found import FoundPassage
from toolglass.marked_markdown import Marking
from toolglass.review.check.result import Citation
from toolglass.review.check.sources import passage_at

OpensPassage = Callable[[Citation], str]
"""Returns the attributes of a button that opens a citation in its document, on pages that can."""


class Citations:
    """Where a page can't open a document, a citation opens a card with its passage, which needs no script."""

    def __init__(self, log: Log, citations: Sequence[Citation], name: str, opens: OpensPassage | None = None) -> None:
        found = ((each, passage_at(log, each.place, each.passage)) for each in citations)
        self._cited = [(citation, passage) for citation, passage in found if passage]
        self._name, self._opens = name, opens
        self._firsts: dict[tuple[str, int], int] = {}
        for place, (_, passage) in enumerate(self._cited):
            self._firsts.setdefault((passage.version, passage.start), place)

    @property
    def markings(self) -> list[Marking]:
        def ending_with(button: str) -> Callable[[str, bool], str]:
            return lambda content, is_last: content + button if is_last else content

        return [
            Marking(citation.start, citation.end, ending_with(self._button_html(place, "rv-cite")))
            for place, (citation, _) in enumerate(self._cited)
        ]

    def html(self) -> str:
        """Render the list of cited passages, and any cards."""
        titles = ((place, escape(self._cited[place][1].place)) for place in self._firsts.values())
        buttons = "".join(self._button_html(place, "rv-source", title) for place, title in titles)
        cards = "" if self._opens else "".join(map(self._card_html, range(len(self._cited))))
        return f'<div class="rv-sources">{buttons}</div>{cards}' if buttons else ""

    def _button_html(self, place: int, style: str, content: str = "") -> str:
        citation, passage = self._cited[place]
        opens = self._opens(citation) if self._opens else f'popovertarget="{self._name}-source-{place}"'
        letter = self._letter(passage)
        label = escape(f"Source {letter}: {passage.place}")
        attributes = f'class="{style}" {opens} data-letter="{letter}" aria-label="{label}"'
        return f'<button type="button" {attributes}>{content}</button>'

    def _card_html(self, place: int) -> str:
        (citation, passage), card = self._cited[place], f"{self._name}-source-{place}"
        text, start, end = passage.flowing_text, citation.marked.start, citation.marked.end
        quoted = f"{escape(text[:start])}<mark>{escape(text[start:end])}</mark>{escape(text[end:])}"
        lead = f"{escape(passage.lead)}\n" if passage.lead else ""
        close = (
            f'<button type="button" class="rv-close" popovertarget="{card}" aria-label="Close the passage"></button>'
        )
        return (
            f'<div popover class="rv-card" id="{card}" role="dialog" aria-label="Passage">'
            f'<div class="rv-card-top"><b>{escape(passage.place)}</b>{close}</div>'
            f'<div class="rv-passage" dir="auto">{lead}{quoted}</div></div>'
        )

    def _letter(self, passage: FoundPassage) -> str:
        rounds, place = divmod(list(self._firsts).index((passage.version, passage.start)), len(ascii_uppercase))
        return ascii_uppercase[place] * (rounds + 1)
