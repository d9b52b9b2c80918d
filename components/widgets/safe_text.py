"""Drawing what a model, a tool or a visitor wrote.

Streamlit's Markdown loads images, reads prices as LaTeX, obeys its own directives and rewrites arrows, so such text
never goes to it as it is.
"""

import re
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from toolglass.markdown import as_html
from toolglass.text import well_formed

WORD_JOINER = "\N{WORD JOINER}"
# Streamlit finds emoji codes, icons, arrows and addresses after it has removed the backslashes.
REWRITTEN = re.compile(r":(?=[\w+-][\w+/-]{0,60}:)|<(?=[-=])|-(?=[->])|[>~](?==)|@(?=\w)|:(?=//)|(?i:\bwww)(?=\.)")
PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def literal(text: str) -> str:
    """Escape `text` and put it on one line, for a label or a message that Streamlit reads as Markdown."""
    line = " ".join(well_formed(text).split())
    return PUNCTUATION.sub(r"\\\g<0>", REWRITTEN.sub(rf"\g<0>{WORD_JOINER}", line))


def show_text(text: str, style: str = "") -> None:
    st.html(f'<div class="tg-text {style}" dir="auto">{escaped(text)}</div>')


def prose_html(text: str) -> str:
    """Render a model's Markdown as safe HTML."""
    return f'<div class="tg-prose" dir="auto">{as_html(text)}</div>' if text else ""


def note_html(text: str, icon: str | None = None) -> str:
    mark = f'<i class="tg-icon" aria-hidden="true" data-icon="{icon}"></i>' if icon else ""
    return f'<div class="tg-note">{mark}{escaped(text)}</div>' if text else ""


def folded_html(label: str, content: str) -> str:
    """Render a collapsed section that opens on a click."""
    return f'<details class="tg-note"><summary>{escaped(label)}</summary>{content}</details>'


def problem_html(message: str) -> str:
    return f'<div class="tg-problem" role="alert">{escaped(message)}</div>'


def table_html(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escaped(name)}</th>" for name in header)
    body = "".join("<tr>" + "".join(f'<td dir="auto">{escaped(cell)}</td>' for cell in row) + "</tr>" for row in rows)
    return (
        f'<div class="tg-table"><table>{head and f"<thead><tr>{head}</tr></thead>"}<tbody>{body}</tbody></table></div>'
    )


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    st.html(table_html(header, rows))


def escaped(text: str) -> str:
    return escape(well_formed(text))
