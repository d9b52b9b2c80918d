"""The Publish button, and its dialog of what guests could read."""

from typing import Literal

import streamlit as st

from components.guests.limits import show_limit_inputs
from components.guests.links import GUESTS_VIEW, show_link_address, show_link_facts
from components.runtime.services import engine, store, timezone
from components.runtime.streamlit_patches import came_by_back_or_forward
from components.widgets.key_request import show_key_request
from components.widgets.problems import Problems, attempt, show_refusal
from components.widgets.safe_text import escaped, literal
from components.widgets.share_link import show_how_to_host
from toolglass.agent.agents import Agent
from toolglass.agent.presets import FILES, SHEET, telling_title
from toolglass.publishing.links import MAX_TITLE_CHARACTERS
from toolglass.publishing.publication import publication_of, what_guests_reach
from toolglass.storage.agent_links import AgentLink, links_of
from toolglass.text import shorten, with_version

TITLE = "Let colleagues try it"
OPEN_ON = "publishing-on"


def show_publish_button(agent: Agent, place: str, kind: Literal["secondary", "tertiary"] = "tertiary") -> None:
    label = "Published" if engine().settings.is_hosted and _live_link_to(agent) else "Publish"
    st.button(label, icon=":material/link:", type=kind, on_click=open_publish_dialog, args=(place,))


def open_publish_dialog(place: str) -> None:
    """Open the dialog, which stays until it is dismissed. A page also reruns by itself, as when indexing ends."""
    st.session_state[OPEN_ON] = place


def show_publish_dialog(agent: Agent, place: str, warning: str = "") -> None:
    """Show the dialog if it was opened for this place, which is a kind of conversation or a run of tests."""
    if st.session_state.get(OPEN_ON) == place and not came_by_back_or_forward():
        _show_dialog(agent, warning)
    else:
        _close()


def _close() -> None:
    st.session_state.pop(OPEN_ON, None)


@st.dialog(TITLE, width="medium", on_dismiss=_close)
def _show_dialog(agent: Agent, warning: str) -> None:
    if not engine().settings.is_hosted:
        show_how_to_host()
        return
    if warning:
        st.warning(literal(warning), icon=":material/warning:")
    if link := _live_link_to(agent):
        st.write("Anybody with this link can ask it questions, with no password.")
        show_link_address(link)
        show_link_facts(link, engine().links.why_paused(link))
        if st.button("See feedback, change limits or revoke", icon=":material/arrow_forward:", type="tertiary"):
            st.session_state["review-view"] = GUESTS_VIEW
            _close()
            st.switch_page("pages/review.py")
    else:
        _show_offer(agent)


def _show_offer(agent: Agent) -> None:
    dialog, links = st.session_state.setdefault("publishing", Problems()), engine().links
    named = with_version(agent.title, agent.saved_version)
    st.write(literal(f"Anybody with the link could ask {named}, as it is now. Each guest:"))
    rows = (
        f'<tr><th scope="row">{heading}</th><td>{_list_html(listed)}</td></tr>'
        for heading, listed in what_guests_reach(agent).items()
    )
    st.html(f'<table class="rv-facts tg-reach">{"".join(rows)}</table>')
    st.caption("Guests reach none of your conversations, attachments, saved facts, other files or secrets.")
    live = (publication_of(each) for each in links_of(store()) if each.is_live)
    if earlier := next((each for each in live if each.agent.name == agent.name), None):
        st.caption(literal(f"Your link to {earlier.title_with_version} stays live, until you revoke it in Review."))
    title = agent.title
    if agent.name in (SHEET.name, FILES.name):
        usual = shorten(telling_title(agent), MAX_TITLE_CHARACTERS)
        title = st.text_input("The name that guests see", usual, max_chars=MAX_TITLE_CHARACTERS)
    shows_steps = st.toggle("Guests can see the steps, with everything that the tools returned", True)
    limits = show_limit_inputs("publishing")
    st.caption(literal(links.who_pays(store(), agent.definition())))
    show_key_request(dialog, engine().models.choice(store(), agent.model), is_tested=True)
    if st.button("Create the link", "once-publish", type="primary", icon=":material/link:") and attempt(
        dialog, lambda: links.publish(store(), agent, limits, shows_steps=shows_steps, timezone=timezone(), title=title)
    ):
        st.rerun(scope="fragment")
    show_refusal(dialog)


def _list_html(items: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{escaped(item)}</li>' for item in items)}</ul>"


def _live_link_to(agent: Agent) -> AgentLink | None:
    """Return the live link that serves just this agent, with its present files and model."""
    if not (live := [each for each in links_of(store()) if each.is_live]):
        return None
    now = engine().links.publication(store(), agent)
    return next((each for each in live if publication_of(each).serves_the_same_as(now)), None)
