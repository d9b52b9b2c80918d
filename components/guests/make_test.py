"""The one click that makes a test of a guest's question."""

import streamlit as st

from components.widgets.problems import Problems, attempting
from toolglass.conversation.log import Log
from toolglass.conversation.turns import Turn
from toolglass.review.index import run_id
from toolglass.testing.sets import AgentTest, QuestionSet, QuestionSets


def show_make_test(page: Problems, log: Log, turn: Turn, tests: QuestionSet | None) -> None:
    """Offer to add the question to its agent's `tests`. Once it is there, lead to where its right answer is entered."""
    test, agent, name = AgentTest.from_turn(log, turn), log.agent_of(turn), run_id(log.id, turn.seq)
    alike = (each for each in (tests.tests if tests else ()) if each.earlier == test.earlier)
    if saved := next((each for each in alike if each.key == test.key), None):
        label, query = (
            ("It is a test", {"agent": agent.name})
            if saved.expectations
            else ("Saved as a test. Add its right answer", {"save": name})
        )
        st.page_link("pages/tests.py", label=label, icon=":material/check:", query_params=query)
    else:
        add = attempting(page, lambda: QuestionSets(log.store).add(agent.name, agent.title, [test]))
        st.button("Save as a test", f"once-test-{name}", icon=":material/checklist:", on_click=add)
