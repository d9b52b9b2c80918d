"""The controls for one test."""

import streamlit as st

from components.testing.state import TestsPageState, sets
from components.widgets.problems import attempting
from components.widgets.safe_text import literal
from toolglass.agent.agents import Agent
from toolglass.testing.marking import tool_named
from toolglass.testing.question_sheets import QUESTION, RIGHT, SWITCHES, from_cells, read_inputs, to_cells
from toolglass.testing.sets import AgentTest, QuestionSet, ToolUse
from toolglass.text import counted

SWITCH_LABELS = ("It must ask for approval", "It must refuse", "The answer check must find nothing")


def show_editor(state: TestsPageState, agent: Agent, questions: QuestionSet | None, test: AgentTest) -> None:
    st.subheader("A new test" if state.editing_place is None else "Change this test", anchor=False)
    if test.earlier:
        st.caption(literal(f"It is asked after {counted(len(test.earlier), 'earlier question')}: {test.earlier[-1]}"))
    cells, key = to_cells(test), f"test-{state.visit}"
    cells[QUESTION] = st.text_area(QUESTION, cells[QUESTION], key=f"{key}-question", height="content")
    hint = "In your own words. Put | between alternatives."
    cells[RIGHT] = st.text_input(RIGHT, cells[RIGHT], key=f"{key}-right", placeholder=hint)
    has_more = len(test.expectations) > len(test.right_answers[:1])
    with st.expander("Words, tools, approval and refusal", expanded=has_more, type="compact"):
        for name in ("Must say", "Must not say"):
            cells[name] = st.text_input(name, cells[name], key=f"{key}-{name}", placeholder="Words, separated by ;")
        must_use = _choose_tools("Must use", agent, test.must_use, key)
        must_not_use = _choose_tools("Must not use", agent, test.must_not_use, key)
        for name, label in zip(SWITCHES, SWITCH_LABELS, strict=True):
            cells[name] = "yes" if st.checkbox(label, bool(cells[name]), key=f"{key}-{name}") else ""
    kept = {"earlier": test.earlier, "attachments": test.attachments}
    edited = from_cells(cells).model_copy(update=kept | {"must_use": must_use, "must_not_use": must_not_use})

    def save(instead: list[AgentTest]) -> None:
        # It is found by its content, as another tab may have changed the set.
        if questions and state.editing_place is not None and test in questions.tests:
            place = questions.tests.index(test)
            sets().save(questions, [*questions.tests[:place], *instead, *questions.tests[place + 1 :]])
        elif instead:
            sets().add(agent.name, agent.title, instead)
        state.edit(None)

    with st.container(horizontal=True):
        # Not a callback, which wouldn't see what was typed just before the click.
        if st.button("Save the test", type="primary", key="once-save-test"):
            attempting(state, lambda: save([edited]))()
            st.rerun()
        st.button("Cancel", on_click=state.edit, args=(None,))
        if state.editing_place is not None:
            st.button("Delete", "once-delete-test", type="tertiary", on_click=attempting(state, lambda: save([])))


def _choose_tools(label: str, agent: Agent, uses: tuple[ToolUse, ...], key: str) -> tuple[ToolUse, ...]:
    definition = agent.definition()
    before: dict[str, list[ToolUse]] = {}
    for use in uses:
        before.setdefault(tool.name if (tool := tool_named(definition, use.tool)) else use.tool, []).append(use)
    titles = {name: name for name in before} | {tool.name: tool.title for tool in definition.tools}
    chosen = []
    for name in st.multiselect(label, list(titles), list(before), format_func=titles.__getitem__, key=f"{key}-{label}"):
        inputs = ", ".join(tool.inputs) if (tool := definition.tool(name)) else ""
        for place, use in enumerate(before.get(name, [ToolUse(tool=name)])):
            typed = st.text_input(
                literal(f"With these inputs to {titles[name]}, if it matters"),
                use.written_inputs,
                key=f"{key}-{label}-{name}-{place}",
                placeholder=f"A value, or input=value. Its inputs: {inputs}",
            )
            chosen.append(ToolUse(tool=name, inputs=read_inputs(typed)))
    return tuple(chosen)
