"""Searching and ticking the operations of an OpenAPI file."""

import streamlit as st

from components.runtime.services import toolbox
from components.tools.api_settings import choose_api_settings, usual_address
from components.tools.state import ApiDraft, ToolsPageState
from components.widgets.problems import attempt, show_refusal
from components.widgets.safe_text import literal, show_table
from toolglass.agent.blueprint import MAX_TOOLS
from toolglass.text import counted, shorten
from toolglass.tools.custom.openapi.api import Operation
from toolglass.tools.custom.saved_operations import ApiSettings, operations_of, save_operations

WIDTH = 1000
LIST_HEIGHT, ROWS_THAT_FIT = 370, 7
MAX_LEFT_OUT_SHOWN = 100


def show_api_picker(state: ToolsPageState, draft: ApiDraft) -> None:
    api = draft.api
    with st.container(horizontal_alignment="center"), st.container(width=WIDTH, gap="xsmall"):
        st.title(literal(api.title), anchor=False)
        st.write("Tick what an agent may do. Each becomes a tool, and one that changes things asks you first.")
        listing, side = st.columns([3, 2], gap="medium")
        with listing, st.container(gap="xsmall", key="name-operations"):
            _show_operations(draft)
        ticked = [each.design for each in api.operations if each.design.name in draft.ticked]
        with side, st.container(border=True, gap="xsmall"):
            saved = operations_of(toolbox().custom_tools, api.title).values()
            first = ApiSettings(False, usual_address(saved, api.addresses[0]))
            # The boxes for secrets stay while ticks come and go, or what was typed in them would be lost.
            designs = [*ticked, *(each.design for each in api.operations)]
            settings = choose_api_settings(draft.key, designs, api.addresses, first)

    def add() -> None:
        # One that only reads is opened first, as it is safe to try.
        readers_first = sorted(ticked, key=lambda each: each.method != "GET")
        state.select(save_operations(toolbox().custom_tools, readers_first, api.addresses[0], settings)[0])
        state.open_apis(draft.others)
        state.notice = f"Added {counted(len(ticked), 'tool')} from {api.title}."

    with st.bottom, st.container(horizontal_alignment="center"), st.container(width=WIDTH):
        show_refusal(state)
        with st.container(horizontal=True):
            if st.button(f"Add {counted(len(ticked), 'tool') if ticked else 'tools'}", "add-api", type="primary"):
                attempt(state, add)
                st.rerun()
            st.button("Cancel", on_click=state.open_apis, args=(draft.others,))


def _show_operations(draft: ApiDraft) -> None:
    api = draft.api
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        query = st.text_input(
            "Search the operations",
            key=f"search-{draft.key}",
            placeholder=f"Search {counted(len(api.operations), 'operation')}",
            icon=":material/search:",
            label_visibility="collapsed",
            live=True,
        )
        found = api.search(query)
        shown = found[: draft.shown]
        names = {each.design.name for each in found}
        if names and names <= draft.ticked:
            st.button("Untick all", "tick-all", type="tertiary", on_click=draft.ticked.difference_update, args=(names,))
        elif 0 < len(names) <= MAX_TOOLS:
            st.button("Tick all", "tick-all", type="tertiary", on_click=draft.ticked.update, args=(names,))
    with st.container(height=LIST_HEIGHT if len(shown) > ROWS_THAT_FIT else "content", border=True, gap="xsmall"):
        for operation in shown:
            _show_operation(draft, operation)
        if not found:
            st.caption("Nothing matches your search.")
        if len(found) > len(shown):
            st.button(f"Show more of the other {len(found) - len(shown):,}", type="tertiary", on_click=draft.show_more)
    if api.left_out:
        with st.expander(f"{counted(len(api.left_out), 'operation')} can't be used", type="compact"):
            show_table([], ((each.operation, each.reason) for each in api.left_out[:MAX_LEFT_OUT_SHOWN]))


def _show_operation(draft: ApiDraft, operation: Operation) -> None:
    design = operation.design
    key = f"operation-{design.name}-{draft.key}"
    place = design.path if design.address == draft.api.addresses[0] else design.address + design.path
    label = literal(design.title)
    label += "" if design.method == "GET" else " :orange-badge[Changes things]"
    label += " :gray-badge[Outdated]" if operation.is_deprecated else ""
    label += f"  \n:small[:gray[{design.method} {literal(shorten(place, 80))}]]"
    st.session_state[key] = design.name in draft.ticked
    st.checkbox(label, key=key, on_change=lambda: draft.tick(design.name, st.session_state[key]), width="stretch")
