"""The passages that a search found, and one of them in its document."""

import re

from components.widgets.clicks import badge_html, button_html
from components.widgets.safe_text import escaped, note_html
from toolglass.knowledge.found import FoundPassage, FoundPassages
from toolglass.knowledge.in_document import InDocument

WORDS_ONLY = "This search matched words only, and not their meaning."


def passage_key(call: str, place: int, span: tuple[int, int] | None = None) -> str:
    """Name a passage of a call's result for the inspector, with the part of it that is to be marked."""
    return " ".join(map(str, ["passage", call, place, *(span or ())]))


def passages_html(found: FoundPassages, call: str | None = None) -> str:
    """Render the passages, best first. With their call's id, each can be opened in its document."""
    items = []
    for place, passage in enumerate(found.passages):
        title = escaped(passage.place)
        if call:
            title = button_html(title, "select", passage_key(call, place), "tg-link")
        text = _closed_up(escaped("\n".join(filter(None, [passage.lead, passage.flowing_text]))))
        items.append(f'<li><div>{title}{_label(passage)}</div><div class="tg-text" dir="auto">{text}</div></li>')
    listed = f'<ol class="tg-passages">{"".join(items)}</ol>' if items else note_html("No passage was found.")
    return listed + ("" if found.by_meaning else note_html(WORDS_ONLY))


def in_document_html(passage: FoundPassage, shown: InDocument, span: tuple[int, int] | None) -> str:
    """Render a passage between the text around it, with a stretch of it marked."""
    start, end = span or (0, 0)
    marked = f"<mark>{escaped(passage.flowing_text[start:end])}</mark>" if end > start else ""
    inner = f"{escaped(passage.flowing_text[:start])}{marked}{escaped(passage.flowing_text[max(start, end) :])}"
    text = f'{escaped(shown.before)}<span class="tg-passage">{_closed_up(inner)}</span>{escaped(shown.after)}'
    title = f'<div class="tg-label">{escaped(passage.place)}{_label(passage)}</div>'
    gone = "The file has since been replaced or deleted. This is the passage that the model saw."
    note = "" if shown.is_current else note_html(gone, "history")
    return f'<div class="tg-stack">{title}{note}<div class="tg-text tg-page" dir="auto">{text}</div></div>'


def _closed_up(html: str) -> str:
    """Close the gap that a page's footer left in a sentence."""
    return re.sub(r"(?<=\S) {8,}", " ", html)


def _label(passage: FoundPassage) -> str:
    return badge_html("Sample data") if passage.is_sample else ""
