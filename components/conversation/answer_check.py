"""The answer check in a conversation, where each piece of evidence also leads to its step in the inspector."""

from components.conversation.state import OpenConversation
from components.runtime.services import engine
from components.widgets.clicks import button_html
from components.widgets.opinions import offer_label, progress_words, why_unfinished
from components.widgets.passages import passage_key
from components.widgets.safe_text import escaped, note_html
from toolglass.conversation.log import Log
from toolglass.conversation.opinions import opinion_in
from toolglass.conversation.turns import Turn
from toolglass.review.check.result import Citation, Place
from toolglass.review.evidence import Exhibits
from toolglass.review.marks import MarkedAnswer, inputs_html


def marked_answer(conversation: OpenConversation, log: Log, turn: Turn) -> MarkedAnswer:
    return MarkedAnswer(
        log, turn.answer, conversation.checker.check(turn), f"turn-{turn.seq}", _step_button, _opens_passage
    )


def findings_html(conversation: OpenConversation, log: Log, turn: Turn, answer: MarkedAnswer) -> str:
    """Render the line below an answer, with a second opinion or the way to one."""
    if not answer.check.unchecked or turn.status != "done":
        return answer.findings_html()
    own = conversation.opinions.get(turn.seq)
    inspect = button_html("See how it was reached", "select", f"opinion-{turn.seq}", "tg-link")
    if answer.check.opinion:
        remove = button_html("Remove", "remove-opinion", turn.seq, "tg-link")
        return answer.findings_html(in_opinion=f'<div class="tg-actions">{inspect}{remove}</div>')
    if own and engine().runner.is_running(own):
        stop = button_html("Stop", "stop-opinion", turn.seq, "tg-link")
        return answer.findings_html(beside=stop, below=note_html(progress_words(log, turn), "more_horiz"))
    offer = button_html(offer_label(log, turn), "opinion", turn.seq, "tg-link")
    if own:
        own.refresh()
    if own is None or opinion_in(own):
        return answer.findings_html(beside=offer)
    call = f"<div>{inspect}</div>" if any(step.kind == "model_call" for step in own.steps) else ""
    return answer.findings_html(beside=offer, below=note_html(why_unfinished(own), "stop_circle") + call)


def origins_html(conversation: OpenConversation, log: Log, turn: Turn, call: str) -> str:
    """Render where each input of a waiting call came from."""
    return inputs_html(conversation.checker.check(turn).inputs_of(call), Exhibits(log), _step_button)


def _opens_passage(citation: Citation) -> str:
    key = passage_key(citation.place.call, citation.passage, (citation.marked.start, citation.marked.end))
    return f'data-action="select" data-value="{escaped(key)}"'


def _step_button(place: Place) -> str:
    return button_html("Open the step", "select", place.call, "tg-link") if place.call else ""
