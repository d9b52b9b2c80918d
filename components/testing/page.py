"""The Tests page: the choice of agent, the button that runs its questions, and the view below."""

import streamlit as st

from components.agents.choice import latest_files
from components.runtime.services import engine, roster, store
from components.testing.agent_changes import show_change_button
from components.testing.compare import show_compare
from components.testing.forms import FORM, show_form_tests
from components.testing.questions import show_questions
from components.testing.running import show_run_button
from components.testing.scorecard import show_scorecard
from components.testing.state import (
    COMPARE,
    LAST_TESTED,
    QUESTIONS,
    SCORECARD,
    TestsPageState,
    find_agent,
    sets,
    tests_page_state,
)
from components.widgets.key_request import show_key_request
from components.widgets.problems import show_notice, show_refusal
from components.widgets.safe_text import literal
from components.widgets.share_link import LIVE_LINK
from toolglass.agent.agents import Agent
from toolglass.agent.presets import CHAT, SHOP
from toolglass.extraction.saved_forms import all_forms
from toolglass.review.index import find_run
from toolglass.storage.shares import shared_runs
from toolglass.storage.store import Listing
from toolglass.testing.scoring import runs_of
from toolglass.testing.sets import AgentTest

RUNS_LISTED = 20


def show_tests_page() -> None:
    state = tests_page_state()
    if saved := st.query_params.get("save"):
        _begin_test_from(state, saved)
    forms = {f"{FORM}{key}": form for key, form in all_forms(store()).items()}
    titles = roster().titles() | {each.name: each.title for each in (latest_files(), CHAT) if each}
    titles |= {key: f"Form: {form.title}" for key, form in forms.items()}
    wanted = [st.query_params.get("agent"), store().preference(LAST_TESTED), _in_playground().name, SHOP.name]
    st.session_state["tested"] = subject = next(each for each in wanted if each in titles)
    heading = st.container(horizontal=True, vertical_alignment="center", key="tests-heading")
    with heading:
        st.title("Tests", anchor=False, width="content")
        st.selectbox(
            "What to test",
            list(titles),
            format_func=titles.__getitem__,
            key="tested",
            label_visibility="collapsed",
            width=260,
            on_change=lambda: state.choose(st.session_state.tested),
        )
    if subject in forms:
        show_form_tests(state, subject.removeprefix(FORM), forms[subject])
    elif agent := find_agent(subject):
        questions = sets().of_agent(agent.name)
        runs = runs_of(store(), questions.id) if questions else []
        if questions and questions.tests:
            with heading:
                st.space("stretch")
                show_change_button(state, agent, questions)
                show_run_button(state, agent, questions, is_primary=not runs)
        _show_agent_tests(state, agent, runs)


def _show_agent_tests(state: TestsPageState, agent: Agent, runs: list[Listing]) -> None:
    opened = next((each for each in runs if each.id == st.query_params.get("run")), runs[0] if runs else None)
    views = [QUESTIONS, SCORECARD, COMPARE][: 1 + min(len(runs), 2)]
    view = state.view if state.view in views else SCORECARD if runs else QUESTIONS
    with st.container(gap="small", key="tests-state"):
        show_key_request(state, engine().models.choice(store(), state.model or agent.model), is_tested=True)
        show_refusal(state)
        show_notice(state)
        if _lacks_added_files(agent):
            st.caption(
                "The files that you added in the Playground aren't tested. To include them, save an agent with them."
            )
        if runs:
            st.session_state["tests-view"] = view
            st.segmented_control(
                "View",
                views,
                key="tests-view",
                required=True,
                label_visibility="collapsed",
                on_change=lambda: state.show(st.session_state["tests-view"]),
            )
    with st.sidebar, st.container(gap="xxsmall"):
        _show_runs(state, runs, opened if view == SCORECARD else None)
    with st.container(key=f"tests-{view}"):
        if view == COMPARE:
            show_compare(state, runs)
        elif view == SCORECARD and opened:
            show_scorecard(state, agent, state.scorecard(opened), runs[runs.index(opened) + 1 :])
        else:
            show_questions(state, agent, sets().of_agent(agent.name))


def _show_runs(state: TestsPageState, runs: list[Listing], opened: Listing | None) -> None:
    st.caption("Runs" if runs else "A test is a question, with what you expect of its answer.")
    shared = {conversation for conversation, _ in shared_runs(store())} if runs else set()
    for place, listing in enumerate(runs[:RUNS_LISTED]):
        st.button(
            literal(f"{len(runs) - place}. {listing.title}") + (f" {LIVE_LINK}" if listing.id in shared else ""),
            key=f"tests-run-{listing.id}",
            type="secondary" if listing == opened else "tertiary",
            on_click=state.open_run,
            args=(listing.id,),
        )


def _in_playground() -> Agent:
    conversation = st.session_state.get(f"open_{SHOP.kind}")
    return (conversation and conversation.agent) or SHOP


def _lacks_added_files(agent: Agent) -> bool:
    """Say whether the Playground has this agent open with files that belong only to that conversation."""
    there = _in_playground()
    return there.name == agent.name and not {*there.added, *there.added_documents} <= {
        *agent.added,
        *agent.added_documents,
    }


def _begin_test_from(state: TestsPageState, run: str) -> None:
    """Open the editor on a question from a conversation."""
    found = find_run(store(), run)
    del st.query_params["save"]
    if found is None:
        state.problem = "That question isn't here. It was deleted, or the link is from another browser."
        return
    log, turn = found
    if agent := find_agent(log.agent_of(turn).name):
        state.choose(agent.name)
    else:
        state.notice = "The agent that answered this isn't here, so the test will be saved for the one chosen above."
    state.edit(AgentTest.from_turn(log, turn))
