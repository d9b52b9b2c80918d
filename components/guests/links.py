"""Review's list of published agents, each with its link, its limits and what its guests said."""

import streamlit as st

from components.guests.limits import last_day, show_limit_inputs
from components.guests.make_test import show_make_test
from components.runtime.services import engine, store
from components.widgets.demos import warn_of_demos
from components.widgets.key_request import show_key_request
from components.widgets.problems import Problems, attempt
from components.widgets.safe_text import literal, show_text
from components.widgets.share_link import show_address
from toolglass.publishing.feedback import LinkFeedback
from toolglass.publishing.publication import publication_of
from toolglass.review.index import run_id
from toolglass.server.visitors import GUEST_CHAT
from toolglass.storage.agent_links import AgentLink, links_of
from toolglass.testing.sets import QuestionSets
from toolglass.text import counted, shorten

GUESTS_VIEW = "Guests"
FEEDBACK_AT_FIRST = 10
THUMBS = {
    "right": ":green-badge[:material/thumb_up: Good answer]",
    "wrong": ":red-badge[:material/thumb_down: Bad answer]",
}


def show_links(page: Problems) -> None:
    links = sorted(links_of(store()), key=lambda each: not each.is_live)
    if not links:
        st.write("Choose an agent in the Playground and press **Publish**. What its guests say arrives here.")
        st.page_link("pages/playground.py", label="Go to the Playground", icon=":material/arrow_forward:")
    if paying := next((each for each in links if each.is_live and publication_of(each).own_address), None):
        show_key_request(page, engine().models.choice(store(), publication_of(paying).agent.model), is_tested=True)
    for link in links:
        with st.container(border=True, gap="xsmall", key=f"link-{link.id}"):
            _show_link(page, link)


def show_link_address(link: AgentLink) -> None:
    show_address(f"{GUEST_CHAT}{link.token}")


def show_link_facts(link: AgentLink, why_paused: str | None) -> None:
    """Say what is left of a live link, who pays for it, and why it is paused if it is."""
    links, limits, publication = engine().links, link.limits, publication_of(link)
    if why_paused:
        st.warning(literal(f"Guests can't ask just now. {why_paused}"), icon=":material/pause_circle:")
    facts = [
        f"{link.tokens_used:,} of {limits.token_budget:,} tokens used",
        f"{counted(limits.questions_a_minute, 'question')} a minute",
        f"until {last_day(limits):%d %b %Y}",
        "steps shown" if publication.shows_steps else "steps hidden",
    ]
    st.caption(literal(f"{' · '.join(facts)}. {links.who_pays(link.store, publication.agent)}"))


def _show_link(page: Problems, link: AgentLink) -> None:
    why_paused = engine().links.why_paused(link)
    if link.is_live:
        state = ":orange-badge[Paused]" if why_paused else ":green-badge[Live]"
    else:
        state = f":gray-badge[{'Ended' if link.token else 'Revoked'}]"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{literal(publication_of(link).title_with_version)}** {state}", width="stretch")
        if link.token:
            with st.popover("Limits", type="tertiary"), st.form(f"limits-{link.id}", border=False):
                limits = show_limit_inputs(f"limits-{link.id}", link.limits)
                if st.form_submit_button("Save"):
                    attempt(page, lambda: engine().links.change_limits(link, limits))
                    st.rerun()
        if link.is_live:
            with st.popover("Revoke", type="tertiary", icon=":material/link_off:"):
                st.caption("The link stops working for good. Its guests' conversations and feedback stay.")
                st.button("Revoke the link", f"once-revoke-{link.id}", on_click=engine().links.revoke, args=(link,))
        else:
            with st.popover("Delete", type="tertiary"):
                st.caption("Its guests' conversations and feedback are deleted for good. Tests made from them stay.")
                warn_of_demos(*(each.id for each in link.conversations()))
                st.button("Delete for good", f"once-delete-{link.id}", on_click=link.delete)
    if link.is_live:
        show_link_address(link)
        show_link_facts(link, why_paused)
    _show_feedback(page, LinkFeedback.of(link))


def _show_feedback(page: Problems, feedback: LinkFeedback) -> None:
    link = feedback.link
    st.write(feedback.summary)
    listed = st.session_state.get(f"feedback-{link.id}", FEEDBACK_AT_FIRST)
    tests = QuestionSets(store()).of_agent(publication_of(link).agent.name) if feedback.given else None
    for given, log, turn in feedback.answers(listed):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            question = literal(shorten(turn.question.text, 120))
            st.markdown(f"{THUMBS.get(given.verdict or '', '')} **{question}**", width="stretch")
            st.page_link("pages/review.py", label="Open the run", query_params={"run": run_id(log.id, turn.seq)})
            show_make_test(page, log, turn, tests)
        for comment in given.comments:
            show_text(comment, "rv-remark")
    if len(feedback.given) > listed:
        st.button(
            f"Show more ({len(feedback.given) - listed:,})",
            f"more-{link.id}",
            type="tertiary",
            on_click=st.session_state.update,
            args=({f"feedback-{link.id}": listed * 3},),
        )
