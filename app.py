"""The Toolglass app. Start it with `streamlit run app.py`."""

from copy import copy
from functools import cache

import streamlit as st

from components.runtime.page_queue import page_queue
from components.runtime.startup import FIRST_PAGE_DRAWN, engine, lifespan, settings_for_serving
from components.runtime.streamlit_patches import patch_streamlit
from components.widgets.frame import catching_outages, prepare_page, show_unexpected_error
from toolglass.server.middleware import middleware
from toolglass.server.routes import routes


def main() -> None:
    with page_queue.passing(), catching_outages():
        show_page()


def show_page() -> None:
    # Copied because a Page can run only once, and a script that is being replaced may still run the original.
    menu = {section: [copy(each) for each in listed] for section, listed in pages().items()}
    page = st.navigation(menu, position="top")
    prepare_page(page.title)
    if engine().settings.is_hosted:
        # It needs the engine's modules, which load after the server has started.
        from components.guests.waiting import watch_for_guests

        watch_for_guests(is_on_review=page.title == "Review")
    page.run()
    FIRST_PAGE_DRAWN.set()


@cache
def pages() -> dict[str, list[st.Page]]:
    """Return the menu's sections. The first is always in view, and begins with the pages that lead to a sign-off."""
    return {
        "": [
            st.Page("pages/playground.py", title="Playground", icon=":material/construction:", default=True),
            st.Page("pages/tests.py", title="Tests", icon=":material/checklist:"),
            st.Page("pages/review.py", title="Review", icon=":material/fact_check:"),
            st.Page("pages/chat.py", title="Chat", icon=":material/chat_bubble:"),
            st.Page("pages/extract.py", title="Extract", icon=":material/table_view:"),
        ],
        "Other pages": [
            st.Page("pages/tools.py", title="Tools", icon=":material/handyman:"),
            st.Page("pages/replay.py", title="Replay", icon=":material/play_circle:"),
            st.Page("pages/settings.py", title="Settings", icon=":material/settings:"),
        ],
    }


patch_streamlit()
app = st.App(
    main,
    routes=routes(engine),
    middleware=middleware(settings_for_serving(), engine),
    lifespan=lifespan,
    on_script_error=show_unexpected_error,
)
