"""Changing an agent's instructions, or restoring a version, without leaving the Tests page."""

import streamlit as st

from components.agents.versions import show_versions
from components.runtime.services import roster
from components.testing.running import estimate_of
from components.testing.state import TestsPageState, sets
from components.widgets.problems import Problems, attempt, show_refusal
from components.widgets.safe_text import literal
from toolglass.agent.agents import MAX_INSTRUCTIONS, Agent
from toolglass.agent.blueprint import Blueprint
from toolglass.testing.sets import QuestionSet


def show_change_button(state: TestsPageState, agent: Agent, questions: QuestionSet) -> None:
    if st.button("Change the instructions", icon=":material/edit:", type="tertiary"):
        _show_dialog(state, agent, questions)


@st.dialog("Change the instructions", width="medium")
def _show_dialog(state: TestsPageState, agent: Agent, questions: QuestionSet) -> None:
    dialog = Problems()
    with st.form("instructions", border=False):
        text = st.text_area("Instructions", agent.instructions, max_chars=MAX_INSTRUCTIONS, height=220)
        kept = "The change is saved as a new version." if agent.saved_as else "It is saved as an agent of your own."
        st.caption(literal(f"{kept} {estimate_of(agent, questions, state.options())}"))
        is_sent = st.form_submit_button("Save and run", type="primary", key="once-save-and-run")
    if is_sent and attempt(dialog, lambda: _save_and_run(state, agent, questions, text)):
        st.rerun()
    show_refusal(dialog)
    if show_versions(state, agent.name):
        state.notice = None if state.problem else "That version is restored. Run the questions to score it."
        st.rerun()


def _save_and_run(state: TestsPageState, agent: Agent, questions: QuestionSet, instructions: str) -> None:
    before = roster().blueprints().get(agent.name) or Blueprint.of(agent)
    if agent.saved_as is None:
        before = before.model_copy(update={"name": roster().free_name(f"My {before.name}"[:58])})
    changed = Blueprint.checked(before.model_dump() | {"instructions": instructions})
    # A preset can't be changed. Its copy begins as it was, so that this can be restored.
    agent_id = roster().save(changed, agent.name if agent.saved_as else roster().save(before))
    sets().choose(agent_id, questions.id)
    state.choose(agent_id)
    if saved := roster().find(agent_id):
        attempt(state, lambda: state.run(saved, questions))
