"""Putting one question to two agents or models, and any two runs side by side."""

from dataclasses import replace

import streamlit as st

from components.agents.builder import offered_models
from components.conversation.live import show_progress
from components.review.addresses import go_to
from components.review.run import show_conversation_link
from components.review.runs import moment
from components.runtime.services import engine, roster, store, timezone
from components.widgets.problems import Problems, attempting
from toolglass.agent.agents import Agent
from toolglass.agent.presets import CHAT
from toolglass.agent.questions import checked_question
from toolglass.refusal import Refusal
from toolglass.review.compare import compare
from toolglass.review.index import Brief, run_id
from toolglass.review.rendering import part
from toolglass.review.story import Story
from toolglass.text import shorten

SIDES = ("first", "second")
OFFERED_RUNS = 500


def show_compare_start(page: Problems, briefs: list[Brief]) -> None:
    new, past = st.columns(2, gap="large")
    with new:
        st.subheader("Put one question to two agents", anchor=False)
        _show_agent_choices()
        _show_model_choices()
        st.text_input("Question", key="both-question", persist_state="session")
        st.button("Ask both", "once-ask-both", type="primary", on_click=attempting(page, _ask_both))
    with past:
        st.subheader("Or compare two earlier runs", anchor=False)
        if len(briefs) > 1:
            _show_run_choices(briefs)
        else:
            st.caption("Once you have asked two questions, you can choose them here and see them side by side.")


def _show_agent_choices() -> None:
    titles = roster().titles() | {CHAT.name: f"{CHAT.title}, with no tools"}
    with st.container(horizontal=True):
        for place, side in enumerate(SIDES):
            st.selectbox(
                f"The {side} agent",
                list(titles),
                -place % len(titles),
                titles.__getitem__,
                key=f"{side}-agent",
                persist_state="session",
            )


def _show_model_choices() -> None:
    models = offered_models() | {"": "The agent's own"}
    # A model that was chosen earlier still applies, so it isn't folded out of sight.
    is_chosen = any(st.session_state.get(f"{side}-model") for side in SIDES)
    with st.expander("Use other models", type="compact", expanded=is_chosen):
        for column, side in zip(st.columns(2), SIDES, strict=True):
            model = column.selectbox(
                f"The {side} model",
                list(models),
                format_func=models.__getitem__,
                key=f"{side}-model",
                persist_state="session",
            )
            if model == "own":
                usual = engine().models.choice(store()).model
                column.text_input(
                    f"The {side} model's name",
                    key=f"{side}-name",
                    placeholder=usual,
                    max_chars=200,
                    persist_state="session",
                )


def _show_run_choices(briefs: list[Brief]) -> None:
    names = {run_id(each.conversation, each.seq): _name(each) for each in briefs[:OFFERED_RUNS]}
    for side in SIDES:
        if st.session_state.get(f"{side}-run") not in names:
            st.session_state[f"{side}-run"] = None
    chosen = [
        st.selectbox(
            f"The {side} run", list(names), None, names.__getitem__, key=f"{side}-run", placeholder="Choose a run"
        )
        for side in SIDES
    ]
    st.button("Compare", disabled=None in chosen, on_click=go_to, kwargs={"run": chosen[0], "with": chosen[1]})


def show_comparison(first: Story, second: Story) -> None:
    st.button("All runs", icon=":material/arrow_back:", type="tertiary", on_click=go_to)
    running = _is_running(first), _is_running(second)
    st.html(part("comparison", compare(first, second, running)))
    columns = st.container(key="compared-runs").columns([14, 43, 43], gap=None)[1:]
    for column, side, story, is_running in zip(columns, SIDES, (first, second), running, strict=True):
        log = story.log
        with column, st.container(horizontal=not is_running, vertical_alignment="center", gap="xsmall"):
            if is_running:
                show_progress(log, ends_at_a_step=True)
            is_waiting = story.turn.status == "waiting"
            if not (is_running or is_waiting):
                run = {"run": run_id(log.id, story.turn.seq)}
                st.button(f"Review the {side} run", icon=":material/fact_check:", on_click=go_to, kwargs=run)
            if not (story.is_imported or story.is_a_guests):
                label = f"Decide on the {side} run's call" if is_waiting else f"Open the {side} conversation"
                show_conversation_link(story, label)


def _is_running(story: Story) -> bool:
    """Say whether a run is going on. One that ended since its story was read counts, until the page is drawn again."""
    log = story.log
    if story.turn is not log.turns[-1] or story.turn.status != "open":
        return False
    return engine().runner.is_running(log) or bool(log.store.payloads(log.id, len(log.steps)))


def _name(brief: Brief) -> str:
    return " · ".join([shorten(brief.question, 50), brief.agent, f"{moment(brief):%d %b, %H:%M:%S}", *brief.labels])


def _ask_both() -> None:
    text, agents = st.session_state["both-question"], list(map(_agent, SIDES))
    # Neither starts unless both can.
    for side, agent in zip(SIDES, agents, strict=True):
        try:
            model = engine().models.model(store(), agent.model)
        except Refusal as refusal:
            raise Refusal(f"Neither agent was asked, because the {side} model can't be used. {refusal}") from None
        checked_question(text, (), timezone(), model, agent)
    first = engine().turns.ask(store(), agents[0], text, timezone=timezone()).log
    try:
        second = engine().turns.ask(store(), agents[1], text, timezone=timezone()).log
    except Refusal:
        # The first may have taken the last of a limit.
        engine().runner.stop(first)
        store().delete(first.id)
        raise
    go_to(**{"run": run_id(first.id, 0), "with": run_id(second.id, 0)})


def _agent(side: str) -> Agent:
    if (agent := roster().find(st.session_state[f"{side}-agent"])) is None:
        raise Refusal("That agent was deleted. Choose another.")
    model, name = st.session_state[f"{side}-model"], st.session_state.get(f"{side}-name", "").strip()
    return replace(agent, model=f"own:{name}" if model == "own" and name else model or agent.model)
