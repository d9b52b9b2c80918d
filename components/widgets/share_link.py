"""A share link, with the buttons that copy and revoke it."""

from urllib.parse import urljoin

import streamlit as st

from components.runtime.services import engine
from components.widgets.clicks import copy_html
from toolglass.server.visitors import SHARED
from toolglass.storage.shares import Share, revoke


def show_share_link(link: Share, what: str) -> None:
    public_url = engine().settings.public_url
    home = f"{public_url.rstrip('/')}/" if public_url else None
    st.write(f"Anybody with this link can read {what} and comment on it, with no password.")
    address = urljoin(home or st.context.url or "", f".{SHARED}{link.token}")
    st.code(address, language=None, wrap_lines=True)
    st.html(copy_html(address, "tg-framed tg-primary"))
    st.button(
        "Revoke the link",
        "once-revoke",
        type="tertiary",
        icon=":material/link_off:",
        on_click=revoke,
        args=(link.store, link.conversation, link.seq),
    )
