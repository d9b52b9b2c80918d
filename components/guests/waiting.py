"""Guests' calls that wait for the owner: the notice on every page, and the card on which each is decided."""

import streamlit as st

from components.conversation.approval import show_approval
from components.conversation.state import OpenConversation
from components.runtime.outage import rerunning_on_outage
from components.runtime.services import engine, store
from components.widgets.clicks import when_pressed
from components.widgets.problems import show_refusal
from components.widgets.safe_text import literal, show_text
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.publishing.links import WaitingCall
from toolglass.refusal import Refusal
from toolglass.review.index import run_id
from toolglass.server.visitors import visitor_of
from toolglass.storage.agent_links import has_live_link
from toolglass.storage.kinds import ConversationKind
from toolglass.text import counted, shorten

WATCH_SECONDS = 5


def watch_for_guests(is_on_review: bool) -> None:
    """While the visitor has a live link, keep a notice of its waiting calls up to date."""
    if visitor_of(st.context.cookies) and has_live_link(store()):
        # Review's list shows the calls themselves.
        is_listed = is_on_review and "run" not in st.query_params
        with st.container(key="guests-waiting"):
            is_card_drawn = bool(engine().links.waiting_calls(store())) if is_listed else None
            _show_notice(is_card_drawn, _resumed_conversation() if is_on_review else None)


def _resumed_conversation() -> Log | None:
    """Return the guest's conversation whose call was last decided here, while its answer is still being written."""
    log = _deciding().log
    return log if log and engine().runner.is_running(log) else None


def _deciding() -> OpenConversation:
    deciding: OpenConversation = st.session_state.setdefault("guest-call", OpenConversation(ConversationKind.GUEST))
    return deciding


@st.fragment(run_every=WATCH_SECONDS)
@rerunning_on_outage()
def _show_notice(is_card_drawn: bool | None, resumed: Log | None) -> None:
    if resumed and not engine().runner.is_running(resumed):
        st.rerun()
    waiting = engine().links.waiting_calls(store())
    if is_card_drawn is None and waiting:
        label = f"{counted(len(waiting), 'guest')} waiting for you"
        st.page_link("pages/review.py", label=label, icon=":material/pan_tool:")
    elif is_card_drawn is False and waiting:
        st.rerun()


def show_waiting_call(conversation_id: str | None = None) -> None:
    """Show the call that has waited longest, or the one in this conversation."""
    waiting = [each for each in engine().links.waiting_calls(store()) if conversation_id in (None, each.log.id)]
    show_refusal(deciding := _deciding())
    if waiting:
        with st.container(gap="xsmall"):
            others = f", and {len(waiting) - 1:,} more after them" if waiting[1:] else ""
            st.subheader(f"A guest is waiting for you{others}", anchor=False)
            _show_card(deciding, engine().links.first_to_decide(waiting))


def _show_card(deciding: OpenConversation, waiting: WaitingCall) -> None:
    log, links = waiting.log, engine().links
    turn, deciding.log = log.turns[-1], log
    show_text(f"They asked {log.agent_of(turn).title}: “{shorten(turn.question.text, 600)}”")
    try:
        agent = links.agent_of(links.link_behind(log))
    except Refusal as refusal:
        st.warning(literal(f"This can't be decided now, as its link is paused. {refusal}"))
        return
    when_pressed("select", lambda _: st.query_params.from_dict({"run": run_id(log.id, turn.seq)}))
    calls = (each for each in timeline(log, turn, is_live=False) if isinstance(each, CallEntry))
    show_approval(deciding, log, turn, next(each for each in calls if each.call == waiting.call), agent)
