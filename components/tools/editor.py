"""Making or changing a custom tool."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from components.runtime.services import toolbox
from components.tools.state import ReplyDraft, ToolDraft, ToolsPageState
from components.widgets.field_editor import FieldDraft, bound, finished_fields, show_field_editor
from components.widgets.problems import attempt, show_refusal
from components.widgets.removing import remove_once
from components.widgets.safe_text import literal
from toolglass.refusal import Refusal
from toolglass.review.check.actions import changes_things
from toolglass.tools.custom.custom_tools import AnyDesign, checked_design
from toolglass.tools.custom.web_api import Method

TITLES = {"pretend": "pretend tool", "web_api": "web API tool", "sheet": "sheet's tool", "operation": "API's tool"}
PURPOSES = {
    "pretend": "It gives replies that you write, so you can try an agent before the real tool exists.",
    "web_api": "It sends the model's inputs to a web address, and gives the model the reply.",
}
FROM_A_FILE = ("sheet", "operation")
EFFECTS = {False: "Only look things up", True: "Change things, so it asks first"}
BLANK = {"name": "", "description": "", "changes": False, "method": "GET", "address": "", "secret_header": ""}


def edit_tool(state: ToolsPageState, kind: str, custom_id: str | None = None, design: AnyDesign | None = None) -> None:
    parts: dict[str, Any] = BLANK | (design.model_dump() if design else {}) | {"kind": kind}
    parts["headers"] = "\n".join(f"{name}: {value}" for name, value in parts.get("headers", {}).items())
    inputs = [FieldDraft.of(each) for each in getattr(design, "inputs", ())] if design else [FieldDraft()]
    keys = {each.parts["name"]: each.key for each in inputs}
    replies = [
        ReplyDraft({"reply": each["reply"]} | {keys[name]: value for name, value in each["when"].items()})
        for each in parts.get("replies", [])
    ]
    state.draft = ToolDraft(custom_id, parts, inputs, replies or [ReplyDraft()])


def show_tool_editor(state: ToolsPageState, draft: ToolDraft) -> None:
    parts, key, kind = draft.parts, draft.key, draft.parts["kind"]
    with st.container(horizontal_alignment="center"), st.container(width=900, key="form-editor"):
        st.title(f"{'Change the' if draft.custom_id else 'New'} {TITLES[kind]}", anchor=False)
        if kind in PURPOSES:
            st.caption(PURPOSES[kind])
        with st.container(horizontal=True):
            parts["name"] = st.text_input("Tool name", key=bound(parts, "name", key), max_chars=64, width=280)
            parts["description"] = st.text_input(
                "What it does, so that the model knows when to use it",
                key=bound(parts, "description", key),
                max_chars=1000,
            )
        if kind == "pretend":
            _show_effect(draft)
        if kind not in FROM_A_FILE:
            st.subheader("Inputs", anchor=False)
            show_field_editor(draft.inputs, for_inputs=True)
            (_show_replies if kind == "pretend" else _show_request)(draft)
    with st.bottom, st.container(horizontal_alignment="center"), st.container(width=900):
        show_refusal(state)
        with st.container(horizontal=True):
            if st.button("Save tool", type="primary"):
                attempt(state, lambda: _save(state, draft))
                st.rerun()
            st.button("Cancel", on_click=setattr, args=(state, "draft", None))


def _show_effect(draft: ToolDraft) -> None:
    """Ask whether the real tool would change things. Until that is answered, a new tool's name decides."""
    parts = draft.parts
    key = bound(parts, "changes", draft.key)
    if draft.custom_id is None and not parts.get("is_effect_chosen"):
        st.session_state[key] = changes_things(None, parts["name"])
    parts["changes"] = st.segmented_control(
        "The real tool would",
        list(EFFECTS),
        format_func=EFFECTS.__getitem__,
        key=key,
        required=True,
        wrap=True,
        on_change=partial(parts.update, is_effect_chosen=True),
    )


