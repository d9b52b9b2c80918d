"""What every page has in common."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import streamlit as st

from components.runtime.outage import show_waiting_for_database
from components.widgets.clicks import listen_for_clicks
from components.widgets.safe_text import literal
from toolglass.refusal import Refusal
from toolglass.settings import load_settings

logger = logging.getLogger(__name__)

STATIC = Path(__file__).with_name("static")
TEMPLATES = files("toolglass.review") / "templates"
PAGE_STYLES = (STATIC / name for name in ("style.css", "review.css", "extract.css"))
STYLE_FILES = (TEMPLATES / "prose.css", *PAGE_STYLES, TEMPLATES / "parts.css", TEMPLATES / "marks.css")
# It is sent with every page, so its comments and line breaks are removed.
STYLE = re.sub(r"/\*.*?\*/|\n *", " ", f"<style>{''.join(each.read_text('utf-8') for each in STYLE_FILES)}</style>")
# A Material icon here would be fetched from Google.
ICON = (STATIC / "icon.svg").read_text("utf-8")
LOGO = (STATIC / "logo.svg").read_text("utf-8")
DATABASE_TROUBLE = "The database is unreachable, or its disk is full. Your saved work is safe. Try again in a moment."


def prepare_page(title: str) -> None:
    st.set_page_config(page_title=f"{title} · Toolglass", page_icon=ICON, layout="wide", initial_sidebar_state=240)
    st.logo(LOGO, icon_image=ICON, size="large")
    st.html(STYLE)
    listen_for_clicks()


def plain_cause(error: Exception) -> str:
    """Return the message that a visitor sees for an error."""
    # On a hosted app, the database's address belongs in the log and not on a visitor's page.
    if isinstance(error, Refusal) and not (_is_outage(error) and load_settings().is_hosted):
        return str(error)
    if _is_outage(error):
        return DATABASE_TROUBLE
    return "Something went wrong while drawing this page. Your conversations are saved: reload to carry on."


def show_problem(message: str) -> None:
    st.error(literal(message), icon=":material/error:")


def show_unexpected_error(error: Exception) -> bool:
    show_problem(plain_cause(error))
    if _is_outage(error):
        show_waiting_for_database()
    return True


@contextmanager
def catching_outages() -> Iterator[None]:
    """Show a database outage as a message, so that the script ends normally.

    After a script that has failed, Streamlit and the browser disagree on which controls there are.
    """
    try:
        yield
    except Exception as error:
        if not _is_outage(error):
            raise
        logger.exception("A page could not reach the database")
        show_unexpected_error(error)


def _is_outage(error: Exception) -> bool:
    from sqlalchemy.exc import SQLAlchemyError

    return isinstance(error.__cause__ if isinstance(error, Refusal) else error, SQLAlchemyError)
