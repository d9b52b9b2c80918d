"""Boxes for a tool's inputs, made from its JSON Schema. What is typed is passed on as it is, for the gate to judge."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Any

import streamlit as st

from components.widgets.input_wording import InputWording, wording_for
from components.widgets.safe_text import literal
from toolglass.exact_json import exact_json, parse_object
from toolglass.fields.field import label_of
from toolglass.tools.function import Arguments

LONG_TEXT = 500


def show_input_form(schema: dict[str, Any], key: str, given: Arguments) -> Arguments:
    """Show a box for each input in the schema, and return the arguments that were entered."""
    return _show_boxes(schema, key, given, wording_for(schema.get("properties", {})), is_row=False)


def _show_boxes(
    schema: dict[str, Any], key: str, given: Arguments, wordings: Mapping[str, InputWording], *, is_row: bool
) -> Arguments:
    required, arguments = schema.get("required", []), {}
    inputs = schema.get("properties", {})
    for name in (each for each in {**wordings, **inputs} if each in inputs):
        rule, may_be_null = _without_null(inputs[name])
        wording = wordings.get(name, InputWording())
        label = literal(label_of(name or " "))
        if name not in required or may_be_null:
            label += " (optional)"
        is_long = name in ("text", "code") and not is_row
        value = _show_box(wording.label or label, rule, wording, f"{key}-{name}", given.get(name), is_long=is_long)
        # An optional list that was left empty isn't sent, as a service would take it as an order to clear its own.
        if value not in (None, "") and (value != [] or name in required):
            arguments[name] = value
        elif name in required and may_be_null:
            arguments[name] = None
        elif name in given and given[name] == value:
            arguments[name] = value
    return {name: arguments[name] for name in inputs if name in arguments}


def _without_null(declared: Any) -> tuple[dict[str, Any], bool]:
    rule = declared if isinstance(declared, dict) else {}
    match rule:
        case {"anyOf": [dict(only), {"type": "null"}], **rest}:
            return only | rest, True
        case {"enum": list(choices)} if None in choices:
            return rule | {"enum": [each for each in choices if each is not None]}, True
    return rule, False


def _show_box(label: str, rule: dict[str, Any], wording: InputWording, key: str, value: Any, *, is_long: bool) -> Any:
    kinds = rule.get("type") if isinstance(rule.get("type"), list) else [rule.get("type")]
    about_default = "" if rule.get("default") is None else f"{rule['default']} if it is left out"
    hint = wording.hint or rule.get("description") or about_default
    if fields := list(rule.get("properties", ()))[:4]:
        hint = "As JSON: {" + ", ".join(f'"{name}": …' for name in fields) + "}"
    items = rule["items"] if isinstance(rule.get("items"), dict) else {}
    choices = rule.get("enum") or ([True, False] if kinds == ["boolean"] else [])
    if choices:
        # Streamlit lets a choice be cleared only if the box has no index, so the first value goes in by its key.
        st.session_state.setdefault(key, choices[choices.index(value)] if value in choices else None)
        return st.selectbox(label, choices, None, partial(_choice_in_words, wording), key=key, placeholder="Choose")
    # A model's input that doesn't fit its schema is shown as JSON.
    if "properties" in items and _is_list_of(dict, value):
        return _show_rows(label, items, wording, key, value or [])
    if items.get("type") == "string" and _is_list_of(str, value):
        lines = st.text_area(f"{label}, one on each line", "\n".join(value or []), key=key, placeholder=hint)
        return [line for line in lines.splitlines() if line.strip()] or None
    shown = "" if value is None else value if isinstance(value, str) else exact_json(value, keeps_letters=True)
    if is_long or "\n" in shown or len(shown) > 80 or rule.get("maxLength", 0) > LONG_TEXT:
        typed = st.text_area(label, shown, key=key, placeholder=hint)
    else:
        typed = st.text_input(label, shown, key=key, placeholder=hint)
    if typed == shown and value is not None:
        return value
    if "string" in (kinds or []):
        return typed
    typed = typed.strip()
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", typed):
        typed = typed.replace(",", "")
    try:
        parsed = parse_object(f'{{"value": {typed}}}')["value"]
    except ValueError:
        return typed
    return int(parsed) if kinds == ["integer"] and isinstance(parsed, Decimal) and parsed % 1 == 0 else parsed


def _is_list_of(kind: type, value: Any) -> bool:
    return not value or (isinstance(value, list) and all(isinstance(each, kind) for each in value))


def _show_rows(
    label: str, schema: dict[str, Any], wording: InputWording, key: str, given: list[Arguments]
) -> list[Arguments]:
    count = st.session_state.setdefault(f"{key}-count", len(given))
    rows = []
    with st.container(gap="xsmall"):
        st.caption(label)
        for place in range(count):
            with st.container(horizontal=True, gap="xsmall"):
                row = (given[place:] or [{}])[0]
                rows.append(_show_boxes(schema, f"{key}-{place}", row, wording.row, is_row=True))
        with st.container(horizontal=True):
            buttons = [("Add one", "add", 1)]
            if count:
                buttons.append(("Remove the last", "close", -1))
            for words, icon, step in buttons:
                change = {f"{key}-count": count + step}
                st.button(
                    words,
                    f"{key}-{icon}",
                    icon=f":material/{icon}:",
                    type="tertiary",
                    on_click=st.session_state.update,
                    args=(change,),
                )
    return [row for row in rows if row]


def _choice_in_words(wording: InputWording, choice: Any) -> str:
    if isinstance(choice, bool):
        return "Yes" if choice else "No"
    return wording.choices.get(str(choice), str(choice))
