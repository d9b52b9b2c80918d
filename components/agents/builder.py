"""Building an agent without code."""

from itertools import groupby

import streamlit as st

from components.agents.builder_files import show_files
from components.conversation.state import OpenConversation
from components.runtime.services import engine, roster, store, toolbox
from components.widgets.field_editor import bound
from components.widgets.memory_policies import POLICIES
from components.widgets.problems import attempt, show_notice, show_refusal
from components.widgets.safe_text import literal
from components.widgets.sheets import choose_hidden_columns
from components.widgets.tool_details import in_order, needs_of
from toolglass.agent.agents import MAX_INSTRUCTIONS, usual_use
from toolglass.agent.blueprint import MAX_STEPS
from toolglass.agent.draft import AgentDraft
from toolglass.conversation.definition import Use
from toolglass.refusal import Refusal
from toolglass.testing.sets import QuestionSets
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS
from toolglass.tools.support import SUPPORT_TOOL_IDS
from toolglass.tools.tool import Tool

MODELS = {
    "": "The one chosen in Settings",
    "builtin": "The built-in model",
    "server": "This server's model",
    "own": "One from my own provider",
}
SEARCHING = {
    "usual": "Toolglass, before the built-in model answers",
    "app": "Toolglass, before any model answers",
    "model": "Only the model, when it chooses to",
}
WIDTH = 800
RULES = {False: "Runs freely", True: "Asks first"}


def show_builder(conversation: OpenConversation, draft: AgentDraft) -> None:
    parts, key = draft.parts, draft.key
    with st.container(horizontal_alignment="center"), st.container(width=WIDTH):
        st.title("Change the agent" if draft.agent_id else "New agent", anchor=False)
        parts["name"] = st.text_input("Name", key=bound(parts, "name", key), max_chars=64)
        # A text area loads late, and misses a value from the session if a dropped file starts the next run first.
        parts["instructions"] = st.text_area(
            "Instructions", parts["instructions"], key=f"instructions-{key}", max_chars=MAX_INSTRUCTIONS, height=100
        )
        with st.container(gap="xsmall", key="builder-files"):
            show_files(conversation, draft)
        with st.container(gap="xsmall", key="builder-tools"):
            st.markdown(":small[Tools: tick those that it may use. You can make your own on the Tools page.]")
            # An agent with documents always has the tool that searches them.
            samples = toolbox().find([each for each in SUPPORT_TOOL_IDS if each in draft.first_tools])
            offered = (tool for tool in (*samples, *toolbox().all().values()) if tool is not SEARCH_DOCUMENTS)
            for toolkit, kit in groupby(in_order(offered), lambda tool: tool.toolkit):
                _show_toolkit(draft, toolkit, list(kit))
        parts["examples"] = st.text_area(
            "Example questions, one on each line", parts["examples"], key=f"examples-{key}"
        )
        with st.expander("Model, memory and step limit", type="compact"):
            _show_advanced(draft)
    with st.bottom, st.container(horizontal_alignment="center"), st.container(width=WIDTH):
        show_refusal(conversation)
        show_notice(conversation)
        with st.container(horizontal=True):
            if st.button("Save agent", type="primary", disabled=conversation.pending is not None):
                attempt(conversation, lambda: _save(conversation, draft))
                st.rerun()
            st.button("Cancel", on_click=setattr, args=(conversation, "draft", None))


def offered_models() -> dict[str, str]:
    """Return the label of each model that an agent can use on this server."""
    return {name: words for name, words in MODELS.items() if name != "server" or engine().models.server_model_name}


def _show_advanced(draft: AgentDraft) -> None:
    parts, key, models = draft.parts, draft.key, engine().models
    offered = list(dict.fromkeys([*offered_models(), parts["model"]]))
    parts["model"] = st.selectbox("Model", offered, format_func=MODELS.__getitem__, key=bound(parts, "model", key))
    if parts["model"] == "own":
        usual = models.choice(store()).model
        parts["model_name"] = st.text_input(
            "Model name", key=bound(parts, "model_name", key), placeholder=usual, max_chars=200
        )
        st.caption("It uses the address and the key that you entered in Settings.")
    parts["keeps"] = st.selectbox(
        "It remembers", list(POLICIES), format_func=POLICIES.__getitem__, key=bound(parts, "keeps", key)
    )
    if parts["keeps"] in ("recent", "summary"):
        parts["exchanges"] = st.number_input("How many", 1, 100, key=bound(parts, "exchanges", key))
    if parts["documents"]:
        label = "Who searches the documents"
        parts["searcher"] = st.selectbox(
            label, list(SEARCHING), format_func=SEARCHING.__getitem__, key=bound(parts, "searcher", key)
        )
    parts["step_limit"] = st.number_input(
        "Maximum model calls per question", 1, MAX_STEPS, key=bound(parts, "step_limit", key)
    )


def _show_toolkit(draft: AgentDraft, toolkit: str, tools: list[Tool]) -> None:
    key = f"toolkit-{toolkit}-{draft.key}"
    was_used = st.session_state.setdefault(
        f"{key}-used", any(tool.id in draft.uses or tool.custom_id for tool in tools)
    )
    with st.expander(literal(toolkit), expanded=was_used, key=key), st.container(gap="xsmall"):
        for tool in tools:
            _show_tool(draft, tool)


def _show_tool(draft: AgentDraft, tool: Tool) -> None:
    key, use = f"{tool.id}-{draft.key}", draft.uses.get(tool.id) or usual_use(tool)
    # Like a text area, these can load too late for a value from the session, and a tool would come unticked.
    with st.container(horizontal=True, vertical_alignment="center", key=f"use-{key}"):
        label = literal(tool.title) + (f" :gray-badge[{tool.label}]" if tool.label else "")
        label += " :orange-badge[Changes things]" if tool.changes else ""
        if not st.checkbox(label, tool.id in draft.uses, key=f"on-{key}", width="stretch"):
            draft.uses.pop(tool.id, None)
            return
        asks_first = st.segmented_control(
            f"When {literal(tool.title)} is called",
            list(RULES),
            format_func=RULES.__getitem__,
            default=use.asks_first,
            key=f"asks-{key}",
            required=True,
            label_visibility="collapsed",
        )
        is_answer = st.checkbox("Show the result as the final answer", use.is_answer, key=f"answer-{key}")
    draft.uses[tool.id] = Use(bool(asks_first), is_answer, choose_hidden_columns(tool, use.hidden_columns, key))
    if needs := needs_of(tool):
        st.caption(needs)


def _save(conversation: OpenConversation, draft: AgentDraft) -> None:
    needed = {"name": "a name", "instructions": "instructions"}
    if missing := [words for part, words in needed.items() if not draft.parts[part].strip()]:
        raise Refusal(f"Give the agent {' and '.join(missing)}.")
    agent = roster().find(roster().save(draft.finished(), draft.agent_id))
    assert agent
    sets = QuestionSets(store())
    if draft.copy_of and (questions := sets.of_agent(draft.copy_of)):
        sets.choose(agent.name, questions.id)
    conversation.use(agent)
    conversation.draft = conversation.selected = None
