"""Previewing, downloading and sharing the document to sign."""

import streamlit as st

from components.runtime.services import engine
from components.widgets.problems import Problems, attempt, show_refusal
from components.widgets.safe_text import literal
from components.widgets.share_link import show_how_to_host, show_share_link
from toolglass.publishing.shares import MAX_COMMENT_CHARACTERS
from toolglass.publishing.sign_off import WHOLE_RUN, SignOff
from toolglass.storage.remarks import VERDICTS, Remark, Remarks
from toolglass.storage.shares import share, share_of
from toolglass.testing.scorecard import Scorecard
from toolglass.text import shorten


def show_sign_off_button(scorecard: Scorecard) -> None:
    if st.button("Document to sign", type="primary", icon=":material/contract:"):
        _show_dialog(SignOff(scorecard))


@st.dialog("The document to sign", width="large")
def _show_dialog(document: SignOff) -> None:
    store, run = document.scorecard.store, document.scorecard.id
    with st.container(horizontal=True, vertical_alignment="center"):
        address = f"downloads/tests/{run}.html"
        st.link_button("Download the document", address, icon=":material/download:", type="primary")
        with st.popover("Comments", type="tertiary"):
            _show_comments(document)
        with st.popover("Share", icon=":material/link:"):
            if not engine().settings.is_hosted:
                show_how_to_host()
            elif link := share_of(store, run, WHOLE_RUN):
                show_share_link(link, "the document")
            else:
                st.write("A link would show everything below, apart from the comments so far and guests' questions.")
                st.button("Create the link", "once-share", on_click=share, args=(store, run, WHOLE_RUN, 0))
    with st.spinner("Putting it together…"):
        st.iframe(document.page(), height=480, alt="The document")


def _show_comments(document: SignOff) -> None:
    dialog, remarks = Problems(), Remarks(document.scorecard.store)
    with st.form("sign-off-comment", clear_on_submit=True, border=False):
        text = st.text_area("Your comment", max_chars=MAX_COMMENT_CHARACTERS)
        if st.form_submit_button("Add"):
            attempt(dialog, lambda: document.save(Remark(text)))
    show_refusal(dialog)
    for each in document.remarks():
        st.button(
            literal(f"Delete “{shorten(each.text or VERDICTS[each.verdict or 'unsure'], 40)}”"),
            f"once-delete-{each.id}",
            type="tertiary",
            on_click=remarks.delete,
            args=(document.scorecard.id, each.id),
        )