def _show_replies(draft: ToolDraft) -> None:
    st.subheader("Replies", anchor=False)
    st.caption(
        "The tool gives the first reply whose inputs match. An empty box matches anything. "
        "A reply can repeat an input: {its name}."
    )
    for reply in draft.replies:
        with st.container(horizontal=True, vertical_alignment="bottom", key=f"canned-{reply.key}"):
            for each in _named_inputs(draft):
                reply.parts.setdefault(each.key, "")
                label = f"If {literal(each.parts['name'])} is"
                reply.parts[each.key] = st.text_input(label, key=bound(reply.parts, each.key, reply.key), width=170)
            reply.parts["reply"] = st.text_input("Reply", key=bound(reply.parts, "reply", reply.key), max_chars=4000)
            st.button(
                "Remove",
                f"remove-{reply.key}",
                icon=":material/delete:",
                type="tertiary",
                on_click=remove_once,
                args=(reply, draft.replies),
            )
    st.button("Add a reply", icon=":material/add:", on_click=lambda: draft.replies.append(ReplyDraft()))


def _show_request(draft: ToolDraft) -> None:
    parts, key = draft.parts, draft.key
    st.subheader("Request", anchor=False)
    with st.container(horizontal=True):
        parts["method"] = st.selectbox("Method", get_args(Method), key=bound(parts, "method", key), width=130)
        parts["address"] = st.text_input(
            "Address", key=bound(parts, "address", key), placeholder="https://api.example.com/parcels/{number}"
        )
    place = "in the query" if parts["method"] in ("GET", "DELETE") else "as a JSON body"
    st.caption(f"Write an input's name in braces where it goes. Any other input is sent {place}.")
    with st.container(horizontal=True):
        parts["secret_header"] = st.text_input(
            "Secret header (optional)", key=bound(parts, "secret_header", key), placeholder="Authorization", width=280
        )
        is_held = draft.custom_id and toolbox().custom_tools.holds_secret(draft.custom_id)
        hint = "Leave empty to keep it" if is_held else "Bearer …"
        st.text_input("Secret", key=f"secret-{key}", type="password", autocomplete="off", live=True, placeholder=hint)
    st.caption("The secret goes only to this host. It is never saved or exported, so enter it again after a restart.")
    with st.expander("Other headers", type="compact", expanded=bool(parts["headers"]), key=f"more-{key}"):
        parts["headers"] = st.text_area(
            "One on each line", key=bound(parts, "headers", key), placeholder="Accept-Language: {language}"
        )


def _named_inputs(draft: ToolDraft) -> list[FieldDraft]:
    return [each for each in draft.inputs if each.parts["name"].strip() and each.parts["type"] != "table"]


def _save(state: ToolsPageState, draft: ToolDraft) -> None:
    parts, custom_tools = draft.parts, toolbox().custom_tools
    if not (parts["name"].strip() and parts["description"].strip()):
        raise Refusal("Give the tool a name, and say what it does.")
    whole = {name: parts[name] for name in ("kind", "name", "description")}
    if parts["kind"] in FROM_A_FILE:
        if (design := custom_tools.designs().get(draft.custom_id or "")) is None:
            raise Refusal("That tool was deleted.")
        whole = design.model_dump() | whole
        if parts["kind"] == "operation" and parts["name"].strip() != design.name:
            whole["title"] = parts["name"]
    else:
        whole["inputs"] = finished_fields(draft.inputs, for_inputs=True)
        if not all(each["name"].strip() for field in whole["inputs"] for each in [field, *field["fields"]]):
            raise Refusal("Give each input a name.")
        whole |= _replies(draft) if parts["kind"] == "pretend" else _request(parts)
    state.select(
        custom_tools.save(checked_design(whole), draft.custom_id, st.session_state.get(f"secret-{draft.key}", ""))
    )


def _replies(draft: ToolDraft) -> dict[str, Any]:
    replies = []
    for reply in draft.replies:
        typed = {each.parts["name"].strip(): reply.parts.get(each.key, "").strip() for each in _named_inputs(draft)}
        replies.append(
            {"when": {name: value for name, value in typed.items() if value}, "reply": reply.parts["reply"].strip()}
        )
    replies = [each for each in replies if each["when"] or each["reply"]]
    if not (replies and all(each["reply"] for each in replies)):
        raise Refusal("Write a reply in each row." if replies else "Write at least one reply.")
    return {"replies": replies, "changes": draft.parts["changes"]}


def _request(parts: dict[str, Any]) -> dict[str, Any]:
    lines = [line.partition(":") for line in parts["headers"].splitlines() if line.strip()]
    if not parts["address"].strip():
        raise Refusal("Give the address.")
    if not all(colon for _, colon, _ in lines):
        raise Refusal("Write each header as its name, a colon and its value.")
    headers = {name.strip(): value.strip() for name, _, value in lines}
    return {name: parts[name] for name in ("method", "address", "secret_header")} | {"headers": headers}
