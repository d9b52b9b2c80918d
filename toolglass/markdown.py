"""Markdown from a model as HTML, with no images and no HTML of its own. An image becomes a link."""

from functools import cache
from typing import TYPE_CHECKING

from toolglass.text import well_formed

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_COLOURED_CHARACTERS = 20_000


def as_html(text: str) -> str:
    tokens = _markdown().parse(well_formed(text))
    return str(_markdown().renderer.render(list(map(_prepared, tokens)), _markdown().options, {}))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _coloured})
    return markdown.enable(["table", "strikethrough"]).disable("image")


def _coloured(code: str, language: str, _more: str) -> str:
    """Empty leaves it plain."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return ""
    return str(highlight(code, lexer, HtmlFormatter(nowrap=True))) if len(code) <= MAX_COLOURED_CHARACTERS else ""


def _prepared(token: "Token") -> "Token":
    # Each paragraph, list and table runs in the direction of its own script.
    if token.nesting == 1 and token.level == 0:
        token.attrs["dir"] = "auto"
    for child in token.children or []:
        if child.type == "link_open":
            child.attrs |= {"target": "_blank", "rel": "noopener noreferrer", "title": child.attrs["href"]}
    return token
