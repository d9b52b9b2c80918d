"""Editing a list of fields, each with its type and rules."""

import secrets
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Self

import streamlit as st

from components.widgets.removing import remove_once
from toolglass.fields.field import MAX_FIELDS, NUMERIC, TYPE_NAMES, Field

SHAPES = {"": "Any text", "email": "An email address", "web_address": "A web address"}
SOURCES = {False: "Copied from the text", True: "Judged by the model"}


@dataclass
class FieldDraft:
    """A field that is being edited.

    It keeps what was entered for other types too, so that trying one out loses nothing.
    """

    parts: dict[str, Any] = field(default_factory=lambda: Field(name="_").model_dump() | {"name": "", "default": ""})
    columns: list["FieldDraft"] = field(default_factory=list)
    key: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def of(cls, given: Field) -> Self:
        return cls({"default": ""} | given.model_dump(), [cls.of(column) for column in given.fields])

    @property
    def is_blank(self) -> bool:
        return not (self.parts["name"].strip() or self.parts["description"].strip() or self.parts["choices"])

    @property
    def takes_a_default(self) -> bool:
        return self.parts["type"] not in ("list", "table")

    def finished(self) -> dict[str, Any]:
        """Return the field's definition, with only the settings that apply to its type."""
        kind = self.parts["type"]
        kept = ["name", "description", "type", "required", "judged"]
        kept += ["minimum", "maximum"] if kind in NUMERIC else ["choices"] if kind == "choice" else []
        kept += ["min_length", "max_length", "shape"] if kind in ("text", "list") else []
        columns = finished_fields(self.columns) if kind == "table" else []
        return {name: self.parts[name] for name in kept} | {"fields": columns}


def finished_fields(drafts: list[FieldDraft], *, for_inputs: bool = False) -> list[dict[str, Any]]:
    return [
        draft.finished() | ({"default": draft.parts["default"]} if for_inputs and draft.takes_a_default else {})
        for draft in drafts
        if not draft.is_blank
    ]


def show_field_editor(drafts: list[FieldDraft], table: FieldDraft | None = None, *, for_inputs: bool = False) -> None:
    """Show an editor for a form's fields or a tool's inputs.

    Inputs can have defaults, and fields are copied or judged.
    """
    noun = "column" if table else "input" if for_inputs else "field"
    for draft in drafts:
        with st.container(border=True, gap="xsmall", key=f"field-{draft.key}"):
            _show_field(draft, drafts, noun, for_inputs)
    st.button(
        "Add an input" if noun == "input" else f"Add a {noun}",
        icon=":material/add:",
        key=f"add-{table.key if table else ''}",
        disabled=len(drafts) >= MAX_FIELDS,
        on_click=lambda: drafts.append(FieldDraft()),
    )


def bound(parts: dict[str, Any], name: str, key: str, shown: Any = None) -> str:
    """Return a widget's key, with its state filled from the draft.

    Streamlit forgets a widget that isn't on the page.
    """
    st.session_state.setdefault(f"{name}-{key}", parts[name] if shown is None else shown)
    return f"{name}-{key}"


def _show_field(draft: FieldDraft, drafts: list[FieldDraft], noun: str, for_inputs: bool) -> None:
    parts, key = draft.parts, draft.key
    kinds = [kind for kind in TYPE_NAMES if noun != "column" or kind not in ("list", "table")]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        parts["name"] = st.text_input(
            f"{noun.capitalize()} name", key=bound(parts, "name", key), max_chars=64, width=190
        )
        parts["type"] = st.selectbox(
            "Type", kinds, format_func=TYPE_NAMES.__getitem__, key=bound(parts, "type", key), width=160
        )
        parts["description"] = st.text_input("What goes in it", key=bound(parts, "description", key), max_chars=1000)
        if noun == "input" and draft.takes_a_default:
            parts["default"] = st.text_input("Default", key=bound(parts, "default", key), max_chars=1000, width=130)
    if parts["type"] == "choice":
        typed = st.text_area("Choices, one on each line", key=bound(parts, "choices", key, "\n".join(parts["choices"])))
        lines = typed.splitlines() if "\n" in typed.strip() else typed.split(",")
        parts["choices"] = [line.strip() for line in lines if line.strip()]
    if parts["type"] == "table":
        show_field_editor(draft.columns, draft, for_inputs=for_inputs)
    with st.container(horizontal=True, vertical_alignment="center"):
        parts["required"] = st.checkbox("Required", key=bound(parts, "required", key))
        if not for_inputs and parts["type"] in ("choice", "yes_no"):
            st.caption(SOURCES[True], width="content")
        elif not for_inputs and parts["type"] != "table":
            parts["judged"] = st.radio(
                "Where it comes from",
                list(SOURCES),
                format_func=SOURCES.__getitem__,
                key=bound(parts, "judged", key),
                horizontal=True,
                label_visibility="collapsed",
            )
        _show_rules(parts, key, "refused" if for_inputs else "flagged for you to check")
        st.space("stretch")
        if drafts.index(draft):
            st.button(
                "Move up",
                icon=":material/arrow_upward:",
                type="tertiary",
                key=f"once-up-{key}",
                on_click=_move_up,
                args=(draft, drafts),
            )
        st.button(
            "Remove",
            icon=":material/delete:",
            type="tertiary",
            key=f"once-remove-{key}",
            on_click=remove_once,
            args=(draft, drafts),
        )


def _move_up(draft: FieldDraft, drafts: list[FieldDraft]) -> None:
    if draft in drafts[1:]:
        place = drafts.index(draft)
        drafts.insert(place - 1, drafts.pop(place))


def _show_rules(parts: dict[str, Any], key: str, outcome: str) -> None:
    names = ["minimum", "maximum"] if parts["type"] in NUMERIC else ["min_length", "max_length", "shape"]
    if parts["type"] not in (*NUMERIC, "text", "list"):
        return
    count = sum(st.session_state.get(f"{name}-{key}", parts[name]) not in (None, "") for name in names)
    with st.popover(
        f"Rules ({count})" if count else "Rules", icon=":material/rule:", type="tertiary", key=f"rules-{key}"
    ):
        st.caption(f"A value that breaks a rule is {outcome}.")
        if parts["type"] in NUMERIC:
            for name in names:
                shown = None if parts[name] is None else float(parts[name])
                limit = st.number_input(
                    name.capitalize(), value=None, step=1.0, format="%g", key=bound(parts, name, key, shown)
                )
                parts[name] = None if limit is None else Decimal(f"{Decimal(str(limit)).normalize():f}")
            return
        shape_key = bound(parts, "shape", key, parts["shape"] or "")
        parts["shape"] = st.radio("It must be", list(SHAPES), format_func=SHAPES.__getitem__, key=shape_key) or None
        for name, label in (("min_length", "Fewest characters"), ("max_length", "Most characters")):
            parts[name] = st.number_input(label, 0, 1_000_000, value=None, key=bound(parts, name, key))
