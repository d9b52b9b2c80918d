"""An agent's questions: adding them from a sheet, by pasting or from its documents, and listing them."""

import streamlit as st

from components.runtime.services import engine, store
from components.testing.editor import show_editor
from components.testing.rows import row_html, show_more_button
from components.testing.state import QUESTIONS, TestsPageState, sets
from components.widgets.clicks import when_pressed
from components.widgets.problems import attempt, attempting
from components.widgets.safe_text import literal
from toolglass.agent.agents import Agent
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.refusal import Refusal
from toolglass.testing.marking import unknown_tools
from toolglass.testing.question_sheets import ReadTests, read_pasted, read_sheets
from toolglass.testing.scoring import runs_of
from toolglass.testing.sets import AgentTest, QuestionSet
from toolglass.testing.suggestions import passages_to_ask_about, suggest_tests
from toolglass.text import counted, shorten, well_formed

NOTHING_EXPECTED = "Nothing is expected yet, so only the answer check applies."
SUGGESTED = "A model wrote these from the documents. Check each right answer before you trust the score."


def show_questions(state: TestsPageState, agent: Agent, questions: QuestionSet | None) -> None:
    tests = questions.tests if questions else ()
    if not (tests or state.editing):
        st.write("Find out how often this agent is right. Start with questions whose answers you know.")
        with st.container(width=720):
            _show_adding(state, agent, questions)
        return
    listed, beside = st.columns([11, 9], gap="medium")
    with beside, st.container(border=True, key="tests-beside-open" if state.editing else "tests-beside"):
        if state.editing:
            show_editor(state, agent, questions, state.editing)
        else:
            _show_adding(state, agent, questions)
    with listed:
        if unknown := unknown_tools(tests, agent.definition()):
            st.warning(literal(unknown), icon=":material/warning:")
        rows = (
            row_html(test.question, " · ".join(test.expectations) or NOTHING_EXPECTED, "edit-test", place, is_open)
            for place, test in enumerate(tests[: state.listed])
            for is_open in [bool(state.editing) and place == state.editing_place]
        )
        st.html(f"<div>{''.join(rows)}</div>")
        show_more_button(state, len(tests))

    def edit(value: str) -> None:
        if value.isdecimal() and (place := int(value)) < len(tests):
            state.edit(tests[place], place)

    when_pressed("edit-test", edit)


def _show_adding(state: TestsPageState, agent: Agent, questions: QuestionSet | None) -> None:
    file_key, text_key = f"questions-file-{state.visit}", f"questions-text-{state.visit}"

    def upload() -> None:
        if file := st.session_state[file_key]:
            name = well_formed(file.name)
            try:
                read = read_sheets(engine().files.read(name, file.getvalue(), store().visitor).result())
            except Refusal as refusal:
                raise Refusal(f"“{shorten(name, 60)}” can't be used. {refusal}") from None
            _add(state, agent, name, read)

    st.file_uploader(
        "Add a sheet with a column of questions and a column of right answers",
        key=file_key,
        max_upload_size=MAX_FILE_MEGABYTES,
        on_change=attempting(state, upload),
    )
    st.caption(_about_columns(agent))
    with st.form(f"paste-{state.visit}", border=False):
        st.text_area(
            "Or type or paste them, one on each line", key=text_key, placeholder="How long does delivery take? | 3 days"
        )
        paste = attempting(state, lambda: _add(state, agent, agent.title, read_pasted(st.session_state[text_key])))
        st.form_submit_button("Add these", on_click=paste)
    with st.container(horizontal=True, vertical_alignment="center"):
        blank = AgentTest(question="")
        st.button("Write one in full", icon=":material/add:", type="tertiary", on_click=state.edit, args=(blank,))
        is_suggesting = agent.documents and st.button(
            "Suggest some from its documents", icon=":material/lightbulb:", type="tertiary"
        )
        _show_sets(state, agent, questions)
    if is_suggesting:
        with st.spinner("The model is reading the documents…", show_time=True):
            attempt(state, lambda: _suggest(state, agent))
        st.rerun()


def _about_columns(agent: Agent) -> str:
    words = "It can also have the columns **Must say** and **Must not say**, for words in the answer"
    if not agent.tools:
        return f"{words}."
    example = literal(shorten(agent.tools[0].title, 40))
    return f"{words}, and **Must use** and **Must not use**, for tools such as “{example}”."


def _show_sets(state: TestsPageState, agent: Agent, questions: QuestionSet | None) -> None:
    def choose(set_id: str) -> None:
        sets().choose(agent.name, set_id)
        state.choose(agent.name)

    def delete(set_id: str) -> None:
        for listing in runs_of(store(), set_id):
            store().delete(listing.id)
        sets().delete(set_id)

    if not (titles := sets().titles()):
        return
    with st.popover("Sets of questions", type="tertiary", key=f"sets-{questions and questions.id}"):
        for set_id, title in titles.items():
            if not questions or set_id != questions.id:
                st.button(literal(f"Use “{title}”"), f"use-{set_id}", type="tertiary", on_click=choose, args=(set_id,))
        if questions:
            st.button("Start a new set", icon=":material/add:", type="tertiary", on_click=choose, args=("",))
            with st.expander(literal(f"Delete “{questions.title}”"), icon=":material/delete:", type="compact"):
                st.caption("Its questions, runs and links are deleted for good.")
                st.button("Delete for good", "once-delete-set", on_click=delete, args=(questions.id,))


def _suggest(state: TestsPageState, agent: Agent) -> None:
    model = engine().turns.model_for(store(), agent.model)
    work = suggest_tests(store(), model, passages_to_ask_about(store(), agent, model))
    _add(state, agent, agent.title, ReadTests(engine().runner.submit(work).result(), [SUGGESTED]))


def _add(state: TestsPageState, agent: Agent, title: str, read: ReadTests) -> None:
    sets().add(agent.name, title, read.tests)
    state.choose(agent.name)
    state.notice = " ".join([f"Added {counted(len(read.tests), 'question')}.", *read.notes])
    state.view, state.visit = QUESTIONS, state.visit + 1
