"""Choosing whether an API's operations are real or pretend, and entering its address and secrets."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from components.runtime.services import store, toolbox
from components.tools.state import ToolsPageState
from components.widgets.problems import attempt
from components.widgets.safe_text import literal
from toolglass.refusal import Refusal
from toolglass.text import counted, shorten
from toolglass.tools.custom.openapi.design import OperationDesign
from toolglass.tools.custom.openapi.request import Credential
from toolglass.tools.custom.saved_operations import ApiSettings, operations_of, save_operations, whole_address

MODES = {False: "The real service", True: "Pretend"}
MAX_SECRET_BOXES = 6


def choose_api_settings(
    key: str, designs: Sequence[OperationDesign], addresses: Sequence[str], first: ApiSettings
) -> ApiSettings:
    """Show the controls for these operations. `addresses` are the file's, and `first` is what the controls start at."""
    is_pretend = st.segmented_control(
        "Answers come from",
        list(MODES),
        default=first.is_pretend,
        format_func=MODES.__getitem__,
        key=f"mode-{key}",
        required=True,
    )
    if is_pretend:
        st.caption("Nothing is sent. Each tool gives the file's example, or made-up values that are labelled so.")
        return ApiSettings(is_pretend=True)
    typed = st.text_input(
        "Address", first.address, key=f"address-{key}", placeholder="https://api.example.com", max_chars=900, live=True
    )
    address = ""
    with suppress(Refusal):
        address = whole_address(typed, addresses[0])
    if not typed:
        st.caption("The file doesn't say where the service is. Whoever runs it can tell you.")
    elif address and address != typed.strip().rstrip("/"):
        st.caption(literal(f"Requests go to {address}"))
    if others := [each for each in addresses[1:4] if "://" in each]:
        st.caption(literal(f"The file also lists {shorten(', '.join(others), 300)}"))
    return ApiSettings(False, typed, _enter_secrets(key, designs, address))


def show_connection(state: ToolsPageState, tool_id: str, design: OperationDesign) -> None:
    """Show a saved operation's settings, which are folded unless a secret is missing."""
    custom_tools = toolbox().custom_tools
    siblings = list(operations_of(custom_tools, design.api).values())
    is_missing = not (design.is_pretend or custom_tools.holds_secret(tool_id))
    # A new key empties the boxes for secrets.
    key = f"{tool_id}-{state.saves}"

    def save(designs: list[OperationDesign], settings: ApiSettings) -> None:
        save_operations(custom_tools, designs, design.address, settings)
        state.saves += 1
        state.select(tool_id)

    with st.expander("Real or pretend, address and secret", is_missing, type="compact", key=f"connection-{key}"):
        first = ApiSettings(design.is_pretend, design.address if design.origin else usual_address(siblings, ""))
        settings = choose_api_settings(key, [design], [design.address], first)
        choices = {"Save": [design]}
        if len(siblings) > 1:
            choices[f"Save for all {counted(len(siblings), 'tool')} of this API"] = siblings
        with st.container(horizontal=True):
            for label, designs in choices.items():
                if st.button(label):
                    attempt(state, partial(save, designs, settings))
                    st.rerun()


def usual_address(saved: Iterable[OperationDesign], in_file: str) -> str:
    """Return the address that an API's saved tools use, or else the file's, unless that is only a path."""
    return next((each.address for each in saved if not each.is_pretend), "" if in_file.startswith("/") else in_file)


def _enter_secrets(key: str, designs: Sequence[OperationDesign], address: str) -> dict[str, str]:
    wanted = {title: (design, each) for design in designs for title, each in design.credentials.items()}
    needed = {title for design in designs if design.needs_secret for title in design.credentials}
    keys = [title for title, (_, each) in wanted.items() if each.kind not in ("bearer", "basic")]
    secrets = {}
    for title, (design, credential) in list(wanted.items())[:MAX_SECRET_BOXES]:
        place = design.model_copy(update={"address": address}).secret_key(store().visitor, credential)
        hint = "" if title in needed else "Only if the service needs one"
        if place in toolbox().custom_tools.services.secrets:
            hint = "Leave empty to keep it"
        label = "API key" if keys == [title] else literal(title)
        secrets[title] = _enter_secret(f"secret-{title}-{key}", credential, label, hint)
    if wanted:
        choice = "One way to sign in is enough. " if all(len(each.sign_ins) > 1 for each in designs) else ""
        st.caption(f"{choice}A secret goes only to this address. It is never saved, so enter it again after a restart.")
    return secrets


def _enter_secret(key: str, credential: Credential, label: str, hint: str) -> str:
    def box(words: str) -> str:
        return st.text_input(words, key=key, type="password", autocomplete="off", live=True, placeholder=hint)

    if credential.kind != "basic":
        return box(label)
    with st.container(horizontal=True, wrap=False):
        user = st.text_input("User name", key=f"user-{key}", autocomplete="off", live=True, placeholder=hint)
        password = box("Password")
    return f"{user.strip()}:{password}" if user or password else ""
