"""What the model will be given with the next question, and the settings that decide it."""

from dataclasses import replace

import streamlit as st

from components.conversation.changed_settings import change_settings
from components.conversation.state import OpenConversation
from components.inspector.messages import forgotten_html, latest, message_html, messages_html, show_meter
from components.runtime.services import engine, roster, store
from components.widgets.facts import show_facts
from components.widgets.memory_policies import POLICIES
from toolglass.agent.agents import MAX_INSTRUCTIONS, Agent
from toolglass.agent.context_window import learned_room, room_for
from toolglass.conversation.memory import Memory, Policy, remember, size_of
from toolglass.refusal import Refusal
from toolglass.text import counted, estimate_tokens, well_formed

CREATIVITY = {"Default": None, "Low": 0.0, "Medium": 0.7, "High": 1.0}


def show_memory(conversation: OpenConversation, agent: Agent) -> None:
    st.subheader("What the model gets next", anchor=False)
    _show_policy(conversation, agent)
    _show_instructions(conversation, agent)
    if agent.keeps_facts:
        with st.expander("Facts kept across conversations", icon=":material/sticky_note_2:", expanded=True):
            show_facts()
    try:
        model = engine().models.model(store(), agent.model)
    except Refusal:
        model = None
    # A turn that is still running has no answer to remember yet.
    past = conversation.turns[:-1] if conversation.is_running else conversation.turns
    current = conversation.turns[-1] if conversation.is_running else None
    sees = bool(model and model.may_see)
    memory = remember(past, current, agent.memory, room_for(past, model, agent) if model else None, sees=sees)
    opening = estimate_tokens(agent.instructions + str(agent.tool_definitions or ""))
    show_meter(opening + size_of(memory.messages, sees=sees), model.context_tokens if model else None)
    if model and (learned := learned_room(past, model)):
        st.caption(f"The model couldn't read more, so this conversation keeps to about {learned + opening:,} tokens.")
    _show_messages(conversation, agent, memory)


def _show_messages(conversation: OpenConversation, agent: Agent, memory: Memory) -> None:
    if memory.is_context_full:
        st.caption("The context filled up, so the model is no longer sent the older half. Everything stays saved.")
    if memory.needs_summary:
        leaving = counted(memory.forgotten_turns - memory.summarised_turns, "exchange")
        st.caption(f"Before it answers, the model will add {leaving} to its summary.")
    summary = message_html("Summary", memory.messages[0].text) if memory.summary else ""
    recent = memory.messages[2:] if memory.summary else memory.messages
    forgotten = forgotten_html(conversation.turns[: memory.forgotten_turns])
    st.html(message_html("System", agent.instructions) + forgotten + summary)
    st.html(
        messages_html(latest(recent, "all-messages"))
        + ("" if conversation.is_running else '<div class="tg-next">Your next question</div>')
    )


def _show_policy(conversation: OpenConversation, agent: Agent) -> None:
    keeps_key, count_key = (f"{name}-{conversation.kind}-{conversation.visit}" for name in ("keeps", "exchanges"))

    def change() -> None:
        assert conversation.agent
        policy = Policy(st.session_state[keeps_key], st.session_state.get(count_key, agent.memory.exchanges))
        change_settings(conversation, replace(conversation.agent, memory=policy))

    st.session_state[keeps_key], st.session_state[count_key] = agent.memory.keeps, agent.memory.exchanges
    with st.container(horizontal=True, wrap=False):
        st.selectbox("It remembers", list(POLICIES), format_func=POLICIES.__getitem__, key=keeps_key, on_change=change)
        if agent.memory.keeps in ("recent", "summary"):
            st.number_input(
                "How many",
                1,
                100,
                key=count_key,
                on_change=change,
                width=130,
                help="An exchange is a question and its answer.",
            )


def _show_instructions(conversation: OpenConversation, agent: Agent) -> None:
    text_key, level_key = (
        f"{name}-{conversation.kind}-{conversation.visit}" for name in ("instructions", "creativity")
    )

    def change() -> None:
        assert conversation.agent
        instructions = (
            well_formed(st.session_state[text_key]).strip() or (roster().find(agent.name) or agent).instructions
        )
        creativity = CREATIVITY[st.session_state[level_key]]
        change_settings(conversation, replace(conversation.agent, instructions=instructions, creativity=creativity))

    level = next((name for name, value in CREATIVITY.items() if value == agent.creativity), "Default")
    st.session_state.setdefault(text_key, agent.instructions)
    st.session_state.setdefault(level_key, level)
    with st.expander("Instructions and creativity", icon=":material/tune:", type="compact"):
        st.text_area(
            "Instructions",
            key=text_key,
            max_chars=MAX_INSTRUCTIONS,
            on_change=change,
            placeholder="Leave empty for the default instructions",
        )
        st.segmented_control("Creativity", list(CREATIVITY), key=level_key, required=True, on_change=change)
        st.caption("These apply to this conversation, from your next question on.")
