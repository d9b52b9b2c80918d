"""Drawing what a model, a tool or a visitor wrote.

Streamlit's Markdown loads images, reads prices as LaTeX, obeys its own directives and rewrites arrows, so such text
never goes to it as it is.
"""

import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

import streamlit as st

from toolglass import markdown
from toolglass.text import well_formed

WORD_JOINER = "\N{WORD JOINER}"
# Streamlit finds emoji codes, icons and arrows after it has removed the backslashes.
REWRITTEN = re.compile(r":(?=[\w+-][\w+/-]{0,60}:)|<(?=[-=])|-(?=[->])|[>~](?==)")
PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def literal(text: str) -> str:
    """`text` on one line, for a label or a message that Streamlit reads as Markdown."""
    line = " ".join(well_formed(text).split())
    return PUNCTUATION.sub(r"\\\g<0>", REWRITTEN.sub(rf"\g<0>{WORD_JOINER}", line))


def show_text(text: str, style: str = "") -> None:
    st.html(f'<div class="tg-text {style}" dir="auto">{escaped(text)}</div>')


def show_markdown(text: str) -> None:
    """Formatted, with no images and no HTML. An image becomes a link."""
    tokens = markdown.parse(text)
    for is_code, group in groupby(tokens, lambda token: token.type == "fence" and token.level == 0):
        if is_code:
            for token in group:
                language = re.match(r"[\w+#-]+", token.info.strip())
                st.code(token.content, language=language[0] if language else None, wrap_lines=True)
        else:
            st.html(f'<div class="tg-prose" dir="auto">{markdown.render(group)}</div>')


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    head = "".join(f"<th>{escaped(name)}</th>" for name in header)
    body = "".join("<tr>" + "".join(f'<td dir="auto">{escaped(cell)}</td>' for cell in row) + "</tr>" for row in rows)
    st.html(
        f'<div class="tg-table"><table>{head and f"<thead><tr>{head}</tr></thead>"}<tbody>{body}</tbody></table></div>'
    )


def escaped(text: str) -> str:
    return escape(well_formed(text))
