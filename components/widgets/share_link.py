"""A link's address with the buttons that copy and revoke it, and what a local app says in its place."""

from urllib.parse import urljoin

import streamlit as st

from components.runtime.services import engine
from components.widgets.clicks import copy_html
from toolglass.server.visitors import SHARED
from toolglass.storage.shares import Share, revoke

LIVE_LINK = ":blue-badge[:material/link: Live link]"
HOSTING_STEPS = """Only this computer can reach Toolglass now. To give out links:
1. Stop Toolglass with Ctrl-C, in the window where you started it.
2. Run `make host` there (or `toolglass host`). It sets a password and prints the address.
3. Come back here and enter the password. Your work stays, and links open on your network."""


def show_how_to_host() -> None:
    st.markdown(HOSTING_STEPS)


def show_address(path: str) -> None:
    """Show the whole address of one of the app's paths, as other people must open it."""
    public_url = engine().settings.public_url
    home = f"{public_url.rstrip('/')}/" if public_url else None
    address = urljoin(home or st.context.url or "", f".{path}")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.code(address, language=None, wrap_lines=True)
        st.html(copy_html(address, "tg-framed tg-primary"), width="content")


def show_share_link(link: Share, what: str) -> None:
    st.write(f"Anybody with this link can read {what} and comment on it, with no password.")
    show_address(f"{SHARED}{link.token}")
    st.button(
        "Revoke the link",
        "once-revoke",
        type="tertiary",
        icon=":material/link_off:",
        on_click=revoke,
        args=(link.store, link.conversation, link.seq),
    )
