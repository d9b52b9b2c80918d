"""The answer check in a conversation, where each piece of evidence also leads to its step in the inspector."""

from components.conversation.state import OpenConversation
from components.widgets.clicks import button_html
from components.widgets.passages import passage_key
from components.widgets.safe_text import escaped
from toolglass.conversation.log import Log
from toolglass.conversation.turns import Turn
from toolglass.review.check.result import Citation, Place
from toolglass.review.evidence import Exhibits
from toolglass.review.marks import MarkedAnswer, inputs_html


def marked_answer(conversation: OpenConversation, log: Log, turn: Turn) -> MarkedAnswer:
    return MarkedAnswer(
        log, turn.answer, conversation.checker.check(turn), f"turn-{turn.seq}", _step_button, _opens_passage
    )


def origins_html(conversation: OpenConversation, log: Log, turn: Turn, call: str) -> str:
    """Render where each input of a waiting call came from."""
    return inputs_html(conversation.checker.check(turn).inputs_of(call), Exhibits(log), _step_button)


def _opens_passage(citation: Citation) -> str:
    key = passage_key(citation.place.call, citation.passage, (citation.marked.start, citation.marked.end))
    return f'data-action="select" data-value="{escaped(key)}"'


def _step_button(place: Place) -> str:
    return button_html("Open the step", "select", place.call, "tg-link") if place.call else ""
